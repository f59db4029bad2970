"""The default method under trial, on the features and tags of a finished work folder.

Ground truth measures each trial. It also makes the tags of the planted one.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import click
import numpy as np

from retag import api
from retag.methods.decisions.likely import decide_likely
from retag.methods.learning import learn
from retag.methods.problem import Problem
from retag.methods.status import TagStatus
from retag.pipeline.stages.problem import open_problem
from retag.pipeline.table import final_rows
from retag.research.evaluator import Evaluator
from retag.research.measures import Predictions, precision_recall_f
from retag.settings import Settings
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work

SEEDS, SUBSET = range(5), 500
Lines = Iterator[tuple[str, str]]


class Case(NamedTuple):
    work: Work
    truth: Path
    judge: Evaluator
    problem: Problem

    def solved(self, confidence: float = Settings.confidence) -> str:
        """The figures of the problem, solved and decided in this process."""
        problem, known = self.problem, self.judge.truth
        solution = learn(problem)
        status = TagStatus.stored(solution.model)
        decision = decide_likely(solution.scores, problem.given, status, confidence, 1)
        given, add, remove = (
            marks[:, known.columns].toarray()[self.judge.picture_of] > 0
            for marks in (problem.given, decision.add, decision.remove)
        )
        true, once = known.levels > 0, np.ones(len(add), int)
        scores = solution.scores[self.judge.picture_of][:, known.columns]
        return line(
            f=precision_recall_f((given | add) & ~remove, true, once)[2].mean(),
            f_owner=precision_recall_f(given, true, once)[2].mean(),
            map=Predictions(scores, add, known.levels).average_precision(once).mean(),
            added=add.sum(),
            add_precision=(add & true).sum() / max(add.sum(), 1),
            removed=remove.sum(),
            remove_precision=(remove & ~true).sum() / max(remove.sum(), 1),
            adds_per_photo=decision.add.nnz / len(add),
        )

    def run(self, rows: np.ndarray, tags: list[tuple[str, str]]) -> str:
        """The figures of a whole run on these photos, with the judged tags as its vocabulary."""
        with TemporaryDirectory() as folder, self.work.open(Features) as features:
            scratch, photos = Path(folder), np.array(self.judge.photos)[rows]
            arrays = {"features": features.rows()[:][self.judge.picture_of[rows]]}
            arrays |= {"backbone": features.backbone()} if features.reads_text() else {}
            np.savez(scratch / "features.npz", photos=photos, **arrays)
            (scratch / "vocabulary.txt").write_text("\n".join(self.judge.judged_tags))
            inputs = {"features": "features.npz", "vocabulary": "vocabulary.txt"}
            if tags:
                with (scratch / "tags.csv").open("w", newline="", encoding="utf-8") as table:
                    csv.writer(table).writerows([("photo", "tag"), *tags])
                inputs["tags"] = "tags.csv"
            api.run(scratch, scratch / "work", **{k: scratch / v for k, v in inputs.items()})
            return line(**api.evaluate(scratch / "work", self.truth))


def line(**figures: float) -> str:
    return (
        "F {f:.3f} (owners {f_owner:.3f})  mAP {map:.3f}  added {add_precision:.2f} of {added:,}  "
        "removed {remove_precision:.2f} of {removed:,}  {adds_per_photo:.1f} adds a photo"
    ).format_map(figures)


def confidences(case: Case) -> Lines:
    for confidence in (0.4, 0.5, 0.6, 0.7, 0.9):
        yield f"confidence {confidence}", case.solved(confidence=confidence)


def ablation(case: Case) -> Lines:
    problem, meanings = case.problem, case.problem.meanings
    yield "with everything", case.solved()
    if problem.windows is not None:
        yield "without windows", case._replace(problem=replace(problem, windows=None)).solved()
    if meanings and meanings.names:
        nameless = replace(problem, meanings=replace(meanings, names=None))
        yield "without names", case._replace(problem=nameless).solved()


def subsets(case: Case) -> Lines:
    given = [(row.photo, row.keyword.text) for row in final_rows(case.work) if row.action != "add"]
    for seed in SEEDS:
        rows = np.sort(np.random.default_rng(seed).permutation(len(case.judge.photos))[:SUBSET])
        photos = {case.judge.photos[row] for row in rows}
        yield f"{SUBSET} photos", case.run(rows, [pair for pair in given if pair[0] in photos])


def no_keywords(case: Case) -> Lines:
    yield "no keywords", case.run(np.arange(len(case.judge.photos)), [])


def planted(case: Case) -> Lines:
    """Half of the true tags are shown, and a tenth as many wrong ones."""
    rng, judge = np.random.default_rng(0), case.judge
    true = judge.truth.levels > 0
    shown = true & (rng.random(true.shape) < 0.5)
    shown.flat[rng.choice(np.flatnonzero(~true), shown.sum() // 10, replace=False)] = True
    tags = [(judge.photos[row], judge.judged_tags[tag]) for row, tag in np.argwhere(shown)]
    yield "planted", case.run(np.arange(len(true)), tags)


TRIALS = {f.__name__: f for f in (confidences, ablation, subsets, no_keywords, planted)}


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.argument("trials", nargs=-1, type=click.Choice(list(TRIALS)))
def main(work: Path, truth: Path, trials: tuple[str, ...]) -> None:
    folder = Work.reading(work)
    with open_problem(folder) as problem:
        windows = None if problem.windows is None else problem.windows[:]
        loaded = replace(problem, features=problem.features[:], windows=windows)
    case = Case(folder, truth, Evaluator(folder, truth), loaded)
    for trial in trials or TRIALS:
        for name, figures in TRIALS[trial](case):
            print(f"{name:30}{figures}", flush=True)


if __name__ == "__main__":
    main()
