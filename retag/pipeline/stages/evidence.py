"""What the scorer is told of the pictures beside their features. No answer changes it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.errors import RetagError, some_of
from retag.methods.problem import Problem
from retag.methods.suspects import evidence
from retag.methods.suspects.outliers import outlier_probabilities
from retag.photos.regions import edges, split_box_name
from retag.sources.features_file import read_predictions
from retag.tags.classes import DatasetInfo
from retag.workdir import plan
from retag.workdir.artifacts.labels import Labels
from retag.workdir.pictures import picture_rows
from retag.workdir.work import Work

BESIDE_LOOKS = 0.5
"""Another model sees much of what retag sees, so beside the looks it counts this much."""


def with_evidence(work: Work, problem: Problem) -> Problem:
    """Return the problem with its `evidence`, `clarity` and `outliers`, where there are any."""
    dataset, has_looks = work.dataset(), plan.has_looks(work.settings)
    one_each = bool(dataset and dataset.one_each)
    if not (one_each or work.settings.pred_probs) or problem.features is None:
        return problem
    with work.open(Labels) as labels:
        given = labels.before_answers()[1]
    ratios, clarity, outliers = [], np.full(given.shape[0], float(has_looks)), None
    if dataset and dataset.sizes:
        boxes = read_boxes(work, dataset)
        clarity *= evidence.box_clarity(boxes)
        ratios.append(evidence.of_boxes(boxes, given))
    if work.settings.pred_probs:
        predicted = _predicted(work, Path(work.settings.pred_probs), given)
        weight = BESIDE_LOOKS if has_looks else 1
        ratios.append(weight * evidence.of_predictions(predicted, given, one_each))
    if one_each:
        outliers = clarity * outlier_probabilities(problem.features, given)
    added = (0, 0), (0, problem.given.shape[1] - given.shape[1])  # the tags that answers added
    summed = np.pad(sum(ratios), added) if ratios else None
    return replace(problem, evidence=summed, clarity=clarity, outliers=outliers)


def read_boxes(work: Work, dataset: DatasetInfo) -> evidence.Boxes:
    photos, keys = zip(*map(split_box_name, picture_rows(work)), strict=True)
    sizes = [(dataset.sizes or {})[photo] for photo in photos]
    numbers = np.unique(photos, return_inverse=True)[1]
    return evidence.Boxes(numbers, np.array(list(map(edges, keys))), np.array(sizes))


def _predicted(work: Work, path: Path, given: sparse.csr_array) -> np.ndarray:
    """Return the file's probabilities as pictures × tags, with NaN where it has none."""
    with work.open(Labels) as labels:
        vocabulary, rows = labels.before_answers()[0], picture_rows(work)
    photos, classes, probabilities = read_predictions(path)
    places = []
    for noun, names, find in (("photos", photos, rows.get), ("classes", classes, vocabulary.find)):
        found = {at: place for at, name in enumerate(names) if (place := find(name)) is not None}
        if not found:
            raise RetagError(f"{path}: none of its {noun} is in this run: {some_of(names, 3)}")
        places.append(found)
    predicted = np.full(given.shape, np.nan, np.float32)
    cells = np.ix_(*(list(found.values()) for found in places))
    predicted[cells] = probabilities[np.ix_(*map(list, places))]
    return predicted
