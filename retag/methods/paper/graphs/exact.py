"""The exact nearest photos by (19): the hot spot of the paper's method.

Photos are sorted by their totals and cut into tiles, which are stored word by word. A query adds
one vector of minima for each word that it has, and so meets a whole tile at once. Each pair is
met once and offered to both photos' lists. Since the totals within a tile are nearly equal, a
pair that is too weak for either list is turned down by comparing bytes, with no division.

Time is n²/2 times the words that a photo has; memory is n·(K + k).
"""

import numpy as np
from numba import njit

from retag.methods.paper.graphs import Graph
from retag.methods.paper.graphs.lists import bar, empty_lists, offer, shared_words, to_graph
from retag.methods.paper.graphs.simd import TILE, lowest_bit, reaching, sum_minima


def exact_graph(counts: np.ndarray, k: int) -> Graph:
    """Return the graph of each photo's k nearest, given the n×K word counts."""
    totals = counts.sum(1, dtype=np.int64)
    order = np.argsort(totals, kind="stable")[np.count_nonzero(totals == 0) :]
    rows, totals = counts[order], totals[order]
    tiles = _aligned_zeros((-(-len(rows) // TILE), rows.shape[1], TILE), _lane_type(rows))
    keys = empty_lists(len(rows), k)
    _search(rows, totals, order, tiles, keys, k)
    return to_graph(keys, order, len(counts), k)


def _lane_type(rows: np.ndarray) -> type:
    """Return the narrowest type that few sums outgrow. Those that do are counted again, in full."""
    step = len(rows) // 1000 + 1
    sums = np.minimum(rows[:-1:step], rows[1::step]).sum(1)
    for lane in (np.uint8, np.uint16):
        if np.count_nonzero(sums >= np.iinfo(lane).max) <= len(sums) / 50:
            return lane
    return np.uint32


def _aligned_zeros(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """Return zeros that start at a cache line.

    A vector that straddles two cache lines takes twice as long to load.
    """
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
    sums, bars = np.zeros(TILE * TILE, tiles.dtype), np.zeros(TILE, tiles.dtype)
    hits, cells = np.zeros(TILE * TILE + 1, np.int64), np.zeros(TILE * TILE + 1, np.int32)
    for first in range(0, len(rows), TILE):
        tile = tiles[first // TILE]
        bars[:] = top
        # The nearest totals come first: they fill the lists with good pairs, and raise the bars.
        for low in range(first, -1, -TILE):
            for other in range(first, min(first + TILE, len(rows))):
                bars[other - first] = min(bar(keys[other, k], totals[other] + totals[low]), top)
            lowest_bar, queued = bars.min(), 0

            # Queue a word of bits for each 64 sums of which one may enter a list.
            for query in range(low, min(low + TILE, len(rows))):
                own_bar = min(bar(keys[query, k], totals[query] + totals[first]), top)
                if totals[query] < min(own_bar, lowest_bar):
                    continue
                row = (query - low) * TILE
                sum_minima(tile, words, counts, starts[query], starts[query + 1], sums, row)
                for lane in range(0, TILE, 64):
                    hit = reaching(sums, row + lane, bars, lane, own_bar)
                    hits[queued], cells[queued] = hit, row + lane
                    queued += hit != 0

            # Take one bit of each word and queue the rest again, so that no branch is a guess.
            done = 0
            while done < queued:
                cell, rest = cells[done] + lowest_bit(hits[done]), hits[done] & hits[done] - 1
                hits[queued], cells[queued] = rest, cells[done]
                queued, done = queued + (rest != 0), done + 1
                query, other = low + cell // TILE, first + cell % TILE
                if query < other:  # within one tile, every pair comes up twice
                    shared = np.int64(sums[cell])
                    if shared == top:
                        shared = shared_words(rows, query, other)
                    both = totals[query] + totals[other]
                    offer(keys, other, shared, both, photos[query])
                    offer(keys, query, shared, both, photos[other])
