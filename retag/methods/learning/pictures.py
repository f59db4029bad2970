"""Features of any width, as the learners take them: centred, of length one, and each burst once."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from retag.methods.learning.bursts import averaging, find_bursts
from retag.methods.learning.ridge import BLOCK, Basis, principal_basis
from retag.methods.rows import recentre, unit_rows
from retag.system.blocks import Matrix, map_blocks

WIDEST = 2048
"""Wider features are projected to this many numbers, since the fit is cubic in the width."""


@dataclass(frozen=True)
class Space:
    """How features become rows: unit features = mean + length × row."""

    seed: int
    mean: np.ndarray

    def rows(self, features: Matrix, jobs: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """The rows and their lengths."""
        rows = _unit_features(features, self.seed, jobs)
        return rows, recentre(rows, self.mean)

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """Vectors of the features' space, such that their products with photos are kept."""
        narrowing = _projection(vectors.shape[1], self.seed)
        return vectors @ narrowing / np.float32(np.sqrt(WIDEST)) if len(narrowing) else vectors


@dataclass(frozen=True)
class Pictures:
    """The b bursts of the n pictures."""

    space: Space
    basis: Basis
    lengths: np.ndarray
    burst_of: np.ndarray
    """n numbers."""
    firsts: np.ndarray
    """b numbers: a picture of each burst."""

    def products(self, directions: np.ndarray) -> np.ndarray:
        """t×b: each of t directions times each burst's unit features."""
        rows = self.basis.along(directions) + (directions @ self.basis.centre)[:, None]
        return rows * self.lengths + (directions @ self.space.mean)[:, None]


def centred(features: Matrix, seed: int, jobs: int = 1) -> tuple[Space, np.ndarray, np.ndarray]:
    """The collection's own space, and its rows and lengths there. The rows take 4 bytes a number,
    and are the only copy that learning holds for long."""
    rows = _unit_features(features, seed, jobs)
    space = Space(seed, rows.mean(0, dtype=np.float64).astype(np.float32))
    return space, rows, recentre(rows, space.mean)


def prepare(features: Matrix, marks: sparse.csr_array | None, seed: int, jobs: int) -> Pictures:
    """Twins with equal `marks` become one burst. With no marks, every picture is its own."""
    space, rows, lengths = centred(features, seed, jobs)
    burst_of = np.arange(len(rows)) if marks is None else find_bursts(rows, marks, jobs)
    firsts = np.unique(burst_of, return_index=True)[1]
    if len(firsts) < len(rows):
        rows = averaging(burst_of) @ rows
    with threadpool_limits(1):
        return Pictures(space, principal_basis(rows, jobs), lengths[firsts], burst_of, firsts)


def _unit_features(features: Matrix, seed: int, jobs: int) -> np.ndarray:
    photos, width = features.shape
    rows, narrowing = np.empty((photos, min(width, WIDEST)), np.float32), _projection(width, seed)

    def fill(block: slice) -> None:
        unit = unit_rows(features[block])
        rows[block] = unit_rows(unit @ narrowing) if len(narrowing) else unit

    list(map_blocks(fill, photos, BLOCK, jobs))
    return rows


def _projection(width: int, seed: int) -> np.ndarray:
    """A random width×WIDEST map, which keeps angles; empty where the features are narrow enough."""
    shape = (width if width > WIDEST else 0, WIDEST)
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
