"""Proximal gradient descent that never goes uphill, for TRVSC and PTNMF."""

from collections.abc import Callable, Iterator

import numpy as np

Smooth = Callable[[np.ndarray], tuple[float, np.ndarray]]
"""The value and the gradient of the differentiable part of an objective."""


def dot(a: np.ndarray, b: np.ndarray) -> float:
    """Return Σ a∘b.

    The rows are added up in double precision, as line searches compare close values.
    """
    return float(np.einsum("ij,ij->i", a, b).sum(dtype=np.float64))


def row_lengths(matrix: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("ij,ij->i", matrix, matrix))


def shrink(matrix: np.ndarray, amount: float) -> np.ndarray:
    """Return the proximal step of `amount`·‖·‖₂,₁ over matrices ≥ 0: short rows become 0."""
    matrix = np.maximum(matrix, 0)
    if amount:
        matrix *= 1 - amount / np.maximum(row_lengths(matrix), amount)[:, None]
    return matrix


def descend(
    smooth: Smooth, point: np.ndarray, step: float, sparsity: float = 0.0
) -> Iterator[tuple[np.ndarray, float]]:
    """Minimise smooth(X) + sparsity·‖X‖₂,₁ over X ≥ 0; yield X and the value, from the start on.

    Steps have Barzilai and Borwein's length, halved until the value falls. The iterator ends
    where none does.
    """

    def total(value: float, at: np.ndarray) -> float:
        return value + sparsity * float(row_lengths(at).sum()) if sparsity else value

    value, gradient = smooth(point)
    value = total(value, point)
    while True:
        yield point, value
        for _ in range(20):
            trial = shrink(point - step * gradient, step * sparsity)
            trial_value, trial_gradient = smooth(trial)
            if (trial_value := total(trial_value, trial)) < value:
                break
            step /= 2
        else:
            return
        moved, turned = trial - point, trial_gradient - gradient
        curvature = dot(moved, turned)
        step = curvature / dot(turned, turned) if curvature > 0 else 2 * step
        point, value, gradient = trial, trial_value, trial_gradient
