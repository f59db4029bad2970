"""How right are the places that retag suggests and flags? Run on libraries with dates.

    python -m benchmarks.places WORK_DIR...

Each work folder needs only `retag extract`. Half of its place and event keywords are hidden, and a
suggestion is right if it is one of those. Then places are planted on photos of other trips.
"""

import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy import sparse

from retag.methods.occasions import CONFIDENCES, Evidence, Occasions, find_evidence
from retag.pipeline.knowledge.places import read_times_and_positions
from retag.pipeline.knowledge.tags import read_library
from retag.tags.geography import find_geography
from retag.tags.kinds import find_kinds
from retag.tags.library import Library
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

ROUNDS, PLANTED = 30, 10
ANOTHER_TRIP = 30 * 24 * 3600
"""A place is planted this many seconds or more from its own photos."""


def judge(library: Library, occasions: Occasions, given: np.ndarray) -> tuple[np.ndarray, ...]:
    """The n×m evidence for suggestions and the n×m flags, for an owner who gave these tags."""
    library = replace(library, given=sparse.csc_array(given, dtype=np.float32))
    kinds = find_kinds(library)
    geography = find_geography(library, kinds, occasions, {})
    occasions = replace(occasions, geography=geography)
    evidence = find_evidence(occasions, library.given.tocsr(), kinds.kinds)
    return evidence.toarray(), geography.outside.toarray()


def plant(
    truth: np.ndarray, places: np.ndarray, times: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """n×m: copies of place keywords, on photos that share no trip and no usual place with them."""
    planted, (rows, columns) = np.zeros_like(truth), truth[:, places].nonzero()
    for _ in range(100 * PLANTED):
        tag, row = places[rng.choice(columns)], rng.choice(rows)
        usual = places[truth[truth[:, tag]][:, places].mean(0) > 0.5]
        narrow = usual[truth[:, usual].mean(0) < 0.6]
        apart = np.nanmin(abs(times[truth[:, tag]] - times[row]), initial=np.inf) > ANOTHER_TRIP
        planted[row, tag] |= apart and not truth[row, narrow].any()
        if planted.sum() == PLANTED:
            break
    return planted


def measure(folder: Path, made: Counter[int], right: Counter[int]) -> None:
    work, rng = Work.reading(folder), np.random.default_rng(0)
    with work.open(Labels) as labels:
        library = read_library(work, labels.vocabulary(), labels.given())
    occasions, truth = read_times_and_positions(work), library.given.toarray() > 0
    kinds = find_kinds(library).kinds
    places, count = np.flatnonzero(kinds == "place"), Counter[str]()
    for _ in range(ROUNDS):
        hidden = truth & np.isin(kinds, ("place", "event")) & (rng.random(truth.shape) < 0.5)
        evidence, _ = judge(library, occasions, truth & ~hidden)
        made.update(evidence[evidence > 0].tolist())
        right.update(evidence[hidden].tolist())
        added = CONFIDENCES[evidence] > 0.5
        planted = plant(truth, places, occasions.times, rng)
        _, flags = judge(library, occasions, truth | planted)
        count.update(hidden=hidden.sum(), added=added.sum(), right=(added & hidden).sum())
        count.update(planted=planted.sum(), found=(flags & planted).sum())
        count.update(true=truth[:, places].sum(), alarms=(flags & truth).sum())
    print(
        f"{folder.name}: {len(places)} places. Of the suggestions "
        f"{count['right'] / count['added']:.3f} are right, and they bring back "
        f"{count['right'] / count['hidden']:.2f} of the hidden. {count['found']} of "
        f"{count['planted']} planted are flagged, and {count['alarms']} of {count['true']} true."
    )


def main(folders: list[str]) -> None:
    made, right = Counter[int](), Counter[int]()
    for folder in folders:
        measure(Path(folder), made, right)
    print("| Evidence | Suggestions | Right | Stated |\n|---|---|---|---|")
    for own in sorted(made):
        share, name = right[own] / made[own], Evidence(own).name.lower().replace("_", " ")
        print(f"| {name} | {made[own]:,} | {share:.3f} | {CONFIDENCES[own]:.2f} |")


if __name__ == "__main__":
    main(sys.argv[1:])
