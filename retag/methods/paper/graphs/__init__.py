"""Each photo's nearest photos by equation (19): shared words over the mean of their totals."""

from typing import NamedTuple

import numpy as np


class Graph(NamedTuple):
    """Row i lists photo i's k nearest, best first; of equals, the earlier photo wins.

    A photo that shares words with fewer than k others fills its row with itself, at weight 0.
    """

    neighbours: np.ndarray
    """n×k indices, of the smallest unsigned type."""
    weights: np.ndarray
    """n×k float32."""


def coverage(counts: np.ndarray) -> np.ndarray:
    """Return V of (20): the share of the K words that each photo has.

    A share of 0 would untie a photo from its owner's tags, so one with no word counts as having
    one.
    """
    return (np.maximum(np.count_nonzero(counts, axis=1), 1) / counts.shape[1]).astype(np.float32)
