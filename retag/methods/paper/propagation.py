"""Collaborative tag propagation: the minimum of the paper's objective (7).

(7) is yᵀAy − 2bᵀy + c with b = βV∘Ŷ. Both Laplacians are I less a non-negative matrix, so A is a
diagonal less a non-negative `pull`. It is never formed. Arrays here are m×n: a row for each tag.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np

from retag.methods.paper.tagsim import normalised
from retag.methods.problem import Problem, Solution
from retag.system.blocks import blocks, one_blas_thread

TOLERANCE = 1e-6
"""A solver stops when its next correction to any score is smaller. Scores are about 1 at most."""
MAX_ITERATIONS = 1000
TAGS_AT_ONCE = 32


@dataclass(frozen=True)
class System:
    """The linear system Ay = b whose solution minimises the objective (7)."""

    diagonal: np.ndarray
    pull: Callable[[np.ndarray], np.ndarray]
    target: np.ndarray
    """b. Since Ŷ is 0 or 1, its sum is c."""


Step = tuple[np.ndarray, float, float]
"""The scores so far, their objective, and the largest correction."""


def conjugate_gradients(system: System) -> Iterator[Step]:
    """Solve Ay = b, preconditioned by the diagonal. A⁻¹ ≥ 0, so Y ≥ 0 needs no enforcing."""
    scores, residual = np.zeros_like(system.target), system.target.copy()
    objective = float(system.target.sum(dtype=float))
    correction = residual / system.diagonal
    direction, product = correction.copy(), _dot(residual, correction)
    while True:
        yield scores, objective, max(correction.max(), -correction.min())
        image = system.pull(direction)
        image -= np.multiply(system.diagonal, direction, out=correction)  # −A·direction
        step = -product / _dot(direction, image)
        scores += np.multiply(direction, step, out=correction)
        residual += np.multiply(image, step, out=image)
        objective -= step * product
        np.divide(residual, system.diagonal, out=correction)
        previous, product = product, _dot(residual, correction)
        direction *= product / previous
        direction += correction


def multiplicative(system: System) -> Iterator[Step]:
    """Yield the steps of Sha, Lin, Saul and Lee's update, which the paper's (11) misprints.

    It never raises (7).
    """
    diagonal, target = system.diagonal, system.target
    scores, change = np.ones_like(target), np.inf
    while True:
        pulled = system.pull(scores)
        yield scores, _dot(scores, diagonal * scores - pulled - 2 * target) + target.sum(), change
        updated = (target + np.sqrt(target**2 + 4 * diagonal * scores * pulled)) / (2 * diagonal)
        scores, change = updated, np.abs(updated - scores).max()


# The last steps of the multiplicative update change the objective by less than float32 can tell.
SOLVERS = {"cg": (conjugate_gradients, np.float32), "multiplicative": (multiplicative, np.float64)}


def propagate(problem: Problem, beta: float, solver: str, alpha: float = 0.0) -> Solution:
    """Solve TCRT. With one graph it is NCRT, with α = 0 SRT, and with no graphs tags-only.

    An iteration costs n·m·(k + m), and the solver holds about eight n×m arrays.
    """
    iterate, dtype = SOLVERS[solver]
    given = problem.given.T.astype(dtype).toarray(order="C")
    graphs, related = problem.graphs, None
    trust = beta * (graphs.coverage.astype(dtype) if graphs else np.ones((1, 1), dtype))
    if alpha and problem.similarity is not None:
        related = (alpha * normalised(problem.similarity)).astype(dtype)

    def pull(scores: np.ndarray) -> np.ndarray:
        pulled = np.zeros_like(scores)

        def fill(tags: slice) -> None:
            if related is not None:
                np.matmul(related[tags], scores, out=pulled[tags])
            if graphs:
                graphs.add_pull(scores, pulled, tags)

        list(pool.map(fill, blocks(len(scores), TAGS_AT_ONCE)))
        return pulled

    objective = []
    with one_blas_thread(), ThreadPoolExecutor(problem.jobs) as pool:
        steps = iterate(System(1 + alpha + trust, pull, np.multiply(given, trust, out=given)))
        for scores, value, correction in islice(steps, MAX_ITERATIONS + 1):  # noqa: B007
            objective.append(float(value))
            if correction < TOLERANCE:
                break
    return Solution(np.maximum(scores, 0, dtype=np.float32).T, objective, correction < TOLERANCE)


def _dot(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.vecdot(first, second).sum(dtype=float))
