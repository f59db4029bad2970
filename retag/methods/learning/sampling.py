"""Which pictures are learned from. The others are scored as new pictures would be."""

import numpy as np
from scipy import sparse

from retag.methods.learning.pictures import evenly
from retag.system.blocks import Matrix, blocks

MOST_CELLS, PICTURES = 4_500_000, (5_000, 30_000)
"""The sample has about so many pictures × tags, and its pictures lie within this range."""
EXAMPLES_KEPT = 10
"""So many examples of each tag are in the sample too, however rare the tag."""
REFERENCES = 3000
"""Neighbours are sought among about so many pictures."""
ROWS_AT_ONCE = 4096


def training_sample(given: sparse.csr_array) -> np.ndarray:
    """Takes the n×m given tags, and returns rising row numbers: all, in a library of usual size."""
    return _sample(given, int(np.clip(MOST_CELLS // given.shape[1], *PICTURES)))


def reference_pictures(given: np.ndarray) -> np.ndarray:
    return _sample(sparse.csr_array(given > 0), REFERENCES)


def _sample(given: sparse.csr_array, size: int) -> np.ndarray:
    pictures = given.shape[0]
    if pictures <= size:
        return np.arange(pictures)
    chosen = np.zeros(pictures, bool)
    chosen[np.random.default_rng(0).choice(pictures, size, replace=False)] = True
    by_tag = given.tocsc()
    for examples in np.split(by_tag.indices, by_tag.indptr[1:-1]):
        lacking = EXAMPLES_KEPT - chosen[examples].sum()
        if lacking > 0:
            chosen[evenly(examples[~chosen[examples]], lacking)] = True
    return np.flatnonzero(chosen)


def read_rows(matrix: Matrix, rows: np.ndarray) -> np.ndarray:
    """Returns `matrix[rows]` for rising rows, by slices, which a file on disk reads far faster."""
    found = np.empty((len(rows), *matrix.shape[1:]), matrix.dtype)
    for block in blocks(len(matrix), ROWS_AT_ONCE):
        wanted = slice(*np.searchsorted(rows, [block.start, block.stop]))
        if wanted.stop > wanted.start:
            found[wanted] = matrix[block][rows[wanted] - block.start]
    return found
