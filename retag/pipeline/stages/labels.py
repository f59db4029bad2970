"""labels.h5: the vocabulary, the tags that each picture carries (Ŷ), and the review's verdicts."""

import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.keywords.keyword import Keyword, Role, fold
from retag.keywords.vocabulary import Vocabulary, build_hints, build_vocabulary
from retag.pipeline.budget import check_vocabulary
from retag.pipeline.pictures import Cell, keywords_by_picture, verdict_cells
from retag.pipeline.work import Work
from retag.sources.tables.word_lists import read_word_list, spellings_of
from retag.store.artifact import Record
from retag.store.labels import Hints, write_labels

log = logging.getLogger(__name__)


def run(work: Work, record: Record) -> None:
    settings, keywords = work.settings, keywords_by_picture(work)
    known = spellings_of(keywords)
    listed, allow, deny = (
        read_word_list(Path(path), known) if path else None
        for path in (settings.vocabulary, settings.allow, settings.deny)
    )
    vocabulary = build_vocabulary(keywords, settings.min_uses, listed, allow, deny or ())
    check_vocabulary(len(vocabulary))
    if not vocabulary:
        log.warning("The vocabulary is empty, so every tag is kept: %s.", _why(work, keywords))
    label(work, record, keywords, vocabulary, build_hints(keywords, vocabulary))


def label(
    work: Work,
    record: Record,
    keywords: Sequence[list[Keyword]],
    vocabulary: Vocabulary,
    hints: list[str],
) -> None:
    """Write the artifact for a vocabulary. A verdict overrides the owner's keyword."""
    columns = {k: vocabulary.column(k) for k in {k for own in keywords for k in own}}
    cells = {
        (row, column): 1
        for row, own in enumerate(keywords)
        for keyword in own
        if keyword.role == Role.OWN and (column := columns[keyword]) is not None
    }
    answers = verdict_cells(work, vocabulary)
    shape = len(keywords), len(vocabulary)
    given = _matrix(cells | {cell: int(yes) for cell, yes in answers.items()}, shape, np.float32)
    verdicts = _matrix({cell: 1 if yes else -1 for cell, yes in answers.items()}, shape, np.int8)
    write_labels(
        work.target(record), vocabulary, given, verdicts, _hinted(keywords, columns, hints)
    )


def _hinted(
    keywords: Sequence[list[Keyword]], columns: Mapping[Keyword, int | None], names: list[str]
) -> Hints:
    by_name = {name: place for place, name in enumerate(names)}
    outside = (k for k, column in columns.items() if column is None and k.role == Role.OWN)
    places = {k: by_name[key] for k in outside if (key := fold(k.text)) in by_name}
    cells = {(row, places[k]): 1 for row, own in enumerate(keywords) for k in own if k in places}
    return Hints(names, _matrix(cells, (len(keywords), len(names)), np.float32))


def _matrix(cells: Mapping[Cell, int], shape: tuple[int, int], dtype: type) -> sparse.csr_array:
    places = np.array(list(cells), np.int32).reshape(-1, 2).T
    matrix = sparse.csr_array((np.array(list(cells.values()), dtype), tuple(places)), shape=shape)
    matrix.eliminate_zeros()
    return matrix


def _why(work: Work, keywords: Collection[list[Keyword]]) -> str:
    settings = work.settings
    if settings.vocabulary:
        return f"{settings.vocabulary} lists no tag that may be learned"
    if not any(keywords):
        return "no photo has a tag" + ("" if settings.tags else " (a table is given with --tags)")
    listed = " that the lists let through" if settings.allow or settings.deny else ""
    return f"no tag{listed} is on {settings.min_uses} photos; try a lower --min-uses"
