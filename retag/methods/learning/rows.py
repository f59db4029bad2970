"""Features of any width, as rows of length one that are narrow enough to fit."""

import numpy as np

from retag.methods.rows import unit_rows
from retag.system.blocks import Matrix, map_blocks

BLOCK = 2048
"""Photos that are worked on at once."""
WIDEST = 2048
"""Wider features are projected to this many numbers, since the fit is cubic in the width."""


def projection(width: int, seed: int) -> np.ndarray:
    """A random width×WIDEST map, which keeps angles; empty where the features are narrow enough."""
    shape = (width if width > WIDEST else 0, WIDEST)
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def narrowed(features: np.ndarray, narrowing: np.ndarray) -> np.ndarray:
    rows = unit_rows(features)
    return unit_rows(rows @ narrowing) if len(narrowing) else rows


def read_rows(features: Matrix, narrowing: np.ndarray, jobs: int) -> np.ndarray:
    """All the photos' unit rows: 4 bytes a number, the only copy that learning holds for long."""
    photos, width = features.shape
    rows = np.empty((photos, min(width, WIDEST)), np.float32)

    def fill(block: slice) -> None:
        rows[block] = narrowed(features[block], narrowing)

    list(map_blocks(fill, photos, BLOCK, jobs))
    return rows
