"""Pictures that show none of a data set's classes, by their distance from every class."""

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from retag.system.blocks import Matrix, blocks
from retag.system.vectors import recentre, unit_rows

FEWEST_PICTURES, FEWEST_IN_CLASS = 20, 3
"""Fewer pictures than these say too little of what is usual."""
RIDGE, SHARPNESS = 0.5, 10
WEIGHTS, BIAS = np.array([1.03, 5.61, -7.78, -2.79]), -13.91
"""Of a logistic regression on `measure`. `fitting/suspects/outliers.py` prints them."""
_ROWS_AT_ONCE = 4096


def outlier_probabilities(features: Matrix, given: sparse.csr_array) -> np.ndarray:
    """Return for each picture the probability that it shows none of the classes.

    `given` is pictures × classes, with at most one class a picture. Only a picture that has one
    is judged, and only by embeddings.
    """
    probabilities = np.zeros(given.shape[0], np.float32)
    rows, classes = given.nonzero()
    judged = given.sum(0)[classes] >= FEWEST_IN_CLASS
    if judged.sum() >= FEWEST_PICTURES and features.dtype.kind == "f":
        measured = measure(unit_rows(features[:][rows[judged]]), classes[judged])
        probabilities[rows[judged]] = expit(measured @ WEIGHTS + BIAS)
    return probabilities


def measure(vectors: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Return four measurements of each unit vector, each against what is usual among them.

    Its log distance from the nearest class's mean is given plainly, and in units of its spread.
    The others are a ridge regression's score for its class, and the share that the best class
    has of a softmax. All leave the vector itself out. `vectors` is overwritten.
    """
    present, classes = np.unique(classes, return_inverse=True)
    members = sparse.eye_array(len(present), dtype=np.float32, format="csr")[classes]
    distances = _nearest_mean(vectors, members)
    recentre(vectors, vectors.mean(0))
    found = np.c_[distances, distances, _ridge_opinions(vectors, members)]
    low, median, high = np.percentile(found, [25, 50, 75], axis=0)
    found -= median
    found[:, 1] = np.arcsinh(found[:, 1] / (high[1] - low[1] + 1e-3))
    return found


def _nearest_mean(vectors: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Return the log distances, less the part that comes from a mean's having few members."""
    sums, counts, nearest = members.T @ vectors, members.sum(0), []
    for block in blocks(len(vectors), _ROWS_AT_ONCE):
        is_member, products = members[block].toarray(), vectors[block] @ sums.T
        squares, others = (sums**2).sum(1) - is_member * (2 * products - 1), counts - is_member
        squared = 1 - 2 * (products - is_member) / others + squares / others**2
        nearest.append((squared / (1 + 1 / others)).min(1))
    return np.log(np.maximum(np.concatenate(nearest), 1e-4)) / 2


def _ridge_opinions(centred: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    inverse = np.linalg.inv(
        centred.T @ centred + RIDGE * np.eye(centred.shape[1], dtype=np.float32)
    )
    shares, opinions = members.mean(0), []
    weights = inverse @ ((members.T @ centred).T - np.outer(centred.sum(0), shares))
    for block in blocks(len(centred), _ROWS_AT_ONCE):
        rows, is_member = centred[block], members[block].toarray()
        leverage = (rows @ inverse * rows).sum(1, keepdims=True)
        scores = (rows @ weights - leverage * (is_member - shares)) / (1 - leverage) + shares
        opinions.append(np.c_[scores[is_member > 0], softmax(SHARPNESS * scores, axis=1).max(1)])
    return np.concatenate(opinions)
