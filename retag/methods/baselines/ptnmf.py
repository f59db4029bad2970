"""Projective non-negative matrix factorisation: a reconstruction of Liu and Li 2015.

    minimise ‖M ∘ (Ỹ − X P U)‖² + a·tr(PᵀXᵀ L_v X P) + b·tr(U L_s Uᵀ) + γ‖P‖₂,₁ + λ‖PᵀP − I‖²

over P (d×p) and U (p×m), both ≥ 0. M is a photo's weight times a tag's, so the photos enter only
through three small matrices, and an iteration costs O(d²·p) whatever their number.
"""

from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from retag.methods.baselines.descent import Smooth, descend, dot, row_lengths
from retag.methods.baselines.moments import Moments, moments_of, non_negative
from retag.methods.problem import Model, Problem, Solution
from retag.system.blocks import one_blas_thread
from retag.system.vectors import unit_rows

ORTHOGONALITY = 10.0
"""λ. At 1 the columns of P overlap visibly, and the scores are no better."""
ROUNDS = 200
STEPS = 10
TOLERANCE = 1e-3
"""Stop when a round gains less than this share of all that was gained after the first."""


def ptnmf(
    problem: Problem, factors: int, sparsity: float, smoothness: float, relatedness: float
) -> Solution:
    """Score by X P U. `smoothness`, `relatedness` and `sparsity` are a, b and γ.

    P and U take turns at descent, so the objective never rises, and P's rows reach exactly 0.
    """
    assert problem.features is not None
    with one_blas_thread():
        if "moments" not in problem.shared:
            problem.shared["moments"] = moments_of(problem)
        moments: Moments = problem.shared["moments"]
        start = _start(moments, factors, problem.seed)
        values: list[float] = []
        for projection, tag_factors, value in _rounds(  # noqa: B007
            moments, *start, sparsity, smoothness, relatedness
        ):
            values.append(value)
            if len(values) > 2 and values[-2] - value <= TOLERANCE * (values[1] - value):
                break
        model = {"projection": projection, "tag_factors": tag_factors * moments.scale}
        scores = predict(model, problem)
    return Solution(scores, values, len(values) <= ROUNDS, model)


def predict(model: Model, problem: Problem) -> np.ndarray:
    """Return the scores x P U, for old or new photos. The photos' own tags are not read."""
    assert problem.features is not None
    latent = non_negative(problem.features) @ model["projection"].astype(np.float32)
    return latent @ model["tag_factors"].astype(np.float32)


def _start(moments: Moments, factors: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Group the features that go with the same tags: columns of P that are orthogonal.

    There are no more groups than features or tags, since those bound the rank of P U.
    """
    profiles = moments.cross * np.sqrt(moments.tag_weights)
    profiles = unit_rows(unit_rows(profiles) - unit_rows(profiles.sum(0, keepdims=True)))
    centres = np.random.default_rng(seed).permutation(profiles)[: min(factors, profiles.shape[1])]
    for _ in range(10):
        members = np.eye(len(centres), dtype=np.float32)[np.argmax(profiles @ centres.T, 1)]
        centres = unit_rows(members.T @ profiles)
    projection = members / np.sqrt(np.maximum(members.sum(0), 1))
    return projection, np.zeros((len(centres), profiles.shape[1]), np.float32)


def _rounds(
    moments: Moments,
    projection: np.ndarray,
    tag_factors: np.ndarray,
    sparsity: float,
    smoothness: float,
    relatedness: float,
) -> Iterator[tuple[np.ndarray, np.ndarray, float]]:
    """Yield P, U and the objective, at the start and after each round that lowers it."""
    smooth, last = _over_projection(moments, smoothness, tag_factors), np.inf
    for _ in range(ROUNDS + 1):
        value = moments.total + smooth(projection)[0]
        value += relatedness * dot(tag_factors, tag_factors @ moments.tag_laplacian)
        value += sparsity * float(row_lengths(projection).sum())
        if value >= last:
            return
        yield projection, tag_factors, (last := value)
        tag_factors = _improved(_over_tags(moments, relatedness, projection), tag_factors, 0)
        smooth = _over_projection(moments, smoothness, tag_factors)
        projection = _improved(smooth, projection, sparsity)


def _improved(smooth: Smooth, point: np.ndarray, sparsity: float) -> np.ndarray:
    return deque(islice(descend(smooth, point, 1.0, sparsity), STEPS + 1), 1)[0][0]


def _over_tags(moments: Moments, relatedness: float, projection: np.ndarray) -> Smooth:
    """Return the terms that hold U, as a function of U."""
    gram, cross = projection.T @ moments.gram @ projection, projection.T @ moments.cross

    def smooth(factors: np.ndarray) -> tuple[float, np.ndarray]:
        curved = gram @ factors * moments.tag_weights
        curved += relatedness * factors @ moments.tag_laplacian
        linear = cross * moments.tag_weights
        return dot(factors, curved - 2 * linear), 2 * (curved - linear)

    return smooth


def _over_projection(moments: Moments, smoothness: float, tag_factors: np.ndarray) -> Smooth:
    """Return the differentiable terms that hold P, as a function of P."""
    weighted = tag_factors * moments.tag_weights
    mixing, linear = weighted @ tag_factors.T, moments.cross @ weighted.T

    def smooth(projection: np.ndarray) -> tuple[float, np.ndarray]:
        curved = moments.gram @ projection @ mixing + smoothness * (moments.roughness @ projection)
        skew = projection.T @ projection - np.eye(len(mixing), dtype=np.float32)
        value = dot(projection, curved - 2 * linear) + ORTHOGONALITY * dot(skew, skew)
        return value, 2 * (curved - linear) + 4 * ORTHOGONALITY * projection @ skew

    return smooth
