"""The photo graphs as the solvers use them."""

import numpy as np
from numba import njit

from retag.system.blocks import map_ahead


class Laplacians:
    """L = I − D^−½ W D^−½ for each tag, or one L for all, W being the symmetric neighbour graph.

    The n×k lists are kept as they are. They form a matrix B, in which a pair that two photos both
    list is halved, so that W = B + Bᵀ and nothing has to be sorted or transposed.
    """

    def __init__(
        self, neighbours: np.ndarray, weights: np.ndarray, coverage: np.ndarray, jobs: int = 1
    ) -> None:
        """Takes g×n×k lists and the g×n V, where g is m or 1. Overwrites `weights`."""
        self.neighbours, self.weights, self.coverage = neighbours, weights, coverage
        list(
            map_ahead(lambda lists: _normalise(*lists), zip(neighbours, weights, strict=True), jobs)
        )

    def add_pull(self, scores: np.ndarray, pulled: np.ndarray, tags: slice) -> None:
        """Add (I − L_t)·scores[t] to pulled[t], for each t of `tags`."""
        for tag in range(tags.start, tags.stop):
            graph = tag % len(self.weights)
            _add_pull(self.neighbours[graph], self.weights[graph], scores[tag], pulled[tag])


@njit(nogil=True, cache=True, fastmath=True)
def _normalise(neighbours: np.ndarray, weights: np.ndarray) -> None:
    photos, k = neighbours.shape
    degrees = np.zeros(photos, np.float32)
    for i in range(photos):
        degree = np.float32(0)
        for slot in range(k):
            j = neighbours[i, slot]
            mutual = False
            for other in range(k):
                mutual |= neighbours[j, other] == i
            weights[i, slot] *= np.float32(1) - np.float32(0.5) * mutual
            degree += weights[i, slot]
            degrees[j] += weights[i, slot]
        degrees[i] += degree
    for i in range(photos):
        degrees[i] = 1 / np.sqrt(degrees[i]) if degrees[i] else 0
    for i in range(photos):
        for slot in range(k):
            weights[i, slot] *= degrees[i] * degrees[neighbours[i, slot]]


@njit(nogil=True, cache=True)
def _add_pull(
    neighbours: np.ndarray, weights: np.ndarray, scores: np.ndarray, pulled: np.ndarray
) -> None:
    for i in range(len(scores)):
        score, gathered = scores[i], scores.dtype.type(0)
        for slot in range(neighbours.shape[1]):
            j, weight = neighbours[i, slot], weights[i, slot]
            gathered += weight * scores[j]
            pulled[j] += weight * score
        pulled[i] += gathered
