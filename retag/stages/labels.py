"""labels.h5: the vocabulary, the tags that each picture carries (Ŷ), and the review's verdicts."""

import hashlib
import logging
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.errors import RetagError
from retag.files.limits import TAGS_IN_A_VOCABULARY
from retag.files.sources.keyword import Keyword, Role, fold
from retag.files.sources.tables import read_word_list
from retag.files.sources.vocabulary import Vocabulary, build_hints, build_vocabulary
from retag.files.store.artifact import Record, digest
from retag.files.store.collection import get_collection
from retag.files.store.columns import get_sparse, get_text, put_sparse
from retag.files.store.verdicts import read_verdicts
from retag.files.store.vocabulary import Hints, get_hints, put_hints, put_vocabulary
from retag.stages.work import Work

log = logging.getLogger(__name__)

Cell = tuple[int, int]
"""A picture's row and a tag's column."""


def run(work: Work, record: Record) -> None:
    settings, keywords = work.settings, keywords_by_picture(work)
    listed, allow, deny = (
        read_word_list(Path(path)) if path else None
        for path in (settings.vocabulary, settings.allow, settings.deny)
    )
    vocabulary = build_vocabulary(keywords, settings.min_uses, listed, allow, deny or ())
    if len(vocabulary) > TAGS_IN_A_VOCABULARY:
        raise RetagError(
            f"the vocabulary has {len(vocabulary):,} tags, and the limit is "
            f"{TAGS_IN_A_VOCABULARY:,}; raise --min-uses, or give a shorter --vocabulary"
        )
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
    write_labels(work, record, vocabulary, given, verdicts, _hinted(keywords, columns, hints))


def _hinted(
    keywords: Sequence[list[Keyword]], columns: Mapping[Keyword, int | None], names: list[str]
) -> Hints:
    by_name = {name: place for place, name in enumerate(names)}
    outside = (k for k, column in columns.items() if column is None and k.role == Role.OWN)
    places = {k: by_name[key] for k in outside if (key := fold(k.text)) in by_name}
    cells = {(row, places[k]): 1 for row, own in enumerate(keywords) for k in own if k in places}
    return Hints(names, _matrix(cells, (len(keywords), len(names)), np.float32))


def write_labels(
    work: Work,
    record: Record,
    vocabulary: Vocabulary,
    given: sparse.csr_array,
    verdicts: sparse.csr_array,
    hints: Hints,
) -> None:
    content = hashlib.sha256()
    for matrix in (given, verdicts, hints.marks):
        for part in (matrix.indptr, matrix.indices, matrix.data):
            content.update(part.astype(np.int64))
    with work.create(record) as file:
        put_vocabulary(file, vocabulary)
        put_sparse(file, "given", given)
        put_sparse(file, "verdicts", verdicts)
        put_hints(file, hints)
        file.attrs["fingerprint"] = digest(
            [vocabulary.names, vocabulary.paths, hints.names, content.hexdigest()]
        )


def read_labels(work: Work) -> tuple[sparse.csr_array, sparse.csr_array | None]:
    """Ŷ, and the verdicts if there are any."""
    with work.open("labels") as file:
        verdicts = get_sparse(file, "verdicts")
        return get_sparse(file, "given"), verdicts if verdicts.nnz else None


def read_hints(work: Work) -> Hints:
    with work.open("labels") as file:
        return get_hints(file)


def picture_rows(work: Work) -> dict[str, int]:
    """The row of each readable photo's picture, in the order of the photos."""
    with work.open("features") as file:
        return dict(zip(get_text(file, "photos"), file["picture_of"][:].tolist(), strict=True))


def keywords_by_picture(work: Work) -> list[list[Keyword]]:
    rows = picture_rows(work)
    keywords: list[list[Keyword]] = [[] for _ in range(max(rows.values()) + 1)]
    with work.open("collection") as file:
        for name, scanned in get_collection(file).items():
            if name in rows:
                keywords[rows[name]] += scanned.keywords
    return keywords


def verdict_cells(work: Work, vocabulary: Vocabulary) -> dict[Cell, bool]:
    """The verdicts that stand now. One on a JPEG holds for its RAW too."""
    if not (verdicts := read_verdicts(work.origin.root)):
        return {}
    rows = picture_rows(work)
    return {
        (rows[verdict.photo], column): bool(verdict.present)
        for verdict in verdicts
        if verdict.photo in rows and (column := vocabulary.find(verdict.tag)) is not None
    }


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
