"""The exact nearest photos by (19): the hot spot of the paper's method.

Photos are sorted by their totals and cut into tiles, which are stored word by word. A query adds
one vector of minima for each word that it has, and so meets a whole tile at once. Each pair is
met once and offered to both photos' lists. Since the totals within a tile are nearly equal, a
pair that is too weak for either list is turned down by comparing bytes, with no division.

Time is n²/2 times the words that a photo has; memory is n·(K + k).
"""

import numpy as np
from numba import njit

from retag.methods.graphs import Graph
from retag.methods.graphs.lists import bar, empty_lists, offer, shared_words, to_graph
from retag.methods.graphs.simd import TILE, lowest_bit, reaching, sum_minima


def exact_graph(counts: np.ndarray, k: int) -> Graph:
    """The k nearest of each row of the n×K word counts."""
    totals = counts.sum(1, dtype=np.int64)
    order = np.argsort(totals, kind="stable")[np.count_nonzero(totals == 0) :]
    rows, totals = counts[order], totals[order]
    tiles = _aligned_zeros((-(-len(rows) // TILE), rows.shape[1], TILE), _lane_type(rows))
    keys = empty_lists(len(rows), k)
    _search(rows, totals, order, tiles, keys, k)
    return to_graph(keys, order, len(counts), k)


def _lane_type(rows: np.ndarray) -> type:
    """The narrowest type that few sums outgrow. Those that do are counted again, in full."""
    step = len(rows) // 1000 + 1
    sums = np.minimum(rows[:-1:step], rows[1::step]).sum(1)
    for lane in (np.uint8, np.uint16):
        if np.count_nonzero(sums >= np.iinfo(lane).max) <= len(sums) / 50:
            return lane
    return np.uint32


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to load."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    buffer = np.zeros(size + 64, np.uint8)
    start = -buffer.ctypes.data % 64
    return buffer[start : start + size].view(dtype).reshape(shape)


@njit(nogil=True, cache=True)
def _lay_out(rows: np.ndarray, tiles: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fill the tiles, and list each photo's words and counts from `starts[photo]` on."""
    top = np.iinfo(tiles.dtype).max
    entries = np.count_nonzero(rows) + 1
    words, counts = np.empty(entries, np.uint16), np.empty(entries, tiles.dtype)
    starts = np.zeros(len(rows) + 1, np.int64)
    entry = 0
    for photo in range(len(rows)):
        for word in range(rows.shape[1]):
            count = min(rows[photo, word], top)
            tiles[photo // TILE, word, photo % TILE] = count
            words[entry], counts[entry] = word, count
            entry += count > 0
        starts[photo + 1] = entry
    return starts, words, counts


@njit(nogil=True, cache=True, error_model="numpy")
def _search(
    rows: np.ndarray,
    totals: np.ndarray,
    photos: np.ndarray,
    tiles: np.ndarray,
    keys: np.ndarray,
    k: int,
) -> None:
    starts, words, counts = _lay_out(rows, tiles)
    top = np.int64(np.iinfo(tiles.dtype).max)
    sums, bars = np.zeros(TILE, tiles.dtype), np.zeros(TILE, tiles.dtype)
    for first in range(0, len(rows), TILE):
        tile, size = tiles[first // TILE], min(TILE, len(rows) - first)
        bars[:] = top
        # The nearest totals come first: they fill the lists with good pairs, and raise the bars.
        for low in range(first, -1, -TILE):
            for lane in range(size):
                both = totals[first + lane] + totals[low]
                bars[lane] = min(bar(keys[first + lane, k], both), top)
            lowest_bar = bars.min()
            for query in range(low, min(low + TILE, len(rows))):
                total = totals[query]
                own_bar = min(bar(keys[query, k], total + totals[first]), top)
                if total < min(own_bar, lowest_bar):
                    continue
                sum_minima(tile, words, counts, starts[query], starts[query + 1], sums)
                for half in range(0, TILE, 64):
                    for_tile = reaching(sums, half, bars)
                    # Within one tile every pair comes up twice, and is offered one way each time.
                    for_query = reaching(sums, half, own_bar) if low < first else 0
                    while for_tile:
                        lane = half + lowest_bit(for_tile)
                        for_tile &= for_tile - 1
                        other, shared = first + lane, np.int64(sums[lane])
                        if other == query:
                            continue
                        if shared == top:
                            shared = shared_words(rows, query, other)
                        offer(keys, other, shared, total + totals[other], photos[query])
                        bars[lane] = min(bar(keys[other, k], totals[other] + totals[low]), top)
                    while for_query:
                        lane = half + lowest_bit(for_query)
                        for_query &= for_query - 1
                        other, shared = first + lane, np.int64(sums[lane])
                        if shared == top:
                            shared = shared_words(rows, query, other)
                        offer(keys, query, shared, total + totals[other], photos[other])
