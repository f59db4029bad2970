"""From pixels to features: SIFT, pretrained models, and visual words."""

from typing import NamedTuple

import numpy as np

LONGEST_SIDE = 500
"""Larger photos are scaled down to this first. It is the size of the papers' photos."""


class Description(NamedTuple):
    """One photo's features. An array that the backbone does not give has no columns."""

    embedding: np.ndarray
    """d floats for the whole photo."""
    descriptors: np.ndarray
    """A row for each region or patch."""
    points: np.ndarray
    """Each descriptor's centre (x, y), as fractions of the width and height."""
    reads_text: bool = False
    """Whether the backbone can put a tag's name in the same space as the embedding."""
