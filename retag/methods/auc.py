"""The area under the ROC curve: how often a score of one group lies above one of another."""

import numpy as np


def shares_below(scores: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return, for each of `scores`, the share of `others` that are lower. Ties count half.

    With no `others` there is nothing to compare with, and the result is empty.
    """
    if not len(others):
        return np.empty(0)
    others = np.sort(others)
    below, up_to = (np.searchsorted(others, scores, side) for side in ("left", "right"))
    return (below + up_to) / 2 / len(others)


def auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """Return the area: 1 if every positive scores higher, 0.5 by chance, NaN for an empty group."""
    shares = shares_below(positives, negatives)
    return float(shares.mean()) if len(shares) else np.nan
