"""The owner's current answers, looked up by photo and keyword."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from retag.errors import RetagError
from retag.keywords import Keyword, fold, levels
from retag.tags.vocabulary import SEPARATOR, Vocabulary
from retag.workdir.artifacts.labels import Labels
from retag.workdir.history.verdicts import read_verdicts
from retag.workdir.pictures import picture_rows
from retag.workdir.work import Work


@dataclass(frozen=True)
class PictureAnswers:
    """The answers for one picture."""

    vocabulary: Vocabulary = field(default_factory=lambda: Vocabulary([], []))
    answers: dict[int | str, tuple[Keyword, bool]] = field(default_factory=dict)
    """By the tag's column; or by its folded leaf, if it has none."""

    def of(self, keyword: Keyword) -> bool | None:
        """Return the owner's yes or no for this keyword, or None if there is no answer."""
        if self.answers:
            for tag in (self.vocabulary.column(keyword), fold(keyword.text)):
                if tag is not None and tag in self.answers:
                    return self.answers[tag][1]
        return None

    def unlearned_additions(self, keywords: Sequence[Keyword]) -> list[Keyword]:
        """Return the accepted tags outside the vocabulary that are not among `keywords`."""
        return [
            keyword
            for tag, (keyword, present) in self.answers.items()
            if present and isinstance(tag, str) and all(fold(k.text) != tag for k in keywords)
        ]


NO_ANSWERS = PictureAnswers()


def last_vocabulary(work: Work) -> Vocabulary:
    """Return the vocabulary of the last run, or an empty one before the first."""
    with suppress(RetagError), work.open(Labels) as labels:
        return labels.vocabulary()
    return NO_ANSWERS.vocabulary


def answers_by_photo(work: Work) -> dict[str, PictureAnswers]:
    """Return the answers of each photo that has any. One for a JPEG holds for its RAW too."""
    if not (verdicts := read_verdicts(work.origin.root)):
        return {}
    vocabulary = last_vocabulary(work)
    pictures: dict[str, int | str] = {verdict.photo: verdict.photo for verdict in verdicts}
    with suppress(RetagError):
        pictures |= picture_rows(work)
    answer_of: defaultdict[int | str, PictureAnswers] = defaultdict(
        lambda: PictureAnswers(vocabulary)
    )
    for verdict in verdicts:
        column = vocabulary.find(verdict.tag)
        path = levels(verdict.tag, SEPARATOR) or (verdict.tag,)
        tag = fold(path[-1]) if column is None else column
        answer = Keyword(path[-1], path[:-1]), bool(verdict.present)
        answer_of[pictures[verdict.photo]].answers[tag] = answer
    return {
        photo: answer_of[picture] for photo, picture in pictures.items() if picture in answer_of
    }
