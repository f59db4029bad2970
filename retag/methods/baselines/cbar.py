"""Content-based annotation refinement: a reconstruction of Wang et al. 2007."""

import numpy as np
from scipy import sparse

from retag.methods.baselines.similarity import alike
from retag.methods.problem import Problem, Solution
from retag.system.blocks import blocks, map_blocks

RESTART = 0.3
STEPS = 26  # (1 − RESTART) ** STEPS < 1e-4
BLOCK = 128


def cbar(problem: Problem, votes: int) -> Solution:
    """Score each photo's tags by where a random walk over them spends its time.

    A row adds up to 1, or is 0. The walk steps from a tag to another as often as the two meet on
    the photo and its `votes` nearest neighbours, each weighted by its similarity, and restarts at
    the photo's own tags. A step costs as much as those photos have tags; no photo's m×m transitions
    are ever formed.
    """
    given = problem.given
    weights = alike(problem, votes) + sparse.eye_array(given.shape[0], dtype=np.float32)
    scores = problem.allocate(given.shape)
    walks = map_blocks(
        lambda block: _walk(weights[block], given, given[block].toarray()),
        given.shape[0],
        BLOCK,
        problem.jobs,
    )
    for block, visits in zip(blocks(given.shape[0], BLOCK), walks, strict=True):
        scores[block] = visits
    return Solution(scores)


def _walk(weights: sparse.csr_array, given: sparse.csr_array, carried: np.ndarray) -> np.ndarray:
    """Run the chains of b photos at once, as one chain over b·m states."""
    photos, tags = carried.shape
    # One row for each (photo, neighbour): the neighbour's tags, in that photo's states.
    seen = given[weights.indices]
    offsets = np.repeat(np.arange(photos) * tags, np.diff(seen.indptr[weights.indptr]))
    seen = sparse.csr_array(
        (seen.data, seen.indices + offsets, seen.indptr), (weights.nnz, photos * tags)
    )
    candidates = (seen.T @ weights.data).reshape(carried.shape)
    start = _shares(np.where(carried.any(1, keepdims=True), carried, candidates))

    paired = np.diff(seen.indptr) > 1
    seen, likeness = seen[paired], weights.data[paired]
    stay = seen.T @ likeness
    leave = seen.T @ (likeness * (np.diff(seen.indptr) - 1).astype(np.float32))
    onward = np.divide(1 - RESTART, leave, out=np.zeros_like(leave), where=leave > 0)
    # A tag that meets no other restarts at once, which only rescales the visits.
    visits = start.ravel()
    for _ in range(STEPS):
        flow = visits * onward
        visits = start.ravel() + np.maximum(seen.T @ (likeness * (seen @ flow)) - stay * flow, 0)
    return _shares(visits.reshape(carried.shape))


def _shares(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(rows.sum(1, keepdims=True), 1e-12)
