"""A tag's log odds, corrected by answers: Bayesian logistic regression on top of a first belief.

    z = slope · log odds + offset + row · weights,    P(answer is yes) = ε + (1 − 2ε) σ(z)

The prior is Gaussian, and centred on no correction. ε is the share of answers that are slips, so no
one answer can outweigh a firm belief. The posterior is Laplace's approximation.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

OFFSET_SPREAD, SLOPE_SPREAD, WEIGHT_SPREAD = 1.25, 0.15, 3.5
"""The prior's standard deviations."""
SLIPS = 0.04
_MOST_STEPS, _TOLERANCE = 50, 1e-5


class Correction(NamedTuple):
    slope: float
    offset: float
    weights: np.ndarray
    """One float32 for each of the d features."""

    def apply(self, log_odds: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return self.slope * log_odds + self.offset + rows @ self.weights


@dataclass(frozen=True)
class Posterior:
    correction: Correction
    """The most probable one."""
    evidence: np.ndarray
    """E, of at most d + 2 rows: in units of the prior, the covariance is I − EᵀE."""

    def covariance(self, log_odds: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return the covariance of the corrected log odds of these pictures."""
        design = _design(log_odds, rows)
        explained = design @ self.evidence.T
        return design @ design.T - explained @ explained.T


def learn(
    log_odds: np.ndarray, rows: np.ndarray, asked: np.ndarray, present: np.ndarray
) -> Posterior:
    """Return what is known of the correction, given whether each `asked` picture shows the tag.

    `log_odds` (n) is the belief before any answer, and `rows` (n × d) are centred and of length 1.
    For k answers it takes O(k d min(k, d)), whatever n.
    """
    order = np.argsort(asked, kind="stable")
    asked, signs = np.asarray(asked, np.intp)[order], np.where(present, 1.0, -1.0)[order]
    start = log_odds[asked].astype(float)
    design = _design(start, rows[asked].astype(float))
    # Only the span of the answers' rows is moved, so the search is made in a basis of it.
    basis, reduced = np.linalg.qr(design.T)
    mode, curvature = _most_probable(reduced.T, start, signs)
    offset, slope, *weights = (basis @ mode).tolist()
    correction = Correction(
        1 + SLOPE_SPREAD * slope,
        OFFSET_SPREAD * offset,
        WEIGHT_SPREAD * np.array(weights, np.float32),
    )
    precisions, directions = np.linalg.eigh(curvature)
    evidence = (basis @ directions * np.sqrt((1 - 1 / precisions).clip(0))).T
    return Posterior(correction, evidence.astype(np.float32))


def information(log_odds: np.ndarray) -> np.ndarray:
    """Return Fisher's information about a picture's log odds, in one answer on it."""
    chance = expit(log_odds)
    yes = SLIPS + (1 - 2 * SLIPS) * chance
    return ((1 - 2 * SLIPS) * chance * (1 - chance)) ** 2 / (yes * (1 - yes))


def _design(log_odds: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return the design matrix, scaled so that every parameter's prior is the standard normal."""
    level = np.column_stack([np.full(len(rows), OFFSET_SPREAD), SLOPE_SPREAD * log_odds])
    return np.hstack([level.astype(rows.dtype), WEIGHT_SPREAD * rows])


def _most_probable(
    design: np.ndarray, start: np.ndarray, signs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the posterior's mode and its curvature there.

    Slips make the posterior many-peaked. The search begins at the peak where every answer is
    meant, so that answers which agree with each other can overturn a firm, wrong belief.
    """
    mode, curvature = np.zeros(design.shape[1]), np.eye(design.shape[1])

    def cost(at: np.ndarray, slips: float) -> float:
        likelihood = slips + (1 - 2 * slips) * expit(signs * (start + design @ at))
        return at @ at / 2 - np.log(likelihood + 1e-300).sum()

    for slips in (0, SLIPS) if len(signs) else ():
        for _ in range(_MOST_STEPS):
            agrees = expit(signs * (start + design @ mode))
            meant = (1 - 2 * slips) * agrees / (slips + (1 - 2 * slips) * agrees) if slips else 1
            slope = design.T @ (signs * meant * (1 - agrees)) - mode
            curvature = np.eye(len(mode)) + (design.T * (meant * agrees * (1 - agrees))) @ design
            step, before = cho_solve(cho_factor(curvature), slope), cost(mode, slips)
            while cost(mode + step, slips) > before and np.abs(step).max() > _TOLERANCE:
                step /= 2
            mode = mode + step
            if before - cost(mode, slips) < _TOLERANCE:
                break
    return mode, curvature
