"""Projective non-negative matrix factorisation: a reconstruction of Liu and Li 2015.

    minimise ‖M ∘ (Ỹ − X P U)‖² + a·tr(PᵀXᵀ L_v X P) + b·tr(U L_s Uᵀ) + γ‖P‖₂,₁ + λ‖PᵀP − I‖²

over P (d×p) and U (p×m), both ≥ 0. M is a photo's weight times a tag's, so the photos enter only
through three small matrices, and an iteration costs O(d²·p) whatever their number.
"""

from collections import deque
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy import sparse

from retag.methods.baselines.descent import Smooth, descend, dot, row_lengths
from retag.methods.baselines.likeness import photo_graph, unit_rows
from retag.methods.baselines.related import graded
from retag.methods.problem import Matrix, Problem, Solution

ORTHOGONALITY = 10.0
"""λ. At 1 the columns of P overlap visibly, and the scores are no better."""
TAG_MASS = 100.0
"""Each tag's share of ‖M ∘ Ỹ‖², so that rare tags count as much as common ones."""
ROUNDS = 200
STEPS = 10
TOLERANCE = 1e-3
"""Stop when a round gains less than this share of all that was gained after the first."""


@dataclass(frozen=True)
class Moments:
    """All that the objective needs of the photos. R is the diagonal of their squared weights."""

    gram: np.ndarray
    """d×d, XᵀR X."""
    cross: np.ndarray
    """d×m, XᵀR Ỹ."""
    total: float
    """‖M ∘ Ỹ‖²."""
    tag_weights: np.ndarray
    """m, the tags' squared weights."""
    roughness: np.ndarray
    """d×d, XᵀL_v X."""
    tag_laplacian: np.ndarray
    """m×m, L_s."""
    scale: float
    """X is the features' non-negative unit rows times this."""


def ptnmf(
    problem: Problem, factors: int, sparsity: float, smoothness: float, relatedness: float
) -> Solution:
    """Score by X P U. `smoothness`, `relatedness` and `sparsity` are a, b and γ.

    P and U take turns at descent, so the objective never rises, and P's rows reach exactly 0.
    """
    assert problem.features is not None
    if "moments" not in problem.shared:
        problem.shared["moments"] = _moments(problem)
    moments: Moments = problem.shared["moments"]
    projection, tag_factors = _start(moments, factors, problem.seed)

    def objective() -> float:
        related = relatedness * dot(tag_factors, tag_factors @ moments.tag_laplacian)
        rest, _ = _over_projection(moments, smoothness, tag_factors)(projection)
        return moments.total + related + rest + sparsity * float(row_lengths(projection).sum())

    values = [objective()]
    converged = False
    while not converged and len(values) <= ROUNDS:
        tag_factors = _improved(_over_tags(moments, relatedness, projection), tag_factors, 0)
        smooth = _over_projection(moments, smoothness, tag_factors)
        projection = _improved(smooth, projection, sparsity)
        values.append(objective())
        converged = values[-2] - values[-1] <= TOLERANCE * (values[1] - values[-1])
    model = {"projection": projection, "tag_factors": tag_factors * moments.scale}
    return Solution(predict(model, problem.features, problem.given), values, converged, model)


def predict(model: dict[str, np.ndarray], features: Matrix, given: sparse.csr_array) -> np.ndarray:
    """x P U, for photos old or new. Their own tags have no say."""
    latent = _non_negative(features) @ model["projection"].astype(np.float32)
    return latent @ model["tag_factors"].astype(np.float32)


def _non_negative(features: Matrix) -> np.ndarray:
    """Unit rows; an embedding is split into its positive and its negative part."""
    rows = unit_rows(features)
    if np.issubdtype(features.dtype, np.integer):
        return rows
    return np.maximum(np.hstack([rows, -rows]), 0)


def _moments(problem: Problem) -> Moments:
    assert problem.features is not None and problem.similarity is not None
    rows = _non_negative(problem.features)
    belief = graded(problem.given, problem.similarity)
    photo_weights = problem.given.multiply(belief).sum(1).astype(np.float32)
    scale = np.sqrt(rows.shape[1] / max(photo_weights.sum(), 1))
    rows *= np.float32(scale)
    weighted = rows * photo_weights[:, None]
    squares = photo_weights @ belief**2
    tag_weights = TAG_MASS / np.maximum(squares, 1)
    degree = np.maximum(problem.similarity.sum(0), 1e-12) ** -0.5
    return Moments(
        gram=(weighted.T @ rows).astype(float),
        cross=(weighted.T @ belief).astype(float),
        total=float(tag_weights @ squares),
        tag_weights=tag_weights.astype(float),
        roughness=(rows.T @ (rows - photo_graph(problem) @ rows)).astype(float),
        tag_laplacian=np.eye(len(degree)) - degree[:, None] * problem.similarity * degree,
        scale=float(scale),
    )


def _start(moments: Moments, factors: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Group the features that go with the same tags: columns of P that are orthogonal."""
    profiles = moments.cross * np.sqrt(moments.tag_weights)
    profiles = unit_rows(unit_rows(profiles) - unit_rows(profiles.sum(0, keepdims=True)))
    centres = np.random.default_rng(seed).permutation(profiles)[:factors]
    for _ in range(10):
        members = np.eye(len(centres))[np.argmax(profiles @ centres.T, 1)]
        centres = unit_rows(members.T @ profiles)
    projection = members / np.sqrt(np.maximum(members.sum(0), 1))
    return projection, np.zeros((len(centres), moments.cross.shape[1]))


def _improved(smooth: Smooth, point: np.ndarray, sparsity: float) -> np.ndarray:
    return deque(islice(descend(smooth, point, 1.0, sparsity), STEPS + 1), 1)[0][0]


def _over_tags(moments: Moments, relatedness: float, projection: np.ndarray) -> Smooth:
    """The terms that hold U, as a function of U."""
    gram, cross = projection.T @ moments.gram @ projection, projection.T @ moments.cross

    def smooth(factors: np.ndarray) -> tuple[float, np.ndarray]:
        curved = gram @ factors * moments.tag_weights
        curved += relatedness * factors @ moments.tag_laplacian
        linear = cross * moments.tag_weights
        return dot(factors, curved - 2 * linear), 2 * (curved - linear)

    return smooth


def _over_projection(moments: Moments, smoothness: float, tag_factors: np.ndarray) -> Smooth:
    """The differentiable terms that hold P, as a function of P."""
    weighted = tag_factors * moments.tag_weights
    mixing, linear = weighted @ tag_factors.T, moments.cross @ weighted.T

    def smooth(projection: np.ndarray) -> tuple[float, np.ndarray]:
        curved = moments.gram @ projection @ mixing + smoothness * (moments.roughness @ projection)
        skew = projection.T @ projection - np.eye(len(mixing))
        value = dot(projection, curved - 2 * linear) + ORTHOGONALITY * dot(skew, skew)
        return value, 2 * (curved - linear) + 4 * ORTHOGONALITY * projection @ skew

    return smooth
