"""Pictures that show none of a data set's classes, by their distance from every class."""

import numpy as np
from scipy import sparse
from scipy.special import expit, softmax

from retag.system.blocks import Matrix, blocks
from retag.system.vectors import recentre, unit_rows

FEWEST_PICTURES, FEWEST_IN_CLASS = 20, 3
"""Fewer pictures than these say too little of what is usual."""
RIDGE, SHARPNESS = 0.5, 20
WEIGHTS, BIAS = np.array([4.73, -4.57, -7.16]), -13.06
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
    """Return three measurements of each unit vector, less what is usual among them.

    They are its log distance from the nearest class's mean, in units of that distance's spread;
    how clearly one class is the nearest; and a ridge regression's score for its own class. All
    leave the vector itself out. `vectors` is overwritten.
    """
    present, classes = np.unique(classes, return_inverse=True)
    members = sparse.eye_array(len(present), dtype=np.float32, format="csr")[classes]
    nearness = _nearness(vectors, members)
    recentre(vectors, vectors.mean(0))
    found = np.c_[nearness, _ridge_scores(vectors, members)]
    low, median, high = np.percentile(found, [25, 50, 75], axis=0)
    found -= median
    found[:, 0] = np.arcsinh(found[:, 0] / (high[0] - low[0] + 1e-3))
    return found


def _nearness(vectors: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    """Return the first two measurements. A mean of few members is allowed to lie further off."""
    sums, counts, found = members.T @ vectors, members.sum(0), []
    for block in blocks(len(vectors), _ROWS_AT_ONCE):
        is_member, products = members[block].toarray(), vectors[block] @ sums.T
        squares, others = (sums**2).sum(1) - is_member * (2 * products - 1), counts - is_member
        squared = 1 - 2 * (products - is_member) / others + squares / others**2
        distances = np.log(np.maximum(squared / (1 + 1 / others), 1e-4)) / 2
        found.append(np.c_[distances.min(1), softmax(-SHARPNESS * distances, axis=1).max(1)])
    return np.concatenate(found)


def _ridge_scores(centred: np.ndarray, members: sparse.csr_array) -> np.ndarray:
    gram, shares, found = centred.T @ centred, members.mean(0), []
    inverse = np.linalg.inv(gram + RIDGE * np.eye(len(gram), dtype=np.float32))
    weights = inverse @ ((members.T @ centred).T - np.outer(centred.sum(0), shares))
    for block in blocks(len(centred), _ROWS_AT_ONCE):
        rows, is_member = centred[block], members[block].toarray()
        leverage = (rows @ inverse * rows).sum(1, keepdims=True)
        scores = (rows @ weights - leverage * (is_member - shares)) / (1 - leverage) + shares
        found.append(scores[is_member > 0])
    return np.concatenate(found)
