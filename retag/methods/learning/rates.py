"""How often the owner gave a tag to the pictures that show it about as clearly as this one."""

import numpy as np

from retag.methods.learning.network import Measurements, probabilities
from retag.methods.learning.totals import Totals

LOWEST, HIGHEST, STEPS = -8.0, 7.0, 30
"""Pictures are counted in so many steps of visual log odds."""
_SMOOTHING = np.exp(-np.square(np.subtract.outer(*[np.arange(STEPS)] * 2) / 1.3) / 2)


def rates_of_giving(given: np.ndarray, visual: np.ndarray, totals: Totals) -> Measurements:
    """Takes the n×m given tags and visual log odds. Pictures with no keywords do not count.

    An owner who misses every true tag alike has a rate that levels off, and the share of that
    level is the chance that the tag is true (Elkan and Noto, 2008). The rate of a tag that is
    hard to see goes on rising.
    """
    tags, tagged = given.shape[1], given.max(1, keepdims=True)
    position = ((visual - LOWEST) * np.float32(STEPS / (HIGHEST - LOWEST))).clip(0, STEPS - 1e-3)
    steps = position.astype(np.int32) + STEPS * np.arange(tags, dtype=np.int32)

    def count(cells: np.ndarray) -> np.ndarray:
        return np.bincount(cells.ravel(), minlength=tags * STEPS).reshape(tags, STEPS) @ _SMOOTHING

    counts = totals(
        "counts", lambda: np.array([count(steps[tagged[:, 0] > 0]), count(steps[given > 0])])
    )
    offered, taken = counts
    # Where a tag has few such pictures, its rate tends to that of all tags.
    usual = (taken.sum(0) + probabilities(np.linspace(LOWEST, HIGHEST, STEPS)) / 2) / (
        offered.sum(0) + 1
    )
    itself = np.float32(totals.is_learning)
    rate = ((taken + 2 * usual).take(steps) - itself * given).clip(1e-6)
    rate /= ((offered + 2).take(steps) - itself * tagged).clip(1)
    yield "rate", rate
    yield "log_rate", np.log(rate + 0.002)

    uses, first, second = totals(
        "moments", lambda: np.array([(given * rate**k).sum(0) for k in range(3)])
    )
    level = (second.sum() + 0.25) / (first.sum() + 0.5)
    mean = (first.sum() + 0.4) / (uses.sum() + 1)
    tag_level = (second + level) / (first + 1)
    yield "library_level", level
    yield "library_flatness", mean / level
    yield "level", tag_level
    yield "flatness", (first + 3 * mean) / (uses + 3) / tag_level
    yield "share_of_level", rate / tag_level
    yield "share_of_library_level", rate / level
    stronger = np.cumsum(taken[:, ::-1], axis=1)[:, ::-1] - taken / 2
    yield "examples_above", ((stronger + 2) / (taken.sum(1, keepdims=True) + 4)).take(steps)
