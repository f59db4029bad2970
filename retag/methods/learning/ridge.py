"""Ridge regression for many targets and penalties, with leave-one-out scores in closed form."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.system.blocks import map_blocks

BLOCK = 2048
"""Pictures that are worked on at once."""


@dataclass(frozen=True)
class Basis:
    """n centred rows on their r principal axes: rows − centre = (coordinates √energy) axesᵀ."""

    centre: np.ndarray
    axes: np.ndarray
    """d×r, in order of rising energy."""
    energy: np.ndarray
    coordinates: np.ndarray
    """n×r, with orthonormal columns."""


def principal_basis(rows: np.ndarray, jobs: int) -> Basis:
    """Returns the principal axes of n×d `rows`. Takes O(n d min(n, d))."""
    centre = rows.mean(0, dtype=np.float64).astype(np.float32)
    rows = rows - centre
    is_wide = len(rows) < rows.shape[1]
    tall = rows.T if is_wide else rows
    gram = np.zeros((tall.shape[1],) * 2)
    for part in map_blocks(lambda block: tall[block].T @ tall[block], len(tall), BLOCK, jobs):
        gram += part
    energy, short_side = (part.astype(np.float32) for part in np.linalg.eigh(gram))
    real = energy > max(1e-6 * energy[-1], 1e-10)
    energy, short_side = energy[real], short_side[:, real]
    long_side = product(tall, short_side / np.sqrt(energy), jobs)
    axes, coordinates = (long_side, short_side) if is_wide else (short_side, long_side)
    return Basis(centre, axes, energy, coordinates)


def product(left: np.ndarray, right: np.ndarray, jobs: int) -> np.ndarray:
    """Returns `left @ right`, rounded alike for any number of jobs."""
    return np.vstack(list(map_blocks(lambda block: left[block] @ right, len(left), BLOCK, jobs)))


@dataclass(frozen=True)
class Probe:
    """A linear score for each of m tags."""

    weights: np.ndarray
    """d×m."""
    bias: np.ndarray

    def scores(self, rows: np.ndarray) -> np.ndarray:
        """Returns the n×m scores of pictures that the probe was not fitted on."""
        return rows @ self.weights + self.bias


class Ridge:
    """Regression with one penalty and a free intercept."""

    def __init__(self, basis: Basis, penalty: float, jobs: int = 1) -> None:
        self.basis, self.jobs = basis, jobs
        self.kept = basis.energy / (basis.energy + np.float32(penalty))
        pictures = len(basis.coordinates)
        leverage = np.einsum("ij,ij,j->i", basis.coordinates, basis.coordinates, self.kept)
        self.leverage = np.minimum(leverage + 1 / pictures, 1 - 1e-4)

    def fit(self, targets: np.ndarray | sparse.csr_array) -> tuple[Probe, np.ndarray]:
        """Fits n×m targets in O(n r m).

        Returns the probe, and each picture's n×m scores by the fit that did not see it. Both are
        measured from the targets' mean.
        """
        basis, leverage = self.basis, self.leverage[:, None]
        loadings = (targets.T @ basis.coordinates).T * self.kept[:, None]
        dense = targets.toarray() if isinstance(targets, sparse.csr_array) else targets
        held_out = product(basis.coordinates, loadings, self.jobs)
        held_out -= leverage * (dense - dense.mean(0))
        held_out /= 1 - leverage
        weights = basis.axes @ (loadings / np.sqrt(basis.energy)[:, None])
        return Probe(weights, -basis.centre @ weights), held_out

    def influence(self, rows: np.ndarray, groups: sparse.csr_array) -> np.ndarray:
        """Returns what each row's held-out score owes to targets of 1 on the rest of its group.

        `groups` is groups × rows, with one 1 in each column.
        """
        own, leverage = self.basis.coordinates[rows], self.leverage[rows]
        others = groups.T @ (groups @ own) - own
        return np.einsum("ij,ij,j->i", own, others, self.kept) / (1 - leverage)
