"""Features of any width, as the scorer takes them: centred, and of length one."""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.ridge import BLOCK
from retag.system.blocks import Matrix, map_blocks
from retag.system.vectors import recentre, unit_rows
from retag.system.windows import decode_windows

WIDEST = 2048
"""Wider features are projected to this many numbers, since the fit is cubic in the width."""


@dataclass(frozen=True)
class Space:
    """How features become rows: unit features = mean + length × row."""

    seed: int
    mean: np.ndarray

    def rows(self, features: Matrix, jobs: int = 1) -> tuple[np.ndarray, np.ndarray]:
        """Returns the rows and their lengths."""
        rows = _unit_features(features, self.seed, jobs)
        return rows, recentre(rows, self.mean)

    def directions(self, vectors: np.ndarray) -> np.ndarray:
        """Returns text embeddings in this space, such that their products with photos are kept."""
        narrowing = _projection(vectors.shape[1], self.seed)
        return vectors @ narrowing / np.float32(np.sqrt(WIDEST)) if len(narrowing) else vectors


@dataclass(frozen=True)
class Pictures:
    """The features of n pictures."""

    space: Space
    rows: np.ndarray
    lengths: np.ndarray
    windows: np.ndarray | None = None
    """The stored bytes of each picture's windows, if the backbone gave any."""
    jobs: int = 1

    def __len__(self) -> int:
        return len(self.rows)

    def only(self, chosen: np.ndarray) -> "Pictures":
        windows = None if self.windows is None else self.windows[chosen]
        return Pictures(self.space, self.rows[chosen], self.lengths[chosen], windows, self.jobs)

    def embeddings(self, block: slice | np.ndarray) -> np.ndarray:
        """Returns the unit features, not centred, as text embeddings compare with them."""
        return self.rows[block] * self.lengths[block, None] + self.space.mean

    def window_differences(self, block: slice) -> np.ndarray:
        """Returns what to add to a picture's embedding for each window's (block × windows × d)."""
        assert self.windows is not None
        return decode_windows(self.windows[block])


def evenly(items: np.ndarray, most: int) -> np.ndarray:
    """Returns at most `most` of the items, evenly spread among them."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


def centred(features: Matrix, seed: int, jobs: int = 1) -> tuple[Space, np.ndarray, np.ndarray]:
    """Returns the collection's own space, and its rows and lengths there."""
    rows = _unit_features(features, seed, jobs)
    space = Space(seed, rows.mean(0, dtype=np.float64).astype(np.float32))
    return space, rows, recentre(rows, space.mean)


def _unit_features(features: Matrix, seed: int, jobs: int) -> np.ndarray:
    photos, width = features.shape
    rows, narrowing = np.empty((photos, min(width, WIDEST)), np.float32), _projection(width, seed)

    def fill(block: slice) -> None:
        unit = unit_rows(features[block])
        rows[block] = unit_rows(unit @ narrowing) if len(narrowing) else unit

    list(map_blocks(fill, photos, BLOCK, jobs))
    return rows


def _projection(width: int, seed: int) -> np.ndarray:
    """Return a random width×WIDEST map, which keeps angles; empty where the features are narrow
    enough.
    """
    shape = (width if width > WIDEST else 0, WIDEST)
    return np.random.default_rng(seed).standard_normal(shape, np.float32)
