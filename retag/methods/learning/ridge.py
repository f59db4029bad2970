"""Ridge regression for many targets and penalties, with leave-one-out scores in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.system.blocks import map_blocks

BLOCK = 2048
"""Photos that are worked on at once."""
PENALTIES = np.geomspace(0.1, 100, 13)
"""The candidates, in units of the mean energy of an axis."""


@dataclass(frozen=True)
class Basis:
    """The n centred rows on their r principal axes: rows − centre = (coordinates √energy) axesᵀ."""

    centre: np.ndarray
    axes: np.ndarray
    energy: np.ndarray
    coordinates: np.ndarray
    """n×r, with orthonormal columns."""

    def along(self, directions: np.ndarray) -> np.ndarray:
        """t×n: the products of t×d directions with the centred rows."""
        return (directions @ self.axes * np.sqrt(self.energy)) @ self.coordinates.T


def principal_basis(rows: np.ndarray, jobs: int) -> Basis:
    """Decompose n×d `rows`, whose memory then holds the coordinates. Takes O(n d² + d³)."""
    centre = rows.mean(0, dtype=np.float64).astype(np.float32)
    rows -= centre
    gram = np.zeros((rows.shape[1],) * 2)
    for part in map_blocks(lambda block: rows[block].T @ rows[block], len(rows), BLOCK, jobs):
        gram += part
    energy, axes = (part.astype(np.float32) for part in np.linalg.eigh(gram))
    real = energy > max(1e-6 * energy[-1], 1e-10)
    energy, axes = energy[real], axes[:, real]
    whiten = axes / np.sqrt(energy)

    def rotate(block: slice) -> None:
        rows[block, : len(energy)] = rows[block] @ whiten

    list(map_blocks(rotate, len(rows), BLOCK, jobs))
    return Basis(centre, axes, energy, rows[:, : len(energy)])


def best_penalty(basis: Basis, given: sparse.csr_array) -> float:
    """The penalty that best recovers each of the n×m tags when it is hidden.

    Generalised cross-validation gives that error from the spectrum alone. Each tag's error counts
    as a share of its variance, so that the commonest do not decide alone.
    """
    photos, uses = given.shape[0], given.sum(0)
    varied = (uses > 1) & (uses < photos)
    if not varied.any() or not len(basis.energy):
        return 1.0
    loadings = given[:, varied].T @ basis.coordinates
    explained = (loadings**2 / (uses * (1 - uses / photos))[varied, None]).mean(0)
    penalties = PENALTIES * basis.energy.sum() / len(basis.centre)
    kept = basis.energy / (basis.energy + penalties[:, None])
    error = (1 - (kept * (2 - kept)) @ explained) / (photos - 1 - kept.sum(1)) ** 2
    return float(penalties[error.argmin()])


@dataclass(frozen=True)
class Fit:
    """Linear scores for t tags."""

    held_out: np.ndarray
    """t×n: each photo's score by the fit that did not see it."""
    weights: np.ndarray
    """t×d: a new photo's score is weights · (row − centre)."""

    def __mul__(self, factor: float | np.ndarray) -> "Fit":
        column = np.asarray(factor, np.float32).reshape(-1, 1)
        return Fit(self.held_out * column, self.weights * column)


class Ridge:
    """Regression with one penalty and a free intercept."""

    def __init__(self, basis: Basis, penalty: float) -> None:
        self.basis = basis
        self.kept = basis.energy / (basis.energy + np.float32(penalty))
        photos = len(basis.coordinates)
        leverage = np.einsum("ij,ij,j->i", basis.coordinates, basis.coordinates, self.kept)
        self.leverage = np.minimum(leverage + 1 / photos, 1 - 1e-4)

    def fit(self, targets: np.ndarray) -> Fit:
        """Fit t×n targets in O(t n r). Scores are measured from the targets' mean."""
        basis, centred = self.basis, targets - targets.mean(1, keepdims=True)
        loadings = (centred @ basis.coordinates) * self.kept
        fitted = loadings @ basis.coordinates.T
        held_out = (fitted - self.leverage * centred) / (1 - self.leverage)
        return Fit(held_out, (loadings / np.sqrt(basis.energy)) @ basis.axes.T)

    def influence(self, rows: np.ndarray, groups: sparse.csr_array) -> np.ndarray:
        """What each row's held-out score owes to targets of 1 on the other rows of its group.

        `groups` is groups×rows, with one 1 in each column.
        """
        own, leverage = self.basis.coordinates[rows], self.leverage[rows]
        others = groups.T @ (groups @ own) - own
        return np.einsum("ij,ij,j->i", own, others, self.kept) / (1 - leverage)
