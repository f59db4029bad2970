"""What answers in the review page are worth, with the ground truth in the owner's place.

WORK is a finished run with no answers; it is copied. Every question and answer goes through the
code that the page uses. An error is a true tag that the photo lacks, or a false one that it has,
once all suggestions are taken. Only the tags that have a truth are asked about and counted.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from retag.research.truth import read_truth
from retag.review.guide import ROUND
from retag.review.reviewer import Reviewer
from retag.review.routes.answering import Answer, save
from retag.workdir.work import Work

Cells = list[tuple[int, int]]


class SimulatedReview:
    """One simulated review. Arrays are pictures × the tags that have a truth.

    Each way of asking returns cells of those, and the `least` of the guide's round, if it is one.
    """

    def __init__(self, reviewer: Reviewer, truth: Path, slips: float, seed: int) -> None:
        self.reviewer, self.rng = reviewer, np.random.default_rng(seed)
        with reviewer.reading() as suggestions:
            self.suggestions, self.run = suggestions, suggestions.run
        names = suggestions.repair.vocabulary.names
        known = read_truth(truth, self.run.photos, names, self.run.work.source)
        self.columns, self.truth = list(known.columns), known.levels > 0
        self.tags = [names[column] for column in self.columns]
        self.said = self.truth ^ (self.rng.random(self.truth.shape) < slips)
        self.asked = np.zeros_like(self.truth)
        self.owners = suggestions.repair.given[:, self.columns].toarray() > 0

    def errors(self) -> int:
        repair = self.suggestions.repair
        changes = (repair.add + repair.remove)[:, self.columns].toarray() > 0
        final = (repair.given[:, self.columns].toarray() > 0) ^ changes
        return int((final != self.truth).sum())

    def guided(self) -> tuple[Cells, float | None]:
        chosen = self.reviewer.guide.next_round(list(map(self.suggestions.state, self.tags)), True)
        return [(row, self.tags.index(tag.name)) for tag, row in chosen.questions], chosen.least

    def random(self) -> tuple[Cells, None]:
        """Suggestions first, since a random pair of photo and tag is hardly ever an error."""
        repair = self.suggestions.repair
        is_open = (repair.add + repair.remove)[:, self.columns].toarray() > 0
        return self._best(is_open + self.rng.random(is_open.shape)), None

    def unsure(self) -> tuple[Cells, None]:
        return self._best(-abs(self.suggestions.repair.scores[:, self.columns] - 0.5)), None

    def _best(self, merits: np.ndarray) -> Cells:
        best = np.argsort(np.where(self.asked, np.inf, -merits), axis=None)[:ROUND]
        return [divmod(int(cell), len(self.tags)) for cell in best]

    def go_on(self, order: str, answers: int) -> None:
        while (left := answers - self.asked.sum()) > 0:
            cells, least = getattr(self, order)()
            if not cells:
                return
            said = [
                Answer(self.run.photos[r], bool(self.said[r, t]), None, self.tags[t])
                for r, t in cells
            ]
            self.asked[tuple(zip(*cells[:left], strict=True))] = True
            save(self.reviewer, self.suggestions, said[:left], "seen", least=least)


@contextmanager
def simulated_review(
    work: Path, truth: Path, slips: float = 0, seed: int = 0
) -> Iterator[SimulatedReview]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(work, Path(scratch, "work"))
        with closing(Reviewer(Work.reading(copy))) as reviewer:
            yield SimulatedReview(reviewer, truth, slips, seed)


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.option("--answers", default=200, show_default=True)
@click.option("--orders", default="guided,random,unsure", show_default=True)
@click.option("--slips", default=0.0, show_default=True, help="The share of wrong answers.")
@click.option("--seed", default=0, show_default=True)
def main(work: Path, truth: Path, answers: int, orders: str, slips: float, seed: int) -> None:
    for order in orders.split(","):
        with simulated_review(work, truth, slips, seed) as owner:
            given, before = (owner.owners != owner.truth).sum(), owner.errors()
            owner.go_on(order, answers)
            print(
                f"{order}: {given} errors in the owner's tags, {before} after the run, "
                f"{owner.errors()} after {owner.asked.sum()} answers"
            )


if __name__ == "__main__":
    main()
