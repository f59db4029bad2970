"""Evidence on what a picture shows beside its looks: another model's opinion, or a box's context.

Each function returns pictures × tags natural log-likelihood ratios.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import expit, logit, logsumexp

SUREST = 1e-4
"""No model's probability is taken to be nearer to 0 or 1 than this."""
TRUSTS = (0, 0.25, 0.5, 0.7, 1, 1.4, 2)
MISLABELLED = 0.1
"""The share of labels that no model can predict, and of boxes that are unlike their class."""
BOX_WEIGHTS = np.array([0.35, 0.48, 0.22])
"""Of the `box_measurements`. `fitting/suspects/boxes.py` prints them."""
CLEAR_SIDE = 24
_PRIOR_BOXES = 5
"""Each class is taken to have this many more boxes, which are like those of all classes."""


class Boxes(NamedTuple):
    photos: np.ndarray
    """The number of each box's photo."""
    edges: np.ndarray
    """Its left, top, right and bottom, as shares of the photo."""
    photo_sizes: np.ndarray
    """Its photo's width and height in pixels, or zeros if they are unknown."""


def of_predictions(predicted: np.ndarray, given: sparse.csr_array, one_each: bool) -> np.ndarray:
    """Return the evidence of out-of-sample probabilities, which are NaN where there are none.

    It is scaled to predict the given tags best, so an overconfident model is tempered and a
    useless one is ignored.
    """
    is_known, log_odds = ~np.isnan(predicted), np.log if one_each else logit
    predicted = np.nan_to_num(predicted).clip(SUREST, 1 - SUREST)
    usual = (predicted * is_known).sum(0) / np.maximum(is_known.sum(0), 1)
    ratios = (log_odds(predicted) - log_odds(usual.clip(SUREST))) * is_known
    some = slice(None, None, 1 + predicted.size // 2**22)
    marks, shares = given[some].toarray(), given.mean(0).clip(SUREST, 1 - SUREST)

    def error(trust: float) -> float:
        odds = trust * ratios[some] + log_odds(shares)
        true = np.exp(odds - logsumexp(odds, axis=1, keepdims=True)) if one_each else expit(odds)
        return np.square(marks - (1 - MISLABELLED) * true - MISLABELLED * shares).sum()

    return (min(TRUSTS, key=error) * ratios).astype(np.float32)


def box_clarity(boxes: Boxes) -> np.ndarray:
    """Return how much each box's looks count: nothing at a quarter of `CLEAR_SIDE` pixels, and
    half where other boxes cover it, since its crop then shows those things as well.
    """
    shares = (boxes.edges[:, 2:] - boxes.edges[:, :2]).prod(1)
    pixels = np.sqrt(shares * boxes.photo_sizes.prod(1))
    by_size = np.interp(pixels, [CLEAR_SIDE / 4, CLEAR_SIDE], [0, 1])
    overlap, order = np.zeros(len(shares)), boxes.photos.argsort()
    for rows in np.split(order, np.bincount(boxes.photos).cumsum()[:-1]):
        others = boxes.edges[rows]
        for row, box in zip(rows, others, strict=True):
            sides = np.minimum(others[:, 2:], box[2:]) - np.maximum(others[:, :2], box[:2])
            common = sides.clip(0).prod(1) / np.sqrt(shares[rows] * shares[row] + 1e-12)
            overlap[row] = min(common[rows != row].sum(), 1)
    return np.where(boxes.photo_sizes.all(1), by_size, 1) * (1 - overlap / 2)


def of_boxes(boxes: Boxes, given: sparse.csr_array) -> np.ndarray:
    """Return the evidence of each box's shape, and of the other classes on its photo."""
    evidence = np.zeros(given.shape, np.float32)
    for weight, part in zip(BOX_WEIGHTS, box_measurements(boxes, given), strict=True):
        evidence += weight * part
    return evidence


def box_measurements(boxes: Boxes, given: sparse.csr_array) -> Iterator[np.ndarray]:
    """Yield what its shape says, what the photo's other classes say, and whether the photo has
    another box of the class. A box's own class counts in none of them.
    """
    marks = given.toarray()
    yield _of_shapes(boxes, marks)
    on_photo = sparse.eye_array(boxes.photos.max() + 1, dtype=np.float32, format="csr")[
        boxes.photos
    ]
    counts = (on_photo.T @ given).toarray()
    beside = (counts[boxes.photos] > marks).astype(np.float32)
    present = (counts > 0).astype(np.float32)
    shares = (present.sum(0) + 0.5) / (len(present) + 1)
    # How often two classes share a photo, on the other photos. Row: the class that is seen.
    together, uses = present.T @ present, present.sum(0)[:, None]
    np.fill_diagonal(together, 0)
    absent, here = (
        np.log(
            (np.maximum(together - less, 0) + _PRIOR_BOXES * shares)
            / (uses + _PRIOR_BOXES)
            / shares
        )
        * (1 - np.eye(len(shares)))
        for less in (0, 1)
    )
    company = np.where(present[boxes.photos] > 0, beside @ here, beside @ absent)
    yield company / np.sqrt(np.maximum(beside.sum(1, keepdims=True), 1))
    usual = (beside.sum(0) + 1) / (len(marks) + 2)
    repeats = ((beside * marks).sum(0) + _PRIOR_BOXES * usual) / (marks.sum(0) + _PRIOR_BOXES)
    yield np.where(beside > 0, np.log(repeats / usual), np.log((1 - repeats) / (1 - usual)))


def _of_shapes(boxes: Boxes, marks: np.ndarray) -> np.ndarray:
    """Compare each class's log sizes, proportions and heights in the photo with those of all."""
    sides = np.maximum(boxes.edges[:, 2:] - boxes.edges[:, :2], 1e-4)
    wide, high = np.log(sides * np.maximum(boxes.photo_sizes, 1)).T
    ratios, others = np.zeros_like(marks), marks.sum(0) - marks + _PRIOR_BOXES
    for values in (np.log(sides).sum(1), wide - high, boxes.edges[:, 3]):
        z = ((values - values.mean()) / (values.std() + 1e-6)).astype(np.float32)[:, None]
        means = (z.T @ marks - z * marks) / others
        variances = (z.T**2 @ marks - z**2 * marks + _PRIOR_BOXES) / others - means**2
        density = (z**2 - (z - means) ** 2 / variances - np.log(variances)) / 2
        ratios += np.logaddexp(np.log(1 - MISLABELLED) + density, np.log(MISLABELLED))
    return ratios
