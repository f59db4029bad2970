"""Which pictures to ask about: those whose answers should correct the most decisions.

An answer moves the log odds of every picture that is like it. A decision is corrected when that
carries it across the cut, so what counts is the variance that the answers explain near the cut.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from retag.methods.teaching.correction import Posterior, information

SAMPLE = 400
"""So many pictures stand for all, and only they can be asked about."""
FIRST_MOVE = 1.3
"""About how far the first dozen answers move a tag's log odds."""


class Questions(NamedTuple):
    pictures: np.ndarray
    worth: float
    """The expected number of decisions that their answers correct."""


def choose(
    posterior: Posterior,
    log_odds: np.ndarray,
    rows: np.ndarray,
    undecided: np.ndarray,
    cut: float,
    count: int,
) -> Questions:
    """Return `count` of the `undecided` pictures, each the most telling after those before it.

    `log_odds` is the belief before any answer, and a tag is added above `cut`. O(n d).
    """
    taught = posterior.correction.apply(log_odds, rows)[undecided]
    stakes = corrections(taught - cut, FIRST_MOVE) + 1e-12
    sample, stands_for = _sample(stakes, SAMPLE)
    pictures, taught = undecided[sample], taught[sample]
    covariance = posterior.covariance(log_odds[pictures], rows[pictures]).astype(float)
    before = covariance.diagonal().copy()
    noise = 1 / (information(taught / np.sqrt(1 + np.pi * before / 8)) + 1e-12)
    weights = stands_for * stakes[sample]
    chosen: list[int] = []
    for _ in range(min(count, len(sample))):
        spread = covariance.diagonal() + noise
        explained = weights @ covariance**2 / spread
        explained[chosen] = -1
        chosen.append(best := int(explained.argmax()))
        covariance -= np.outer(covariance[best], covariance[best] / spread[best])
    move = np.sqrt((before - covariance.diagonal()).clip(1e-12))
    return Questions(pictures[chosen], float(stands_for @ corrections(taught - cut, move)))


def corrections(margin: np.ndarray, move: float | np.ndarray) -> np.ndarray:
    """Return how much likelier a decision is to be right, once log odds that are `margin` from the
    cut have made a normal move.

    The chance of being right is taken as linear in the log odds.
    """
    distance = np.abs(margin) / move
    beyond = np.exp(-(distance**2) / 2) / np.sqrt(2 * np.pi) - distance * ndtr(-distance)
    return move * beyond.clip(0) / 2


def _sample(stakes: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return indices drawn by priority sampling, and how many each stands for."""
    if len(stakes) <= size:
        return np.arange(len(stakes)), np.ones(len(stakes))
    priority = stakes / (1 - np.random.default_rng(0).random(len(stakes)))
    order = np.argpartition(-priority, size)
    sample = np.sort(order[:size])
    return sample, np.maximum(priority[order[size]] / stakes[sample], 1)
