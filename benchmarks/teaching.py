"""What answers in the review page are worth, with the ground truth in the owner's place.

WORK is a finished run with no answers; it is copied. Every question and answer goes through the
code that the page uses. Prints F by the number of answers, and how often a check's range holds.
"""

import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from retag.research.truth import read_truth
from retag.review.guide import ROUND
from retag.review.reviewer import Reviewer
from retag.workdir.work import Work

ANSWERS = (0, 50, 100, 200, 300, 400, 500)
SLIPS = 0.1


class SimulatedReview:
    """One simulated review. Arrays are pictures × the tags that have a truth."""

    def __init__(self, reviewer: Reviewer, truth: Path, slips: float, seed: int) -> None:
        self.reviewer, self.rng = reviewer, np.random.default_rng(seed)
        with reviewer.reading() as suggestions:
            self.run = run = suggestions.run
            names = suggestions.repair.vocabulary.names
        known = read_truth(truth, run.photos, names, run.work.source)
        self.tags = [names[column] for column in known.columns]
        self.truth = known.levels > 0
        self.said = self.truth ^ (self.rng.random(self.truth.shape) < slips)
        self.asked = np.zeros_like(self.truth)
        self.first = self.final_tags()
        self._turns = cycle(self.rng.permutation(self.tags).tolist())

    def final_tags(self) -> np.ndarray:
        final = np.zeros_like(self.truth)
        with self.reviewer.reading() as suggestions:
            for column, tag in enumerate(self.tags):
                state = suggestions.state(tag)
                kept = state.owned - state.remove.keys()
                final[list(kept | state.add.keys()), column] = True
        return final

    def f_unasked(self, final: np.ndarray) -> float:
        chosen, true = final & ~self.asked, self.truth & ~self.asked
        return np.mean(2 * (chosen & true).sum(0) / np.maximum(chosen.sum(0) + true.sum(0), 1))

    def waiting(self, tag: str) -> list[str]:
        items = self.reviewer.suggestions(tag)
        return [i["photo"] for i in items if i["action"] == "add" and i["present"] is None]

    def guided(self) -> tuple[str, list[str], str]:
        chosen = self.reviewer.round(among=self.tags)
        photos = [item["photo"] for item in chosen["items"]]
        manner = "check" if chosen["purpose"] == "check" else "seen"
        return chosen["summary"]["name"], self.rng.permutation(photos).tolist(), manner

    def random(self) -> tuple[str, list[str], str]:
        return (tag := next(self._turns)), self.rng.permutation(self.waiting(tag)).tolist(), "seen"

    def surest(self) -> tuple[str, list[str], str]:
        return (tag := next(self._turns)), self.waiting(tag), "seen"

    def answer(self, tag: str, photos: list[str], manner: str) -> dict:
        rows, column = [self.run.rows[photo] for photo in photos], self.tags.index(tag)
        self.asked[rows, column] = True
        said = list(zip(photos, self.said[rows, column].tolist(), strict=True))
        return self.reviewer.answer(tag, said, manner)

    def go_on(self, order: str, answers: int) -> None:
        while (left := answers - self.asked.sum()) > 0:
            tag, photos, manner = getattr(self, order)()
            self.answer(tag, photos[: min(left, ROUND)], manner)

    def check(self, tag: str) -> tuple[bool, bool]:
        """Whether a check settles the tag, and whether its range holds. Its steps are undone."""
        last = self.answer(tag, self.waiting(tag)[:1], "bulk")  # which draws a new sample
        steps = [last["step"]]
        while len(steps) == 1 or _goes_on_checking(self.reviewer.round(tag)):
            photos = [item["photo"] for item in self.reviewer.round(tag, "check")["items"]]
            steps.append((last := self.answer(tag, photos, "check"))["step"])
        check, rest = last["summary"]["check"], [self.run.rows[p] for p in self.waiting(tag)]
        for step in steps:
            self.reviewer.undo(step)
        precision = self.truth[rest, self.tags.index(tag)].mean()
        return check["settled"], check["low"] <= precision <= check["high"]


def _goes_on_checking(next_round: dict) -> bool:
    return next_round["purpose"] == "check" and bool(next_round["items"])


@contextmanager
def simulated_review(
    work: Path, truth: Path, slips: float = 0, seed: int = 0
) -> Iterator[SimulatedReview]:
    with TemporaryDirectory() as scratch:
        copy = shutil.copytree(work, Path(scratch, "work"))
        with closing(Reviewer(Work.reading(copy))) as reviewer:
            yield SimulatedReview(reviewer, truth, slips, seed)


def curve(work: Path, truth: Path, order: str, slips: float, seed: int) -> list[list[float]]:
    """For each number of answers: F, its gain on the same pairs, and the additions' precision."""
    points = []
    with simulated_review(work, truth, slips, seed) as owner:
        for answers in ANSWERS:
            owner.go_on(order, answers)
            after, before = owner.f_unasked(owner.final_tags()), owner.f_unasked(owner.first)
            true = [
                owner.truth[owner.run.rows[photo], column]
                for column, tag in enumerate(owner.tags)
                for photo in owner.waiting(tag)
            ]
            points.append([after, after - before, np.mean(true)])
    return points


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
@click.option("--seeds", default=5, show_default=True, help="Reviews to average.")
@click.option("--orders", default="guided,random,surest", show_default=True)
@click.option("--checks", default=30, show_default=True, help="Checks of each tag.")
def main(work: Path, truth: Path, seeds: int, orders: str, checks: int) -> None:
    print("F of the pairs that were not asked (its gain) [additions that are true]")
    print(f"{'answers':18}" + "".join(f"{answers:<23}" for answers in ANSWERS))
    for slips in (0, SLIPS):
        for order in orders.split(","):
            points = np.mean([curve(work, truth, order, slips, seed) for seed in range(seeds)], 0)
            cells = "".join(f"{f:.3f} ({gain:+.3f}) [{true:.2f}]  " for f, gain, true in points)
            print(f"{order}, {slips:3.0%} wrong {cells}", flush=True)
    if not checks:
        return
    with simulated_review(work, truth) as owner:
        owner.go_on("guided", 200)
        large = [tag for tag in owner.tags if len(owner.waiting(tag)) > 5 * ROUND]
        settled, held = np.array([owner.check(tag) for tag in large for _ in range(checks)]).T
    print(f"{len(held)} checks of {len(large)} tags: the range held in {held.mean():.1%}")
    print(
        f"{settled.sum()} of them settled their tag: the range held in {held[settled].mean():.1%}"
    )


if __name__ == "__main__":
    main()
