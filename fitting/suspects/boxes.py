"""Fit how much a box's context counts, and measure `--boxes` beside cleanlab on the same crops.

CLONES holds the repositories that `detection_sets.py` lists, and the crops' features are kept in
WORKS. Each set is judged by weights that were fitted without it, and every suggestion is taken.
"""

import json
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from cleanlab.filter import find_label_issues
from scipy import optimize, sparse
from scipy.special import log_softmax
from sklearn.linear_model import LogisticRegression, RidgeClassifierCV
from sklearn.model_selection import KFold, cross_val_predict

from fitting.suspects.detection_sets import SETS, draw_boxes, extract, with_swaps
from retag import api
from retag.methods.suspects import evidence
from retag.photos.regions import split_box_name
from retag.pipeline.stages.evidence import read_boxes
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.features import Features
from retag.workdir.dataset import dataset_info
from retag.workdir.work import Work

FOLDS = KFold(5, shuffle=True, random_state=0)


class Trial:
    """One set with swapped classes."""

    def __init__(self, clones: Path, works: Path, name: str) -> None:
        self.clones, self.name, self.work = clones, name, works / name
        self.true_boxes = draw_boxes(clones, name)
        self.given_boxes = with_swaps(self.true_boxes, seed=0)
        extract(clones, name, self.given_boxes, self.work)
        work = Work.reading(self.work)
        with work.open(Features) as features:
            vectors, names = unit_rows(features.rows()[:]), features.photos()
        self.vectors = unit_rows(vectors - vectors.mean(0))
        self.classes = sorted({box.label for box in self.true_boxes})
        assert [split_box_name(name)[0] for name in names] == [box.photo for box in self.true_boxes]
        self.true, self.given = (
            np.array([self.classes.index(box.label) for box in boxes])
            for boxes in (self.true_boxes, self.given_boxes)
        )
        marks = sparse.csr_array(np.eye(len(self.classes), dtype=np.float32)[self.given])
        ridge = RidgeClassifierCV([0.5], store_cv_results=True, scoring="accuracy")
        looks = np.zeros(marks.shape)
        looks[:, np.unique(self.given)] = ridge.fit(self.vectors, self.given).cv_results_[..., 0]
        context = evidence.box_measurements(read_boxes(work, dataset_info(work)), marks)
        shares = np.broadcast_to(np.log(marks.sum(0) + 1), marks.shape)
        self.measurements = np.stack([looks, shares, *context], axis=2)

    def by_retag(self, boxes: list, weights: np.ndarray) -> np.ndarray:
        """Return the class of each of `boxes` in the corrected copy."""
        extract(self.clones, self.name, boxes, self.work)
        (self.work / "scores.h5").unlink(missing_ok=True)
        with patch.object(evidence, "BOX_WEIGHTS", weights):
            api.run(Work.reading(self.work).source, self.work, jobs=1)
        (out := self.work.with_suffix(".fixed.json")).unlink(missing_ok=True)
        api.export_dataset(self.work, out, changes="all")
        return np.array([box["category_id"] for box in json.loads(out.read_text())["annotations"]])

    def by_cleanlab(self) -> np.ndarray:
        """Return the classes once each issue has the class that its model predicts."""
        present, given = np.unique(self.given, return_inverse=True)
        model = LogisticRegression(C=10, max_iter=200)
        predicted = cross_val_predict(model, self.vectors, given, cv=FOLDS, method="predict_proba")
        is_issue = find_label_issues(given, predicted, n_jobs=1)
        return present[np.where(is_issue, predicted.argmax(1), given)]


def fit(trials: list[Trial]) -> np.ndarray:
    """Return the weights that best predict the true classes, beside each set's for the looks."""

    def loss(weights: np.ndarray) -> float:
        context, looks = weights[: -2 * len(trials)], weights[-2 * len(trials) :].reshape(-1, 2)
        return -sum(
            log_softmax(t.measurements @ np.r_[pair, context], axis=1)[
                range(len(t.true)), t.true
            ].mean()
            for t, pair in zip(trials, looks, strict=True)
        )

    count = len(evidence.BOX_WEIGHTS)
    start = np.r_[np.zeros(count), [3, 0] * len(trials)]
    return optimize.minimize(loss, start, method="L-BFGS-B", tol=1e-5).x[:count]


def outcome(true: np.ndarray, given: np.ndarray, after: np.ndarray) -> str:
    """Return the errors left as a share of those before, and the changes in 100 true boxes."""
    left = (after != true).sum() / (given != true).sum()
    return f"{left:8.2f}{100 * (after != true)[given == true].mean():6.1f}"


@click.command(help=__doc__)
@click.argument("clones", type=Path)
@click.argument("works", type=Path)
def main(clones: Path, works: Path) -> None:
    trials = [Trial(clones, works, name) for name in SETS]
    print("BOX_WEIGHTS =", fit(trials).round(2))
    print(f"{'':8}{'boxes':>6}{'retag':>14}{'cleanlab':>14}{'changes in 100 if all are true':>32}")
    for trial in trials:
        weights = fit([other for other in trials if other is not trial])
        true, given = trial.true, trial.given
        ours = outcome(true, given, trial.by_retag(trial.given_boxes, weights))
        theirs = outcome(true, given, trial.by_cleanlab())
        careful = 100 * (trial.by_retag(trial.true_boxes, weights) != true).mean()
        print(f"{trial.name:8}{len(true):6}{ours}{theirs}{careful:32.1f}", flush=True)


if __name__ == "__main__":
    main()
