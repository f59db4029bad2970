"""How many of a run's errors the review page's queue of suspects removes.

Each WORK is a finished run with no answers, with a truth.csv beside its photos' folder; it is
copied. The truth answers in the owner's place, through the page's routes. An answer is one key, so
a swap is one. An error is a wrong or a missing tag, once all of the page's suggestions are made.
"""

import csv
import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from retag.keywords import fold
from retag.review.reviewer import Reviewer
from retag.review.server import create_app
from retag.workdir.work import Work

ROUTE = "/api/suspects?count=1&queue="


def final_tags(reviewer: Reviewer) -> set[tuple[str, str]]:
    """Returns each photo's folded tags, once all of the page's suggestions are made."""
    with reviewer.reading() as suggestions:
        final = set()
        for tag in suggestions.index.names.values():
            state = suggestions.state(tag)
            rows = state.waiting(state.owned - state.remove.keys() | state.add.keys())
            rows += filter(state.answers.present, state.answers.entries)
            final |= {(suggestions.run.photos[row], fold(tag)) for row in rows}
    return final


def errors_left(work: Path, queue: str, answers: int) -> tuple[int, int, int]:
    """Returns the errors before and after, and how many answers the queue had use for."""
    with (Work.reading(work).source.parent / "truth.csv").open(encoding="utf-8-sig") as lines:
        truth = {(row["photo"], fold(row["tag"])) for row in csv.DictReader(lines)}
    with closing(Reviewer(Work.reading(work))) as reviewer:
        page, before = create_app(reviewer).test_client(), len(final_tags(reviewer) ^ truth)
        follow_up, given = None, 0
        while given < answers:
            listed = [follow_up] if follow_up else page.get(ROUTE + queue).json["suspects"]
            if not listed:
                break
            photo, offers = listed[0]["photo"], [offer["tag"] for offer in listed[0]["offers"]]
            asked = filter(None, [listed[0]["given"], *offers[:1]])
            said = [[tag, (photo, fold(tag)) in truth] for tag in asked]
            body = {"photo": photo, "answers": said, "offers": offers[1:]}
            follow_up, given = page.post("/api/suspects", json=body).json["next"], given + 1
        return before, len(final_tags(reviewer) ^ truth), given


@click.command(help=__doc__)
@click.argument("works", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--answers", default=100, show_default=True)
@click.option("--queues", default="all,wrong,missing,unsure", show_default=True)
def main(works: tuple[Path, ...], answers: int, queues: str) -> None:
    for queue in queues.split(","):
        shares = []
        for work in works:
            with TemporaryDirectory() as scratch:
                copy = shutil.copytree(work, Path(scratch, "work"))
                before, after, given = errors_left(copy, queue, answers)
            shares.append(1 - after / before if before else 1)
            print(
                f"{queue:8}{work.name:10}{before:5} errors,{after:5} after {given} answers",
                flush=True,
            )
        print(f"{queue:8}removes {np.mean(shares):.0%} as a mean")


if __name__ == "__main__":
    main()
