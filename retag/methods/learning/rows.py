"""Features of any kind, width and scale, as rows of length one."""

import numpy as np

from retag.methods.blocks import map_blocks
from retag.methods.problem import Matrix

BLOCK = 2048
"""Photos that are worked on at once."""
WIDEST = 2048
"""Wider features are projected to this many numbers, since the fit is cubic in the width."""


def projection(width: int, seed: int) -> np.ndarray:
    """A random width×WIDEST map, which keeps angles; empty where the features are narrow enough."""
    shape = (width if width > WIDEST else 0, WIDEST)
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def unit_rows(features: np.ndarray, narrowing: np.ndarray) -> np.ndarray:
    """Float32 rows of length one, or zero. Of word counts, the roots: Hellinger's kernel."""
    if features.dtype.kind != "f":
        features = np.sqrt(features.clip(0), dtype=np.float32)
    features = features.astype(np.promote_types(features.dtype, np.float32), copy=False)
    largest = np.abs(features).max(1, keepdims=True)
    rows = (features / np.where(largest > 0, largest, 1)).astype(np.float32, copy=False)
    if len(narrowing):
        rows = rows @ narrowing
    recentre(rows, 0)
    return rows


def recentre(rows: np.ndarray, centre: np.ndarray | float) -> None:
    """In place: each row becomes its direction from `centre`, or zero if it has none."""
    rows -= centre
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    rows /= np.where(lengths > 1e-5, lengths, np.inf)


def read_rows(features: Matrix, narrowing: np.ndarray, jobs: int) -> np.ndarray:
    """All the photos' unit rows: 4 bytes a number, the only copy that learning holds for long."""
    photos, width = features.shape
    rows = np.empty((photos, min(width, WIDEST)), np.float32)

    def fill(block: slice) -> None:
        rows[block] = unit_rows(features[block], narrowing)

    list(map_blocks(fill, photos, BLOCK, jobs))
    return rows
