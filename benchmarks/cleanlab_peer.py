"""cleanlab on a collection's features, over a grid of its settings.

Its probabilities come from five-fold logistic regression, as its tutorials have it. Where no photo
has two labels, its multi-class mode is tried as well as its multi-label one.
"""

import warnings
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from cleanlab import filter as multi_class_filter
from cleanlab.multilabel_classification import filter as multi_label_filter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

INVERSE_PENALTIES = (1, 10, 100, 1000)
FILTERS = ("prune_by_noise_rate", "both", "confident_learning", "predicted_neq_given")


class Collection(NamedTuple):
    features: np.ndarray
    given: np.ndarray


class Fit(NamedTuple):
    name: str
    is_multi_class: bool
    probabilities: np.ndarray
    """Photos × tags, each from a model that did not see the photo."""


def fit_all(data: Collection) -> list[Fit]:
    """Features are centred and of length one, in a basis that loses nothing and is smaller."""
    left, sizes, _ = np.linalg.svd(_centred(data.features), full_matrices=False)
    features, fits = left * sizes, []
    modes = (True, False) if data.given.sum(1).max() == 1 else (False,)
    for is_multi_class, c in product(modes, INVERSE_PENALTIES):
        probabilities = np.zeros(data.given.shape)
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            for train, test in KFold(5, shuffle=True, random_state=0).split(features):
                train = train[data.given[train].any(1)]
                predict = _multi_class if is_multi_class else _multi_label
                probabilities[test] = predict(features[train], data.given[train], features[test], c)
        name = f"{'multi-class' if is_multi_class else 'multi-label'}, C {c}"
        fits.append(Fit(name, is_multi_class, probabilities))
    return fits


def _centred(features: np.ndarray) -> np.ndarray:
    rows = normalize(features)
    return normalize(rows - rows.mean(0))


def _multi_class(known: np.ndarray, marks: np.ndarray, new: np.ndarray, c: float) -> np.ndarray:
    model = LogisticRegression(C=c, max_iter=300).fit(known, marks.argmax(1))
    probabilities = np.zeros((len(new), marks.shape[1]))
    probabilities[:, model.classes_] = model.predict_proba(new)
    return probabilities


def _multi_label(known: np.ndarray, marks: np.ndarray, new: np.ndarray, c: float) -> np.ndarray:
    probabilities = np.tile(marks.mean(0), (len(new), 1))
    for tag in np.flatnonzero(marks.any(0) & ~marks.all(0)):
        model = LogisticRegression(C=c, max_iter=300).fit(known, marks[:, tag])
        probabilities[:, tag] = model.predict_proba(new)[:, 1]
    return probabilities


def repaired(data: Collection, fit: Fit) -> Iterator[tuple[str, np.ndarray]]:
    """For each filter, the labels once every issue that it finds is put right by the model.

    In the multi-class mode, a photo without a label gets a class that is more likely than not.
    """
    probabilities, labelled = fit.probabilities, np.flatnonzero(data.given.any(1))
    for name in FILTERS:
        with warnings.catch_warnings(action="ignore"):
            if fit.is_multi_class:
                used = data.given.any(0)
                given = data.given[labelled][:, used].argmax(1), probabilities[labelled][:, used]
                issues = labelled[
                    multi_class_filter.find_label_issues(*given, filter_by=name, n_jobs=1)
                ]
                labels = np.where(data.given.any(1, keepdims=True), data.given, probabilities > 0.5)
                labels[issues] = np.eye(data.given.shape[1], dtype=bool)[
                    probabilities[issues].argmax(1)
                ]
            else:
                labels, used = data.given.copy(), data.given.any(0)  # it refuses an unused class
                labels[:, used] ^= multi_label_filter.find_multilabel_issues_per_class(
                    _label_lists(labels[:, used]), probabilities[:, used], filter_by=name, n_jobs=1
                )
        yield name, labels


def _label_lists(given: np.ndarray) -> list[list[int]]:
    return [np.flatnonzero(marks).tolist() for marks in given]
