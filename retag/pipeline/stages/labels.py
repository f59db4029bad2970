"""labels.h5: the vocabulary, the tags that each picture carries (Ŷ), and the review's verdicts."""

from collections.abc import Iterable, Mapping, Sequence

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
from retag.workdir.pictures import Cell, cells_of, keywords_by_picture, picture_rows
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
    hints = find_hints(owners, scored, build_hints(owners, scored))
    write(work, record, vocabulary, keywords, owners, hints, len(vocabulary) - len(scored))


def verdict_matrix(
    verdicts: Iterable[Verdict], rows: Mapping[str, int], vocabulary: Vocabulary, pictures: int
) -> sparse.csr_array:
    """Returns pictures × tags: +1 where a verdict confirms the tag, and −1 where one denies it."""
    answered = cells_of(verdicts, rows, vocabulary)
    cells = {cell: 1 if present else -1 for cell, present in answered.items()}
    return _matrix(cells, (pictures, len(vocabulary)), np.int8)


def overridden(keywords: sparse.csr_array, verdicts: sparse.csr_array) -> sparse.csr_array:
    """Returns the tags that the pictures carry, once the verdicts override their keywords."""
    return sparse.csr_array(keywords + 2 * verdicts > 0, dtype=np.float32)


def write(
    work: Work,
    record: ArtifactRecord,
    vocabulary: Vocabulary,
    keywords: Keywords,
    owners: Keywords,
    hints: Hints,
    added: int = 0,
) -> None:
    rows, root = picture_rows(work), work.origin.root
    answers, teaching_answers = (
        verdict_matrix(read_verdicts(root, teaching), rows, vocabulary, len(keywords))
        for teaching in (False, True)
    )
    carried = vocabulary.marks(keywords, Role.OWN)
    examples = carried if owners is keywords else vocabulary.marks(owners, Role.OWN)
    given = overridden(carried, answers)
    write_labels(work.target(record), vocabulary, given, teaching_answers, hints, examples, added)


def find_hints(keywords: Keywords, vocabulary: Vocabulary, names: list[str]) -> Hints:
    """Returns which pictures carry the keywords outside the vocabulary that have these names."""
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
