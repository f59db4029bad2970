"""Graphs for large collections: candidates that all tags share, ranked again for each tag."""

import numpy as np
from numba import njit

from retag.methods.neighbours import cosine_rows, nearest_neighbours
from retag.methods.paper.graphs import Graph
from retag.methods.paper.graphs.lists import bar, empty_lists, offer, shared_words, to_graph
from retag.methods.paper.graphs.simd import prefetch

CANDIDATES_A_NEIGHBOUR = 5
CACHE_LINE = 64


def shared_candidates(counts: np.ndarray, k: int, jobs: int) -> np.ndarray:
    """Return the candidates of each photo: those most like it by all of its words.

    The counts are centred, which evens out the index's cells and so shortens the search.
    """
    return nearest_neighbours(
        cosine_rows(counts), CANDIDATES_A_NEIGHBOUR * k, jobs, approximate=True
    )[0]


def approximate_graph(counts: np.ndarray, k: int, candidates: np.ndarray) -> Graph:
    """Return the k nearest by (19) among each photo's candidates. Time is linear in n."""
    keys = empty_lists(len(counts), k)
    _rank(np.ascontiguousarray(counts), counts.sum(1, dtype=np.int64), candidates, keys, k)
    return to_graph(keys, np.arange(len(counts)), len(counts), k)


@njit(nogil=True, cache=True, error_model="numpy")
def _rank(
    counts: np.ndarray, totals: np.ndarray, candidates: np.ndarray, keys: np.ndarray, k: int
) -> None:
    width = counts.shape[1]
    for photo in range(len(counts)):
        coming = candidates[min(photo + 1, len(counts) - 1)]
        for slot, other in enumerate(candidates[photo]):
            prefetch(totals, coming[slot])  # waiting for memory would take most of the time
            for word in range(0, width, CACHE_LINE // counts.itemsize):
                prefetch(counts, coming[slot] * width + word)
            shared, both = shared_words(counts, photo, other), totals[photo] + totals[other]
            if other != photo and shared >= bar(keys[photo, k], both):
                offer(keys, photo, shared, both, other)
