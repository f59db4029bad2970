"""Pairs of pictures that may be copies of each other, and a check of their pixels."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from retag.methods.neighbours import nearest_neighbours
from retag.system.blocks import Matrix

NEIGHBOURS = 6
EXACT_UP_TO = 20_000
STANDS_OUT = 0.85
"""A candidate is nearer than this part of the distance to the picture's last neighbour."""
CLOSE = 0.35
"""A close pair is nearer than this part of the usual distance to a last neighbour."""
THUMBNAIL_SIDE = 96
MIN_CORRELATION = 0.85
_COMPARED_SIDE = 32
_MARGINS = (0.025, 0.05, 0.075, 0.1)


class Candidate(NamedTuple):
    one: int
    other: int
    is_close: bool
    """Whether the features alone make a copy likely. Those of a resized copy seldom do."""


def candidate_pairs(features: Matrix, jobs: int) -> list[Candidate]:
    """Return each pair of rows that are far more alike than the pictures around them."""
    if len(features) < 2:
        return []
    found, cosines = nearest_neighbours(features, NEIGHBOURS, jobs, len(features) > EXACT_UP_TO)
    distances = np.sqrt(np.maximum(2 - 2 * cosines, 0))
    is_close = distances <= max(CLOSE * np.median(distances[:, -1]), 1e-2)
    is_candidate = is_close | (distances < STANDS_OUT * distances[:, -1:])
    pairs = {}
    for row, rank in np.argwhere(is_candidate).tolist():
        other = int(found[row, rank])
        pairs[min(row, other), max(row, other)] = bool(is_close[row, rank])
    return [Candidate(*pair, close) for pair, close in sorted(pairs.items())]


def pixel_correlation(one: np.ndarray, other: np.ndarray) -> float:
    """Return how well the details of two square grey thumbnails agree, from −1 to 1.

    It is the best fit if either is mirrored, or has lost up to a tenth at each edge.
    """
    ones, others = (np.stack([_details(own, m) for m in (0, *_MARGINS)]) for own in (one, other))
    fits = (
        np.einsum("yx,myx->m", upright, cropped).max()
        for whole, cropped in ((ones[0], others), (others[0], ones))
        for upright in (whole, whole[:, ::-1])
    )
    return float(max(fits))


def _details(thumbnail: np.ndarray, margin: float) -> np.ndarray:
    """Return the picture inside a margin, less its broad shading, which unrelated photos often
    share.
    """
    places = (np.arange(_COMPARED_SIDE) + 0.5) / _COMPARED_SIDE
    places = (margin + (1 - 2 * margin) * places) * len(thumbnail) - 0.5
    smooth = ndimage.gaussian_filter(thumbnail.astype(np.float32), 1.5)
    small = ndimage.map_coordinates(smooth, np.meshgrid(places, places, indexing="ij"), order=1)
    details = small - ndimage.gaussian_filter(small, 2)
    return details / max(np.linalg.norm(details), 1e-3)
