"""Ridge regression for many targets and penalties, with leave-one-out scores in closed form."""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.totals import Totals
from retag.system.blocks import map_blocks

BLOCK = 384
"""Pictures that are worked on at once."""
PICTURES_PER_PENALTY = 2700
"""A penalty grows in step with a library that has more pictures than this."""


@dataclass(frozen=True)
class Basis:
    """n rows on a library's r principal axes: rows − centre = (coordinates √energy) axesᵀ."""

    energy: np.ndarray
    """Rising."""
    coordinates: np.ndarray
    """n×r. For the library's own pictures, the columns are orthonormal."""
    jobs: int = 1

    @classmethod
    def of(cls, rows: np.ndarray, totals: Totals, jobs: int = 1) -> "Basis":
        """Takes O(n d min(n, d)) for n×d `rows`."""
        rows = rows - totals("centre", lambda: rows.mean(0, dtype=float))
        axes = totals("axes", lambda: _scaled_axes(rows, jobs))
        return cls(1 / np.square(axes).sum(0), product(rows, axes, jobs), jobs)

    def regress(
        self, targets: np.ndarray, penalties: tuple[float, ...], totals: Totals
    ) -> list[np.ndarray]:
        """Returns, for each penalty, the n×m scores of a fit to `targets` with a free intercept.

        Each picture's score is that of the fit which did not see it, less the targets' mean.
        """
        pictures = totals("pictures", lambda: np.array(len(targets)))
        targets = targets - totals("mean", lambda: targets.mean(0))
        loadings = totals("loadings", lambda: product(self.coordinates.T, targets, self.jobs))
        found = []
        for penalty in penalties:
            kept = self.energy / (self.energy + penalty * max(pictures / PICTURES_PER_PENALTY, 1))
            scores = product(self.coordinates, loadings * kept[:, None], self.jobs)
            if totals.is_learning:
                leverage = np.einsum("ij,ij,j->i", self.coordinates, self.coordinates, kept)
                leverage = np.minimum(leverage + 1 / pictures, 1 - 1e-4)[:, None]
                scores = (scores - leverage * targets) / (1 - leverage)
            found.append(scores)
        return found


def product(left: np.ndarray, right: np.ndarray, jobs: int) -> np.ndarray:
    """Returns `left @ right`, rounded alike for any number of jobs."""
    out = np.empty((len(left), right.shape[1]), np.result_type(left, right))
    list(map_blocks(lambda rows: np.matmul(left[rows], right, out[rows]), len(left), BLOCK, jobs))
    return out


def _scaled_axes(rows: np.ndarray, jobs: int) -> np.ndarray:
    """Returns the d×r principal axes of centred `rows`, each divided by the root of its energy."""
    is_wide = len(rows) < rows.shape[1]
    tall = rows.T if is_wide else rows
    energy, vectors = np.linalg.eigh(product(tall.T, tall, jobs))
    real = energy > max(1e-5 * energy[-1], 1e-8)
    energy, vectors = energy[real], vectors[:, real]
    return product(tall, vectors / energy, jobs) if is_wide else vectors / np.sqrt(energy)
