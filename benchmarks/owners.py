"""Does a run leave a collection's tags better than it found them?

COLLECTIONS are folders with `photos/`, `truth.csv` and the owners' tables `slips.csv`,
`backlog.csv` and `sparse.csv`. Every suggestion is applied, and the errors are counted.
"""

import csv
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from retag import api

OWNERS = ("truth", "slips", "backlog", "sparse")
SURE, ENOUGH_SURE, BANDS = 0.9, 30, 5


class Case(NamedTuple):
    left: float
    """Errors afterwards as a share of those before; for `truth`, changes in 100 tags."""
    wrong_tags: int
    changes: np.ndarray
    """A row for each: its confidence, whether it is right, and whether it is a removal."""


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def run_case(folder: Path, owner: str, work: Path, scorer: Path | None) -> Case:
    table = folder / f"{owner}.csv"
    api.run(folder / "photos", work, tags=table, scorer=scorer)
    truth, given = (
        {(row["photo"], row["tag"]) for row in read_rows(own)}
        for own in (folder / "truth.csv", table)
    )
    changes = np.zeros((0, 3))
    if rows := [row for row in read_rows(work / "tags.csv") if row["action"] != "keep"]:
        removes = np.array([row["action"] == "remove" for row in rows])
        is_true = np.array([(row["photo"], row["tag"]) in truth for row in rows])
        confidences = [float(row["confidence"]) for row in rows]
        changes = np.column_stack([confidences, is_true != removes, removes])
    before = len(truth ^ given)
    after = before + len(changes) - 2 * changes[:, 1].sum()
    return Case(after / (before or len(truth) / 100), len(given - truth), changes)


def print_summary(cases: list[list[Case]]) -> None:
    """Takes, for each collection, the cases of its owners."""
    left = np.array([[case.left for case in own] for own in cases])
    print(f"{'mean':10}", *(f"{share:8.2f}" for share in left.mean(0)))
    slips = [own[OWNERS.index("slips")] for own in cases]
    removals = [case.changes[case.changes[:, 2] > 0, 1] for case in slips]
    found = [right.sum() / case.wrong_tags for right, case in zip(removals, slips, strict=True)]
    changes = [np.vstack([case.changes for case in own]) for own in cases]
    sure, every = [own[own[:, 0] >= SURE, 1] for own in changes], np.vstack(changes)
    bands = np.array_split(every[every[:, 0].argsort(kind="stable")], BANDS)
    figures = {
        "worst case": left[:, 1:].max(),
        "wrong tags found": np.mean(found),
        "removals right": np.concatenate(removals).mean(),
        "sure changes right": np.concatenate(sure).mean(),
        "the same, at least": min(
            (own.mean() for own in sure if len(own) >= ENOUGH_SURE), default=0
        ),
        "calibration gap": np.mean([abs(band[:, 0].mean() - band[:, 1].mean()) for band in bands]),
    }
    for name, value in figures.items():
        print(f"{name:20}{value:.3f}")


@click.command(help=__doc__)
@click.argument("work", type=Path)
@click.argument("collections", type=Path, nargs=-1, required=True)
@click.option("--held-out", type=Path, help="Score each collection by NAME.json of this folder.")
def main(work: Path, collections: list[Path], held_out: Path | None) -> None:
    print(f"{'':10}", *(f"{owner:>8}" for owner in OWNERS))
    cases = []
    for folder in collections:
        scorer = held_out and held_out / f"{folder.name}.json"
        cases.append([run_case(folder, owner, work / folder.name, scorer) for owner in OWNERS])
        print(f"{folder.name:10}", *(f"{case.left:8.2f}" for case in cases[-1]), flush=True)
    print_summary(cases)


if __name__ == "__main__":
    main()
