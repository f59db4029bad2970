"""Whether a tag's scores fall into two groups. That tells where the tag ends, however seldom the
owner gives it.
"""

from functools import partial

import numpy as np
from scipy.special import expit

from retag.methods.learning.network import Measurements
from retag.methods.learning.totals import Totals

WIDTH, STEPS = 0.25, 12
CENTRES = np.arange(-8, 16 + WIDTH, WIDTH, dtype=np.float32)[:, None]
"""Of a histogram's bins, in standard deviations."""


def two_groups(scores: np.ndarray, shares: np.ndarray, totals: Totals) -> Measurements:
    """Takes n×m standardised `scores`, and the share of the pictures believed to show each tag."""
    slope, offset, separation, share = totals("mixture", partial(_fit, scores, shares))
    separation = np.log1p(separation.clip(0))
    yield "upper_group", (scores * slope + offset).clip(-8, 8)
    yield "separation", separation
    yield "share_in_upper_group", np.log(share + 0.002)
    yield "library_separation", separation @ shares / (shares.sum() + 1e-6)


def _fit(scores: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Fits two Gaussians of one variance to each column, by EM from a cut at its share."""
    bins = ((scores - CENTRES[0]) / WIDTH + 0.5).clip(0, len(CENTRES) - 1).astype(np.int32)
    bins = bins * len(shares) + np.arange(len(shares), dtype=np.int32)
    counts = np.bincount(bins.ravel(), minlength=len(CENTRES) * len(shares))
    density = counts.reshape(len(CENTRES), -1) / len(scores)
    upper = ((density.cumsum(0) - 1 + shares.clip(1e-4)) / (density + 1e-9)).clip(0, 1)
    for _ in range(STEPS):
        weights = np.array([density * (1 - upper), density * upper]) + 1e-9
        sizes = weights.sum(1)
        means = (weights * CENTRES).sum(1) / sizes
        variance = (weights * (CENTRES - means[:, None]) ** 2).sum((0, 1)) + 0.02
        slope = (means[1] - means[0]) / variance
        offset = np.log(sizes[1] / sizes[0]) - slope * means.mean(0)
        upper = expit(slope * CENTRES + offset)
    return np.array([slope, offset, slope * np.sqrt(variance), sizes[1]])
