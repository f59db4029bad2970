"""labels.h5: the vocabulary, the tags that each picture carries (Ŷ), and the review's verdicts."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from retag.keywords import Keyword, Role, fold
from retag.pipeline.knowledge.added_tags import extend_vocabulary, names_beyond
from retag.pipeline.knowledge.vocabulary import choose_vocabulary
from retag.sync.owner_keywords import owners_keywords
from retag.tags.vocabulary import Vocabulary, build_hints
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.labels import Hints, write_labels
from retag.workdir.history.verdicts import Verdict, read_verdicts
from retag.workdir.pictures import Cell, keywords_by_picture, picture_rows
from retag.workdir.work import Work

Keywords = Sequence[list[Keyword]]
"""Those of each picture."""


def run(work: Work, record: ArtifactRecord) -> None:
    """Write labels.h5. The examples and hints come from the owner's keywords, not from answers."""
    keywords = keywords_by_picture(work)
    owners = owners_keywords(work, keywords)
    scored = choose_vocabulary(work, owners)
    answered = names_beyond(scored, read_verdicts(work.origin.root))
    vocabulary = extend_vocabulary(work, scored, owners, answered)
    hints = _hinted(owners, scored, build_hints(owners, scored))
    _write(work, record, vocabulary, keywords, owners, hints, len(vocabulary) - len(scored))


def label(
    work: Work, record: ArtifactRecord, keywords: Keywords, vocabulary: Vocabulary, hints: list[str]
) -> None:
    """Write labels.h5 for new photos, with the vocabulary and the hints of another run."""
    _write(work, record, vocabulary, keywords, keywords, _hinted(keywords, vocabulary, hints), 0)


def keyword_matrix(keywords: Keywords, vocabulary: Vocabulary, *roles: Role) -> sparse.csr_array:
    """Returns pictures × tags: 1 where a picture has the tag in one of these roles."""
    column_of = cache(lambda word: vocabulary.column(word) if word.role in roles else None)
    cells = {
        (row, column): 1
        for row, carried in enumerate(keywords)
        for keyword in carried
        if (column := column_of(keyword)) is not None
    }
    return _matrix(cells, (len(keywords), len(vocabulary)), np.float32)


def verdict_matrix(
    verdicts: Iterable[Verdict], rows: Mapping[str, int], vocabulary: Vocabulary, pictures: int
) -> sparse.csr_array:
    """Returns pictures × tags: +1 where a verdict confirms the tag, and −1 where one denies it."""
    find = cache(vocabulary.find)
    cells = {
        (rows[verdict.photo], column): 1 if verdict.present else -1
        for verdict in verdicts
        if verdict.photo in rows and (column := find(verdict.tag)) is not None
    }
    return _matrix(cells, (pictures, len(vocabulary)), np.int8)


def overridden(keywords: sparse.csr_array, verdicts: sparse.csr_array) -> sparse.csr_array:
    """Returns the tags that the pictures carry, once the verdicts override their keywords."""
    return sparse.csr_array(keywords + 2 * verdicts > 0, dtype=np.float32)


def _write(
    work: Work,
    record: ArtifactRecord,
    vocabulary: Vocabulary,
    keywords: Keywords,
    owners: Keywords,
    hints: Hints,
    added: int,
) -> None:
    rows, root = picture_rows(work), work.origin.root
    answers, teaching_answers = (
        verdict_matrix(read_verdicts(root, teaching), rows, vocabulary, len(keywords))
        for teaching in (False, True)
    )
    carried = keyword_matrix(keywords, vocabulary, Role.OWN)
    examples = carried if owners is keywords else keyword_matrix(owners, vocabulary, Role.OWN)
    given = overridden(carried, answers)
    write_labels(work.target(record), vocabulary, given, teaching_answers, hints, examples, added)


def _hinted(keywords: Keywords, vocabulary: Vocabulary, names: list[str]) -> Hints:
    by_name = {name: index for index, name in enumerate(names)}
    distinct = {k for carried in keywords for k in carried if k.role == Role.OWN}
    unlisted = (k for k in distinct if vocabulary.column(k) is None)
    indices = {k: by_name[key] for k in unlisted if (key := fold(k.text)) in by_name}
    cells = {
        (row, indices[k]): 1
        for row, carried in enumerate(keywords)
        for k in carried
        if k in indices
    }
    return Hints(names, _matrix(cells, (len(keywords), len(names)), np.float32))


def _matrix(cells: Mapping[Cell, int], shape: tuple[int, int], dtype: type) -> sparse.csr_array:
    indices = np.array(list(cells), np.int32).reshape(-1, 2).T
    return sparse.csr_array((np.array(list(cells.values()), dtype), tuple(indices)), shape=shape)
