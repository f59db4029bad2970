"""Does a run leave a collection's tags better than it found them?

COLLECTIONS are folders with `photos/`, `truth.csv`, the simulated owners' tables `slips.csv`,
`backlog.csv` and `sparse.csv`, and any tables `real*.csv` of real people's labels. Every suggestion
is applied, and the errors are counted.
"""

import csv
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from retag import api
from retag.settings import SURE
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work

OWNERS = ("truth", "slips", "backlog", "sparse")
BANDS = 5
Pairs = set[tuple[str, str]]


class Case(NamedTuple):
    left: float
    """Errors afterwards as a share of those before; for `truth`, changes in 100 tags."""
    wrong_tags: int
    changes: np.ndarray
    """A row for each: its confidence, whether it is right, and whether it is a removal."""

    @classmethod
    def of(cls, given: Pairs, truth: Pairs, changed: dict[tuple[str, str], float]) -> "Case":
        rows = [(sure, (p in truth) != (p in given), p in given) for p, sure in changed.items()]
        before, after = len(given ^ truth), len(given ^ changed.keys() ^ truth)
        changes = np.array(rows, float).reshape(-1, 3)
        return cls(after / (before or len(truth) / 100), len(given - truth), changes)


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def read_pairs(path: Path) -> Pairs:
    return {(row["photo"], row["tag"]) for row in read_rows(path)}


def run_retag(folder: Path, tables: list[str], work: Path, scorer: Path | None) -> dict[str, Case]:
    cases, truth = {}, read_pairs(folder / "truth.csv")
    for table in tables:
        api.run(folder / "photos", work, tags=folder / f"{table}.csv", scorer=scorer)
        rows = [row for row in read_rows(work / "tags.csv") if row["action"] != "keep"]
        changed = {(row["photo"], row["tag"]): float(row["confidence"]) for row in rows}
        cases[table] = Case.of(given := read_pairs(folder / f"{table}.csv"), truth, changed)
        if table == "slips" or table.startswith("real"):
            estimate = api.suspects(work, duplicates=False).expected_errors
            lacks = (given - truth, truth - given)
            wrong, missing = ([photo for photo, _ in pairs] for pairs in lacks)
            errors = sum(max(wrong.count(p), missing.count(p)) for p in {*wrong, *missing})
            print(f"  {table}: {estimate:.0f} errors estimated, of {errors}")
    return cases


def run_cleanlab(folder: Path, tables: list[str], work: Path) -> dict[str, Case]:
    """The simulated owners get the setting that is best for `slips`, and a real table its own."""
    from benchmarks import cleanlab_peer

    with Work.reading(work).open(Features) as made:
        photos, features = made.photos(), made.rows()[:][made.picture_of()].astype(np.float32)
    truth = read_pairs(folder / "truth.csv")
    tags, tried = sorted({tag for _, tag in truth}), defaultdict(dict)
    for table in tables:
        given = read_pairs(folder / f"{table}.csv")
        data = cleanlab_peer.Collection(
            features, np.array([[(p, t) in given for t in tags] for p in photos])
        )
        for fit in cleanlab_peer.fit_all(data):
            for name, repaired in cleanlab_peer.repaired(data, fit):
                changed = {(photos[i], tags[j]): 0 for i, j in np.argwhere(repaired != data.given)}
                tried[table][fit.name, name] = Case.of(given, truth, changed)
    best = {table: min(cases, key=lambda s: cases[s].left) for table, cases in tried.items()}
    shared = min(
        set.intersection(*(set(tried[t]) for t in OWNERS)), key=lambda s: tried["slips"][s].left
    )
    return {table: tried[table][shared if table in OWNERS else best[table]] for table in tables}


def print_summary(collections: list[dict[str, Case]]) -> None:
    every = [(table, case) for cases in collections for table, case in cases.items()]
    slips = [cases["slips"] for cases in collections]
    removals = [case.changes[case.changes[:, 2] > 0, 1] for case in slips]
    changes = np.vstack([case.changes for _, case in every])
    bands = np.array_split(changes[changes[:, 0].argsort(kind="stable")], BANDS)
    figures = {table: np.mean([cases[table].left for cases in collections]) for table in OWNERS} | {
        "worst case": max(case.left for table, case in every if table != "truth"),
        "wrong tags found": np.mean(
            [right.sum() / case.wrong_tags for right, case in zip(removals, slips, strict=True)]
        ),
        "removals right": np.concatenate(removals).mean(),
    }
    if changes[:, 0].any():
        figures["sure changes right"] = changes[changes[:, 0] >= SURE, 1].mean()
        figures["calibration gap"] = np.mean([abs(b[:, 0].mean() - b[:, 1].mean()) for b in bands])
    for name, value in figures.items():
        print(f"{name:20}{value:.3f}")


@click.command(help=__doc__)
@click.argument("work", type=Path)
@click.argument("collections", type=Path, nargs=-1, required=True)
@click.option("--held-out", type=Path, help="Score each collection by NAME.json of this folder.")
@click.option("--cleanlab", is_flag=True, help="Run it instead, on the features that WORK holds.")
def main(work: Path, collections: list[Path], held_out: Path | None, cleanlab: bool) -> None:
    results = []
    for folder in collections:
        tables = [*OWNERS, *sorted(table.stem for table in folder.glob("real*.csv"))]
        if cleanlab:
            cases = run_cleanlab(folder, tables, work / folder.name)
        else:
            scorer = held_out and held_out / f"{folder.name}.json"
            cases = run_retag(folder, tables, work / folder.name, scorer)
        print(
            f"{folder.name:14}", *(f"{t} {case.left:.2f} " for t, case in cases.items()), flush=True
        )
        results.append(cases)
    print_summary(results)


if __name__ == "__main__":
    main()
