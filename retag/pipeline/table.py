"""tags.csv: the owner's keywords, then retag's suggestions, then the owner's answers applied."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from scipy import sparse

from retag.keywords import Keyword, Role, fold
from retag.system.atomic import replacing
from retag.system.blocks import blocks
from retag.tags.vocabulary import SEPARATOR
from retag.workdir.answers import NO_ANSWERS, answers_by_photo
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.decisions import Decisions
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import SCORE_BLOCK, Scores
from retag.workdir.folder import TABLE_FILE
from retag.workdir.pictures import picture_rows
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work

COLUMNS = ("photo", "tag", "score", "action", "confidence", "reviewed", "path")


class TagRow(NamedTuple):
    """One keyword of one photo, and what is to happen to it."""

    photo: str
    keyword: Keyword
    """As it stands on the photo; of an addition, as the owner most often writes it."""
    column: int | None
    """The tag's index in the vocabulary, if it has one."""
    score: float | None
    action: Literal["keep", "add", "remove"]
    confidence: float | None
    """How sure the machine is of a change that it suggests."""
    reviewed: bool
    """Whether a verdict decided it."""


def final_rows(work: Work) -> Iterator[TagRow]:
    """Yield a row for every keyword and addition, photo by photo, with the current answers."""
    with work.open(Collection) as scanned, work.open(Labels) as labels:
        read, vocabulary = scanned.keywords(), labels.vocabulary()
    collection = (tidied := TidiedKeywords(work)).collection(read)
    with work.open(Decisions) as decisions:
        additions, removals = decisions.changes("add"), decisions.changes("remove")
    uses = Counter(keyword for keywords in collection.values() for keyword in keywords)
    columns = {keyword: vocabulary.column(keyword) for keyword in uses}
    # A person or a rare keyword, too, is added in the place that the owner uses most.
    places = {fold(k.text): k for k, _ in uses.most_common()[::-1] if k.role != Role.ANCESTOR}
    answers = answers_by_photo(work)
    usual = [Keyword.from_path(path) for path in vocabulary.paths]

    def rows_of(photo: str, picture: int, scores: memoryview) -> Iterator[TagRow]:
        answered, remove = answers.get(photo, NO_ANSWERS), _row(removals, picture)
        answer_of = answered.learned
        add = _row(additions, picture) | {tag: None for tag, yes in answer_of.items() if yes}
        for keyword in collection[photo]:
            if (tag := columns[keyword]) is None:
                yield _unlearned(photo, keyword, answered.of(keyword))
                continue
            suggested, confidence = add.pop(tag, None), None
            if tag in answer_of:
                stays = answer_of[tag] or keyword.role == Role.ANCESTOR
            elif keyword.role == Role.MACHINE:  # it stays while it is suggested
                confidence, stays = suggested, suggested is not None
            else:
                confidence = remove.get(tag) if keyword.role == Role.OWN else None
                stays = confidence is None
            action: Literal["keep", "remove"] = "keep" if stays else "remove"
            yield TagRow(photo, keyword, tag, scores[tag], action, confidence, tag in answer_of)
        for tag in sorted(add, key=scores.__getitem__, reverse=True):
            if answer_of.get(tag, True):
                yield TagRow(photo, usual[tag], tag, scores[tag], "add", add[tag], tag in answer_of)
        for keyword in answered.unlearned_additions(collection[photo]):
            placed = keyword if keyword.parents else places.get(fold(keyword.text), keyword)
            yield TagRow(photo, placed._replace(role=Role.OWN), None, None, "add", None, True)

    photos = list(picture_rows(work).items())
    with work.open(Scores) as made:
        for block in blocks(len(photos), SCORE_BLOCK[0]):
            for (photo, picture), scores in zip(photos[block], made.by_photo()[block], strict=True):
                rows = rows_of(photo, picture, scores.data)
                yield from _with_tidying(photo, read[photo], rows, tidied) if tidied else rows


def _with_tidying(
    photo: str, read: list[Keyword], rows: Iterable[TagRow], tidied: TidiedKeywords
) -> Iterator[TagRow]:
    """Turn the rows for a photo's tidied keywords into rows for those `read` from its files."""
    on_file, listed = set(read), set()
    for row in rows:
        keyword = tidied.suggestion(row.keyword) if row.action == "add" else row.keyword
        if row.action == "add" and row.reviewed and row.keyword in on_file:
            row, keyword = row._replace(action="keep"), row.keyword  # accepted again since
        if keyword is None or keyword.path in listed:
            continue
        listed.add(keyword.path)
        if row.action == "add" or keyword in on_file:
            yield row._replace(keyword=keyword)
        elif keyword.role == Role.MACHINE:
            if row.action == "keep":
                yield row._replace(keyword=keyword._replace(role=Role.OWN), action="add")
        elif row.action == "keep" or not row.reviewed:
            yield row._replace(action="add", confidence=None, reviewed=True)
    for keyword in read:
        if keyword.path not in listed:
            yield TagRow(photo, keyword, None, None, "remove", None, True)


def _unlearned(photo: str, keyword: Keyword, answer: bool | None) -> TagRow:
    """Return the row of a keyword outside the vocabulary.

    The owner's own is removed only by an answer, and one that retag wrote is kept only by an
    answer.
    """
    reviewed = answer is not None and keyword.role in (Role.OWN, Role.MACHINE)
    stays = answer if reviewed else keyword.role != Role.MACHINE
    return TagRow(photo, keyword, None, None, "keep" if stays else "remove", None, reviewed)


def write_table(work: Work) -> None:
    """Write tags.csv. It is for programs, so nothing in it is escaped for spreadsheets."""
    with (
        replacing(work.root / TABLE_FILE) as draft,
        draft.open("w", encoding="utf-8", newline="") as lines,
    ):
        table = csv.writer(lines)
        table.writerow(COLUMNS)
        table.writerows(
            (
                photo,
                keyword.text,
                "" if score is None else f"{score:.7g}",
                action,
                "" if confidence is None else f"{confidence:.3f}",
                "yes" if reviewed else "",
                SEPARATOR.join(keyword.path) if keyword.parents else "",
            )
            for photo, keyword, _, score, action, confidence, reviewed in final_rows(work)
        )


def _row(matrix: sparse.csr_array, row: int) -> dict[int, float | None]:
    start, stop = matrix.indptr[row : row + 2].tolist()
    if start == stop:
        return {}
    tags, values = matrix.indices[start:stop], matrix.data[start:stop]
    return dict(zip(tags.tolist(), values.tolist(), strict=True))
