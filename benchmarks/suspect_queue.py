"""How many of a run's errors the review page's queue of suspects removes.

Each WORK is a finished run with no answers, whose photos' folder has a truth.csv; it is copied. The
truth answers in the owner's place, through the page's routes. An answer is one key, so a swap is
one. An error is a wrong or a missing tag, once all of the page's suggestions are made.
"""

import shutil
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from retag.research.truth import read_truth
from retag.review.reviewer import Reviewer
from retag.review.server import create_app
from retag.work import Work


def errors_left(work: Path, queue: str, answers: int) -> tuple[int, int, int]:
    """Returns the errors before and after, and how many answers the queue had use for."""
    with closing(Reviewer(Work.reading(work))) as reviewer:
        page = create_app(reviewer).test_client()
        with reviewer.reading() as suggestions:
            run, tags = suggestions.run, suggestions.repair.vocabulary.names
        known = read_truth(run.work.source / "truth.csv", run.photos, tags, run.work.source)
        truth = np.zeros((len(run.photos), len(tags)), bool)
        truth[:, known.columns] = known.levels > 0

        def errors() -> int:
            with reviewer.reading() as suggestions:
                given, add, remove = (
                    suggestions.repair.given,
                    suggestions.repair.add,
                    suggestions.repair.remove,
                )
            return int(((((given + add) > 0) > (remove > 0)).toarray() != truth).sum())

        before, suspect, given = errors(), None, 0
        while given < answers:
            if not (
                suspect or (listed := page.get(f"/api/suspects?queue={queue}").json["suspects"])
            ):
                break
            suspect = suspect or listed[0]
            photo, offers = suspect["photo"], [offer["tag"] for offer in suspect["offers"]]
            asked = filter(None, [suspect["given"], *offers[:1]])
            said = [[tag, bool(truth[run.rows[photo], tags.index(tag)])] for tag in asked]
            body = {"photo": photo, "answers": said, "offers": offers[1:]}
            suspect, given = page.post("/api/suspects", json=body).json["next"], given + 1
        return before, errors(), given


@click.command(help=__doc__)
@click.argument("works", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--answers", default=100, show_default=True)
@click.option("--queues", default="wrong,missing,unsure", show_default=True)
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
