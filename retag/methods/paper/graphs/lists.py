"""Each photo's best neighbours so far, as a falling list of integer keys.

A key holds half of the weight (19) as a binary fraction, above the photo's index counted
backwards. Keys therefore order as the exact fractions do, and of equals the earlier photo wins.
"""

import numpy as np
from numba import njit

from retag.methods.paper.graphs import Graph
from retag.methods.paper.graphs.simd import KEYS_AT_ONCE, shift_in

FRACTION_BITS = 40  # tells apart any two fractions whose denominators are below 2²⁰
INDEX_BITS = 23
MOST_PHOTOS = 2**INDEX_BITS
LAST_INDEX = MOST_PHOTOS - 1


def empty_lists(rows: int, k: int) -> np.ndarray:
    """Return a list of k keys for each row, after a guard in column 0 that no key beats."""
    keys = np.zeros((rows, 1 + k + -k % KEYS_AT_ONCE), np.int64)
    keys[:, 0] = np.iinfo(np.int64).max
    return keys


@njit(inline="always", error_model="numpy")
def offer(keys: np.ndarray, row: int, shared: int, both_totals: int, photo: int) -> None:
    """Sort `photo` into a list, if it is good enough."""
    fraction = np.uint64(shared << FRACTION_BITS) // np.uint64(both_totals)
    key = np.int64(fraction) << INDEX_BITS | (LAST_INDEX - photo)
    width = keys.shape[1]
    for slot in range(width - KEYS_AT_ONCE, 0, -KEYS_AT_ONCE):
        shift_in(keys, row * width + slot, key)


@njit(inline="always")
def bar(key: int, both_totals: int) -> int:
    """Return the fewest shared words with which a pair of these totals could equal `key`."""
    return max(-(-(key >> INDEX_BITS) * both_totals >> FRACTION_BITS), 1)


@njit(inline="always")
def shared_words(counts: np.ndarray, first: int, second: int) -> int:
    total = np.uint32(0)
    for word in range(counts.shape[1]):
        total = np.uint32(total + min(counts[first, word], counts[second, word]))
    return int(total)


def to_graph(keys: np.ndarray, owners: np.ndarray, photos: int, k: int) -> Graph:
    """Unpack the lists, of which row r belongs to the photo `owners[r]`."""
    itself = np.arange(photos, dtype=np.min_scalar_type(photos - 1))
    graph = Graph(itself.repeat(k).reshape(photos, k), np.zeros((photos, k), np.float32))
    _unpack(keys, owners, *graph)
    return graph


@njit(nogil=True, cache=True)
def _unpack(
    keys: np.ndarray, owners: np.ndarray, neighbours: np.ndarray, weights: np.ndarray
) -> None:
    for row, owner in enumerate(owners):
        for slot in range(neighbours.shape[1]):
            key = keys[row, 1 + slot]
            if key >> INDEX_BITS:
                neighbours[owner, slot] = LAST_INDEX - (key & LAST_INDEX)
                weights[owner, slot] = (key >> INDEX_BITS) * 2.0 ** (1 - FRACTION_BITS)
