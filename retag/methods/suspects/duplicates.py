"""Pairs of pictures that may be copies of each other, and a check of their pixels."""

from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from retag.methods.neighbours import Index, nearest_neighbours
from retag.system.blocks import Matrix, map_blocks
from retag.system.processes import apart_from_torch

NEIGHBOURS = 6
EXACT_UP_TO, AXES = 20_000, 96
"""Among more pictures than this, neighbours are sought on so many principal axes."""
STANDS_OUT = 0.85
"""A candidate is nearer than this part of the distance to the picture's last neighbour."""
CLOSE = 0.35
"""A close pair is nearer than this part of the usual distance to a last neighbour."""
THUMBNAIL_SIDE = 64
MIN_CORRELATION = 0.92
MIN_ROUGH_CORRELATION = 0.7
_ROUGH_SIDE, _FINE_SIDE = 8, 32
_CUTS = np.array([(0, 0), (0, 1), (1, 0), (0, 2), (1, 1), (2, 0)]) / 10
"""The shares that a copy may have lost at the two ends of a side: up to a fifth in all."""
_NUDGES = np.array(list(product((-1, 0, 1), repeat=2)))
_WHOLE = np.zeros((1, 2))


class Candidate(NamedTuple):
    one: int
    other: int
    is_close: bool
    """Whether the features alone make a copy likely. Those of a resized copy seldom do."""


def candidate_pairs(features: Matrix, jobs: int) -> list[Candidate]:
    """Return each pair of rows that are far more alike than the pictures around them."""
    if len(features) < 2:
        return []
    is_large = len(features) > EXACT_UP_TO
    found, cosines = nearest_neighbours(features, NEIGHBOURS, jobs, is_large, AXES)
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    is_close = distances <= max(CLOSE * np.median(distances[:, -1]), 1e-2)
    is_candidate = is_close | (distances < STANDS_OUT * distances[:, -1:])
    pairs = {}
    for row, rank in np.argwhere(is_candidate).tolist():
        other = int(found[row, rank])
        pairs[min(row, other), max(row, other)] = bool(is_close[row, rank])
    return [Candidate(*pair, close) for pair, close in sorted(pairs.items())]


def pixel_candidates(thumbnails: np.ndarray, jobs: int) -> list[tuple[int, int]]:
    """Pair each square grey thumbnail with the two others that a part of it roughly fits best.

    Features lose a turned or cropped copy among pictures that are all alike, such as leaves.
    """
    return apart_from_torch(partial(_search_parts, jobs), thumbnails)


def _search_parts(jobs: int, thumbnails: np.ndarray) -> list[tuple[int, int]]:
    wholes = np.concatenate([_details(_turns(t), _WHOLE, _WHOLE, _ROUGH_SIDE) for t in thumbnails])
    wholes = wholes.reshape(len(wholes), -1)
    cells = len(wholes) // 40 if len(wholes) < 2**15 else 4 * int(len(wholes) ** 0.5)
    index = Index(wholes, f"IVF{cells or 1},Flat", probes=4)

    def search(block: slice) -> list[tuple[int, int]]:
        parts = _details(thumbnails[block], _CUTS, _CUTS, _ROUGH_SIDE)
        fits, found = index.search(parts.reshape(-1, _ROUGH_SIDE**2), 3)
        fits, found = fits.reshape(len(parts), -1), found.reshape(len(parts), -1) // 8
        pairs = []
        for row, fit, others in zip(range(block.start, block.stop), fits, found, strict=True):
            ranked = others[np.argsort(-fit)[: (fit >= MIN_ROUGH_CORRELATION).sum()]].tolist()
            pairs += [(row, other) for other in dict.fromkeys(ranked) if other != row][:2]
        return pairs

    return [pair for pairs in map_blocks(search, len(thumbnails), 256, jobs) for pair in pairs]


def pixel_correlation(original: np.ndarray, copy: np.ndarray) -> float:
    """Return how well the details of two square grey thumbnails agree, from −1 to 1.

    It is the best fit if the copy is mirrored, turned by right angles, or cropped.
    """
    copies, down, across = _turns(copy), _CUTS, _CUTS
    for side, step in ((12, 1 / 30), (20, 1 / 60), (_FINE_SIDE, 1 / 120), (_FINE_SIDE, 0)):
        wholes = _details(copies, _WHOLE, _WHOLE, side)[:, 0, 0]
        fits = _details(original, down, across, side) @ wholes.T
        row, column, turn = np.unravel_index(fits.argmax(), fits.shape)
        if fits.max() < MIN_ROUGH_CORRELATION:
            break
        down, across = down[row] + step * _NUDGES, across[column] + step * _NUDGES
        copies = copies[turn, None]
    return float(fits.max())


def _turns(thumbnail: np.ndarray) -> np.ndarray:
    """Return the eight ways in which a picture can be turned and mirrored."""
    return np.stack(
        [np.rot90(face, turn) for face in (thumbnail, thumbnail.T) for turn in range(4)]
    )


def _details(thumbnails: np.ndarray, down: np.ndarray, across: np.ndarray, side: int) -> np.ndarray:
    """Return a unit vector for each cut `down` and each cut `across` of each thumbnail.

    It is that part at `side` pixels, less its broad shading, which unrelated photos often share.
    """
    rows, columns = _resampling(down, side), _resampling(across, side)
    parts = rows[:, None] @ thumbnails[..., None, None, :, :] @ columns.swapaxes(1, 2)
    blur = _gaussian(np.arange(side), side, 2)
    details = (parts - blur @ parts @ blur.T).reshape(*parts.shape[:-2], -1)
    return details / np.maximum(np.linalg.norm(details, axis=-1, keepdims=True), 1)


def _resampling(cuts: np.ndarray, side: int) -> np.ndarray:
    """Return for each cut the matrix that scales what is left of a thumbnail's side to `side`."""
    shares = cuts[:, :1] + (1 - cuts.sum(1, keepdims=True)) * (np.arange(side) + 0.5) / side
    spread = 0.5 * THUMBNAIL_SIDE / side * (1 - cuts.sum(1))[:, None, None]
    return _gaussian(shares * THUMBNAIL_SIDE - 0.5, THUMBNAIL_SIDE, spread)


def _gaussian(centres: np.ndarray, length: int, spread: np.ndarray | float) -> np.ndarray:
    offsets = (np.arange(length) - centres[..., None]) / spread
    return softmax(-0.5 * np.minimum(offsets**2, 50), axis=-1).astype(np.float32)
