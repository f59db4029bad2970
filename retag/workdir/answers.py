"""The owner's current answers, looked up by photo and keyword."""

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
    learned: dict[int, bool] = field(default_factory=dict)
    """Those on tags of the vocabulary, by the tag's column."""
    unlearned: dict[str, tuple[Keyword, bool]] = field(default_factory=dict)
    """The others, by the tag's folded leaf."""

    def of(self, keyword: Keyword) -> bool | None:
        """Return the owner's yes or no for this keyword, or None if there is no answer."""
        if not (self.learned or self.unlearned):  # as for most pictures
            return None
        if (column := self.vocabulary.column(keyword)) in self.learned:
            return self.learned[column]
        return self.unlearned.get(fold(keyword.text), (keyword, None))[1]

    def unlearned_additions(self, keywords: Sequence[Keyword]) -> list[Keyword]:
        """Return the accepted tags outside the vocabulary that are not among `keywords`."""
        return [
            accepted
            for leaf, (accepted, present) in self.unlearned.items()
            if present and all(fold(keyword.text) != leaf for keyword in keywords)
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
    answered = {pictures[verdict.photo]: PictureAnswers(vocabulary) for verdict in verdicts}
    for photo, _, tag, present in verdicts:
        answers = answered[pictures[photo]]
        if (column := vocabulary.find(tag)) is not None:
            answers.learned[column] = bool(present)
        else:
            *parents, leaf = levels(tag, SEPARATOR) or (tag,)
            answers.unlearned[fold(leaf)] = Keyword(leaf, tuple(parents)), bool(present)
    return {photo: answered[picture] for photo, picture in pictures.items() if picture in answered}
