"""How right a tag's suggestions are, from a random sample of them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betaln

COVERAGE = 0.95
"""More than the nine in ten that is promised: a tag is settled by a good sample, so the samples of
settled tags are a little too good."""
LEAST_ANSWERED = 0.75


class Range(NamedTuple):
    low: float
    high: float


def precision_range(right: int, asked: int, rest: int) -> Range:
    """Return the share that is right among the `rest`, which were not asked, in whole percents.

    The central interval of the beta-binomial prediction, from a uniform prior.
    """
    if not rest:
        return Range(0, 1)
    counts = np.arange(rest + 1)
    ways = -betaln(counts + 1, rest - counts + 1)
    log_chances = ways + betaln(counts + right + 1, rest - counts + asked - right + 1)
    below = np.exp(log_chances - log_chances.max()).cumsum()
    low, high = np.searchsorted(below / below[-1], [(1 - COVERAGE) / 2, (1 + COVERAGE) / 2])
    return Range(math.floor(100 * low / rest) / 100, math.ceil(100 * high / rest) / 100)


def sample_size(answered: np.ndarray) -> int:
    """Return how far into a random order the answers reach, such that few were passed over.

    When new suggestions come to lie among the answered ones, the sample shrinks until they are
    answered too. So it always speaks of the suggestions as they are now.
    """
    dense = answered & (answered.cumsum() >= LEAST_ANSWERED * np.arange(1, len(answered) + 1))
    return int(np.flatnonzero(dense).max(initial=-1)) + 1
