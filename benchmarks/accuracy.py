"""The default method under trial, on the features and tags of a finished work folder.

Ground truth measures each trial. It also makes the tags of the planted trial, and the answers of
the simulated review.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy import sparse
from sklearn.datasets import load_digits

from retag.methods.decisions.likely import decide_likely
from retag.methods.learning import RECIPE, learn, predict
from retag.methods.learning.recipe import Recipe
from retag.methods.problem import Problem
from retag.pipeline.stages.problem import open_problem
from retag.pipeline.work import Work
from retag.research.judge import Judge
from retag.research.measures import Judged, precision_recall_f

ABLATIONS = {
    "no relearning": replace(RECIPE, relearn=False, prominence=0),
    "no other tags": replace(RECIPE, context=0),
    "no owner's word": replace(RECIPE, owner=0),
    "no prominence": replace(RECIPE, prominence=0),
    "no bursts": replace(RECIPE, bursts=False),
    "no names": replace(RECIPE, names=False),
    "looks alone": Recipe(False, 0, 0, 0, False, False),
}
SEEDS = range(5)
ANSWERS = 20


class Case(NamedTuple):
    problem: Problem
    columns: list[int]
    levels: np.ndarray
    """n×t: the truth of the tags in `columns`."""

    def of_photos(self, rows: np.ndarray) -> "Case":
        parts = {name: getattr(self.problem, name)[rows] for name in ("given", "features", "hints")}
        return Case(replace(self.problem, **parts), self.columns, self.levels[rows])


class Trial:
    """A case, solved and decided."""

    def __init__(self, case: Case, recipe: Recipe = RECIPE, confidence: float = 0.5) -> None:
        problem, columns = case.problem, case.columns
        solution = learn(problem, recipe)
        decision = decide_likely(solution.scores, problem.given, solution.model, confidence, 1)
        self.levels, self.scores = case.levels, solution.scores[:, columns]
        self.given, self.add, self.remove = (
            marks[:, columns].toarray() > 0
            for marks in (problem.given, decision.add, decision.remove)
        )
        self.final = (self.given | self.add) & ~self.remove
        self.adds_a_photo = decision.add.nnz / len(self.levels)

    def figures(self, tags: slice = slice(None)) -> str:
        levels, add, remove = self.levels[:, tags], self.add[:, tags], self.remove[:, tags]
        ndcg = Judged(self.scores[:, tags], add, levels).ndcg(np.ones(len(add), int))[:, -1].mean()
        return (
            f"F {mean_f(self.final[:, tags], levels):.3f} "
            f"(owners {mean_f(self.given[:, tags], levels):.3f})  "
            f"mAP {mean_ap(self.scores[:, tags], levels):.3f}  NDCG {ndcg:.3f}  "
            f"added {share(add, levels > 0)}  removed {share(remove, levels == 0)}  "
            f"{self.adds_a_photo:.1f} adds a photo"
        )


def mean_f(chosen: np.ndarray, levels: np.ndarray) -> float:
    return precision_recall_f(chosen, levels > 0, np.ones(len(levels)))[2].mean()


def mean_ap(scores: np.ndarray, levels: np.ndarray) -> float:
    return Judged(scores, scores, levels).average_precision(np.ones(len(levels), int)).mean()


def share(changes: np.ndarray, right: np.ndarray) -> str:
    return f"{(changes & right).sum() / max(changes.sum(), 1):.2f} of {changes.sum():,}"


def defaults(case: Case) -> Iterator[tuple[str, str]]:
    trial = Trial(case)
    yield "all tags", trial.figures()
    yield "1st, 3rd, … tag", trial.figures(slice(0, None, 2))
    yield "2nd, 4th, … tag", trial.figures(slice(1, None, 2))
    for confidence in (0.3, 0.7, 0.9):
        yield f"confidence {confidence}", Trial(case, confidence=confidence).figures()


def ablation(case: Case) -> Iterator[tuple[str, str]]:
    for name, recipe in ABLATIONS.items():
        if name != "no names" or case.problem.names is not None:
            yield name, Trial(case, recipe).figures()
    yield (
        "vocabulary only",
        Trial(case._replace(problem=replace(case.problem, hints=None))).figures(),
    )


def subsets(case: Case) -> Iterator[tuple[str, str]]:
    for size in (size for size in (500, 2000) if size < len(case.levels)):
        for seed in SEEDS:
            rows = np.sort(np.random.default_rng(seed).permutation(len(case.levels))[:size])
            yield f"{size} photos", Trial(case.of_photos(rows)).figures()


def planted(case: Case) -> Iterator[tuple[str, str]]:
    """Half of the true tags are shown, and a tenth as many wrong ones."""
    digits = load_digits()
    for name, features, true in (
        ("planted", case.problem.features, case.levels > 0),
        ("planted, digits", digits.data, np.eye(10, dtype=bool)[digits.target]),
    ):
        rng = np.random.default_rng(0)
        shown, wrong = true & (rng.random(true.shape) < 0.5), np.zeros_like(true)
        wrong.flat[rng.choice(np.flatnonzero(~true), shown.sum() // 10, replace=False)] = True
        problem = Problem(sparse.csr_array(shown | wrong, dtype=np.float32), features)
        trial = Trial(Case(problem, list(range(true.shape[1])), true))
        yield name, f"{trial.figures()}  caught {share(wrong, trial.remove)}"


def new_photos(case: Case) -> Iterator[tuple[str, str]]:
    new = np.random.default_rng(0).random(len(case.levels)) < 0.2
    keep, problem = sparse.diags_array(~new, dtype=np.float32), case.problem
    untagged = case._replace(
        problem=replace(problem, given=keep @ problem.given, hints=keep @ problem.hints)
    )
    model = learn(case.of_photos(~new).problem).model
    predicted = predict(model, untagged.of_photos(new).problem)[:, case.columns]
    for name, scores in (("predicted", predicted), ("included", Trial(untagged).scores[new])):
        yield name, f"mAP {mean_ap(scores, case.levels[new]):.3f}"


def review(case: Case) -> Iterator[tuple[str, str]]:
    before, problem = Trial(case), case.problem
    orders = {
        "surest": -before.scores,
        "any": np.random.default_rng(0).random(before.scores.shape),
        "least sure": before.scores,
    }
    for name, order in orders.items():
        asked = before.add & (np.where(before.add, order, np.inf).argsort(0).argsort(0) < ANSWERS)
        said = np.zeros(problem.given.shape, np.int8)
        said[:, case.columns] = asked * np.where(case.levels > 0, 1, -1)
        given, verdicts = problem.given + sparse.csr_array(said > 0), sparse.csr_array(said)
        after = Trial(case._replace(problem=replace(problem, given=given, verdicts=verdicts)))
        old, new = (mean_f(run.final & ~asked, case.levels * ~asked) for run in (before, after))
        yield f"review {name}", f"F of the other pairs {old:.3f} → {new:.3f}"


TRIALS = {f.__name__: f for f in (defaults, ablation, subsets, planted, new_photos, review)}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.argument("trials", nargs=-1, type=click.Choice(list(TRIALS)))
def main(work: Path, truth: Path, trials: tuple[str, ...]) -> None:
    folder = Work.reading(work)
    known = Judge(folder, truth).truth
    with open_problem(folder) as problem:
        case = Case(replace(problem, features=problem.features[:]), known.columns, known.levels)
    for trial in trials or TRIALS:
        for name, figures in TRIALS[trial](case):
            print(f"{name:18}{figures}", flush=True)


if __name__ == "__main__":
    main()
