"""Tag refinement by visual and semantic consistency: a reconstruction of Liu et al. 2010."""

import numpy as np

from retag.methods.baselines.descent import descend, dot
from retag.methods.baselines.related import closeness
from retag.methods.baselines.similarity import photo_graph
from retag.methods.problem import Problem, Solution
from retag.system.blocks import one_blas_thread

ITERATIONS = 200
TOLERANCE = 1e-3
"""Stop when three steps gain less than this share of all that was gained."""


def trvsc(problem: Problem, fidelity: float) -> Solution:
    """Minimise ‖W − Y S Yᵀ‖² / n + fidelity·‖Y − Ŷ‖² over Y ≥ 0, starting from Ŷ.

    W is the sparse graph of likeness in looks, scaled to the sum of Ŷ S Ŷᵀ, and S is the tags'
    closeness, with a unit diagonal. Neither n×n matrix is formed, as the square expands to
    ‖W‖² − 2⟨W Y, Y S⟩ + tr((YᵀY S)²). The constant ‖W‖² is left out of the objective that is
    reported. A step costs O(n·m²).
    """
    assert problem.similarity is not None
    given = problem.given.toarray()
    photos, tags = given.shape
    related = (closeness(problem.similarity) + np.eye(tags)).astype(np.float32)
    graph = photo_graph(problem)
    uses = given.sum(0)
    graph *= np.float32(uses @ related @ uses / max(graph.sum(), 1) / photos)
    connected = (np.diff(graph.indptr) > 0)[:, None]

    def objective(scores: np.ndarray) -> tuple[float, np.ndarray]:
        meaning = scores @ related
        overlap = scores.T @ meaning / photos
        pull, change = graph @ meaning, scores - given
        value = photos * dot(overlap, overlap.T) - 2 * dot(pull, scores)
        gradient = 4 * (meaning @ overlap - pull) + 2 * fidelity * change
        return value + fidelity * dot(change, change), gradient * connected

    values: list[float] = []
    with one_blas_thread():
        for scores, value in descend(objective, given, step=1 / (2 * fidelity + 8)):
            values.append(value)
            if len(values) > 3 and values[-4] - value < TOLERANCE * (values[0] - value):
                break
            if len(values) > ITERATIONS:
                return Solution(scores, values, converged=False)
    return Solution(scores, values)
