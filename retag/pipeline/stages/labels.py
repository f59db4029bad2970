"""labels.h5: the vocabulary, the tags that each picture carries (Ŷ), and the review's verdicts."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from retag.keywords.keyword import Keyword, Role, fold
from retag.keywords.vocabulary import Vocabulary, build_hints
from retag.pipeline.knowledge.vocabulary import choose_vocabulary
from retag.pipeline.pictures import Cell, keywords_by_picture, verdict_cells
from retag.pipeline.work import Work
from retag.store.artifact import Record
from retag.store.labels import Hints, write_labels


def run(work: Work, record: Record) -> None:
    keywords = keywords_by_picture(work)
    vocabulary = choose_vocabulary(work, keywords)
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
    answers, lessons = (verdict_cells(work, vocabulary, teaching) for teaching in (False, True))
    shape = len(keywords), len(vocabulary)
    given = _matrix(cells | {cell: int(yes) for cell, yes in answers.items()}, shape, np.float32)
    verdicts = _matrix({cell: 1 if yes else -1 for cell, yes in lessons.items()}, shape, np.int8)
    standing = {cell: int(cell not in answers or lessons.get(cell, False)) for cell in cells}
    hinted, examples = _hinted(keywords, columns, hints), _matrix(standing, shape, np.float32)
    write_labels(work.target(record), vocabulary, given, verdicts, hinted, examples)


def _hinted(
    keywords: Sequence[list[Keyword]], columns: Mapping[Keyword, int | None], names: list[str]
) -> Hints:
    by_name = {name: place for place, name in enumerate(names)}
    unlisted = (k for k, column in columns.items() if column is None and k.role == Role.OWN)
    places = {k: by_name[key] for k in unlisted if (key := fold(k.text)) in by_name}
    cells = {(row, places[k]): 1 for row, own in enumerate(keywords) for k in own if k in places}
    return Hints(names, _matrix(cells, (len(keywords), len(names)), np.float32))


def _matrix(cells: Mapping[Cell, int], shape: tuple[int, int], dtype: type) -> sparse.csr_array:
    places = np.array(list(cells), np.int32).reshape(-1, 2).T
    matrix = sparse.csr_array((np.array(list(cells.values()), dtype), tuple(places)), shape=shape)
    matrix.eliminate_zeros()
    return matrix
