"""What PTNMF's objective needs of the photos, in matrices whose size is not the collection's."""

from dataclasses import dataclass

import numpy as np

from retag.methods.baselines.related import graded
from retag.methods.baselines.similarity import photo_graph
from retag.methods.paper.tagsim import normalised
from retag.methods.problem import Problem
from retag.system.blocks import Matrix
from retag.system.vectors import unit_rows

TAG_MASS = 100.0
"""Each tag's share of ‖M ∘ Ỹ‖², so that rare tags count as much as common ones."""


@dataclass(frozen=True)
class Moments:
    """Weighted sums over the photos, from which PTNMF's objective is computed.

    M² is a photo's weight times a tag's, and R is the diagonal of the photos' weights.
    """

    gram: np.ndarray
    """d×d, XᵀR X."""
    cross: np.ndarray
    """d×m, XᵀR Ỹ."""
    total: float
    """‖M ∘ Ỹ‖²."""
    tag_weights: np.ndarray
    """m, the tags' weights."""
    roughness: np.ndarray
    """d×d, XᵀL_v X."""
    tag_laplacian: np.ndarray
    """m×m, L_s."""
    scale: float
    """X is the features' non-negative unit rows times this."""


def non_negative(features: Matrix) -> np.ndarray:
    """Return unit rows. An embedding is split into its positive and its negative part."""
    rows = unit_rows(features[:])
    if np.issubdtype(features.dtype, np.integer):
        return rows
    return np.maximum(np.hstack([rows, -rows]), 0)


def moments_of(problem: Problem) -> Moments:
    assert problem.features is not None and problem.similarity is not None
    rows = non_negative(problem.features)
    belief = graded(problem.given, problem.similarity).astype(np.float32)
    photo_weights = problem.given.multiply(belief).sum(1).astype(np.float32)
    scale = np.sqrt(rows.shape[1] / max(photo_weights.sum(), 1))
    rows *= np.float32(scale)
    weighted = rows * photo_weights[:, None]
    squares = photo_weights @ belief**2
    tag_weights = TAG_MASS / np.maximum(squares, 1)
    return Moments(
        gram=weighted.T @ rows,
        cross=weighted.T @ belief,
        total=float(tag_weights @ squares),
        tag_weights=tag_weights,
        roughness=rows.T @ (rows - photo_graph(problem) @ rows),
        tag_laplacian=(np.eye(len(squares)) - normalised(problem.similarity)).astype(np.float32),
        scale=float(scale),
    )
