"""Which pictures to ask about: those whose answers should remove the most errors.

An answer corrects the decision on its own picture, if that was wrong. It also moves the log odds of
every picture that is like it, and corrects those that this carries across the cut.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, ndtr

from retag.methods.teaching.correction import Posterior, information

SAMPLE = 200
"""So many pictures stand for all, and only they can be asked about."""
USUAL_MOVE = 1.0
"""About how far a dozen answers move a tag's log odds."""
CARRY = 0.5
"""Of the corrections that the posterior expects on other pictures, this share comes true."""


class Questions(NamedTuple):
    pictures: np.ndarray
    gains: np.ndarray
    """The errors that each answer should remove, after those before it."""

    @property
    def worth(self) -> float:
        return float(self.gains.sum())


def choose(
    posterior: Posterior,
    untaught: np.ndarray,
    rows: np.ndarray,
    undecided: np.ndarray,
    log_odds: np.ndarray,
    cuts: np.ndarray,
    count: int,
) -> Questions:
    """Return `count` of the `undecided` pictures, each the most telling after those before it.

    `untaught` (n) is the belief before any answer. For each undecided picture, `log_odds` is the
    present one, and the tag goes on it above its entry of `cuts`. O(n + SAMPLE² d).
    """
    margins = log_odds - cuts
    errors = error_chances(log_odds, cuts)
    sample, stands_for = _sample(errors + corrections(margins, USUAL_MOVE) + 1e-12, SAMPLE)
    pictures, margins, errors = undecided[sample], margins[sample], errors[sample]
    covariance = posterior.covariance(untaught[pictures], rows[pictures])
    before = covariance.diagonal().copy()
    noise = 1 / (information(log_odds[sample] / np.sqrt(1 + np.pi * before / 8)) + 1e-12)
    # What a picture's explained variance is worth: the slope of `corrections` at a usual move.
    weights = CARRY * stands_for * _density(margins / USUAL_MOVE) / (4 * USUAL_MOVE)
    weights, noise = weights.astype(covariance.dtype), noise.astype(covariance.dtype)
    chosen: list[int] = []
    carried = []
    for _ in range(min(count, len(sample))):
        spread, squares = covariance.diagonal() + noise, covariance**2
        gains = errors + (weights @ squares - weights * squares.diagonal()) / spread
        gains[chosen] = -1
        chosen.append(best := int(gains.argmax()))
        carried.append(gains[best] - errors[best])
        weights[best], stands_for[best] = 0, stands_for[best] - 1
        covariance -= np.outer(covariance[best], covariance[best] / spread[best])
    move = np.sqrt((before - covariance.diagonal()).clip(1e-12))
    shares = np.array(carried) / (sum(carried) + 1e-12)
    elsewhere = CARRY * stands_for @ corrections(margins, move)
    return Questions(pictures[chosen], errors[chosen] + shares * elsewhere)


def error_chances(log_odds: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """Return how likely each decision is to be wrong, where a tag is given above its cut."""
    return expit(np.where(log_odds > cuts, -log_odds, log_odds))


def corrections(margin: np.ndarray, move: float | np.ndarray) -> np.ndarray:
    """Return how much likelier a decision is to be right after a normal move of its log odds.

    Those are `margin` from the cut. The chance of being right is taken as linear in them.
    """
    distance = np.abs(margin) / move
    return move * (_density(distance) - distance * ndtr(-distance)).clip(0) / 2


def _density(deviations: np.ndarray) -> np.ndarray:
    return np.exp(-(deviations**2) / 2) / np.sqrt(2 * np.pi)


def _sample(stakes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return indices drawn by priority sampling, and how many each stands for."""
    if len(stakes) <= size:
        return np.arange(len(stakes)), np.ones(len(stakes))
    priority = stakes / (1 - np.random.default_rng(0).random(len(stakes)))
    order = np.argpartition(-priority, size)
    sample = np.sort(order[:size])
    return sample, np.maximum(priority[order[size]] / stakes[sample], 1)
