"""Fit how much a box's context counts, and measure `--boxes` beside cleanlab on the same crops.

CLONES holds the repositories that `detection_sets.py` lists, and the crops' features are kept in
WORKS. Each set is judged by weights that were fitted without it, and every suggestion is taken.
"""

import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from cleanlab.filter import find_label_issues
from scipy import optimize
from scipy.special import log_expit, log_softmax
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict

from fitting.suspects.detection_sets import SETS, SWAPPED, draw_boxes, extract, with_swaps
from retag import api
from retag.methods.learning import learn
from retag.methods.learning.rounds import Outside
from retag.methods.suspects import evidence
from retag.photos.regions import split_box_name
from retag.pipeline.stages.evidence import read_boxes
from retag.pipeline.stages.problem import open_problem
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

FOLDS = KFold(5, shuffle=True, random_state=0)
PENALTY = 10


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
        self._measure(work)

    def _measure(self, work: Work) -> None:
        """Keep what the scorer sees in each box, what its context says, and what its class says."""
        spy = patch.object(Outside, "applied", autospec=True, side_effect=Outside.applied)
        with open_problem(work) as problem, work.open(Labels) as labels, spy as applied:
            learn(replace(problem, evidence=0 * problem.evidence, clarity=None))
            columns = [labels.tags().index(name) for name in self.classes]
        _, visual, shares, _ = applied.call_args.args
        context = evidence.box_measurements(read_boxes(work, work.dataset()), problem.given)
        self.measurements = np.stack([log_expit(visual) - np.log(shares), *context], 2)[:, columns]
        trust = np.log((len(columns) - 1) * (1 - SWAPPED) / SWAPPED)
        self.log_priors = (np.log(shares) + trust * problem.given.toarray())[:, columns]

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
    """Return the weights of the context that best predict the true classes beside the looks."""

    def loss(weights: np.ndarray) -> float:
        opinions = (log_softmax(t.log_priors + t.measurements @ weights, axis=1) for t in trials)
        hits = (rows[range(len(rows)), t.true] for rows, t in zip(opinions, trials, strict=True))
        return PENALTY * np.square(weights[1:]).sum() - sum(map(np.sum, hits))

    return optimize.minimize(loss, np.zeros(1 + len(evidence.BOX_WEIGHTS))).x[1:]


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
