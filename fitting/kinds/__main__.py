"""Fit `retag/tags/weights.json`, and print how it does on what it has not seen.

    python -m fitting.kinds WORK_ROOT CLONES

WORK_ROOT has a finished work folder for each library of `labels.toml`, under its name. Its other
work folders are taken for labelled collections. CLONES has the repositories of the keyword lists.
"""

import sys
from pathlib import Path

import numpy as np

from fitting.kinds.classifier import fit_kinds, report, sort_of
from fitting.kinds.examples import (
    LABELS,
    Example,
    keyword_lists,
    labelled_collection,
    real_library,
    thinned,
    undated,
)
from fitting.kinds.filling import fit_filling
from fitting.kinds.regression import write_weights
from fitting.kinds.simulated import simulate
from retag.tags.filling import FILLED

SIMULATED = 50
FEWEST_PLACED = 40
"""A library is too small for hiding its places if it has fewer uses of them."""


def gather(root: Path, clones: Path, rng: np.random.Generator) -> tuple[list[Example], int]:
    """Return all examples, and how many of the first of them are measured on."""
    libraries = [real_library(root / name) for name in LABELS["libraries"]]
    largest = max(
        (example.library for example in libraries), key=lambda library: library.given.shape
    )
    measured = [*libraries, *keyword_lists(clones, largest, rng)]
    for folder in sorted(root.iterdir()):
        if sort_of(folder.name) == "collection":
            measured += labelled_collection(folder, rng)
    varied = [
        example._replace(library=library)
        for example in libraries
        for library in (thinned(example.library, 0.5, rng), undated(example.library))
    ]
    return measured + varied + simulate(largest, SIMULATED, rng), len(measured)


def main(root: Path, clones: Path) -> None:
    rng = np.random.default_rng(0)
    examples, measured = gather(root, clones, rng)
    for with_text in (False, True):
        print("\nWith" if with_text else "Without", "a model that reads text")
        found, weights = fit_kinds(examples, with_text)
        for sort in ("library", "list", "collection"):
            report(examples[:measured], found[:measured], sort)
    dated = [
        number
        for number, (_, library, labels) in enumerate(examples[: len(LABELS["libraries"])])
        if library.occasions.are_known
        and library.uses[np.isin(labels, FILLED)].sum() >= FEWEST_PLACED
    ]
    fit_filling([examples[n] for n in dated], [weights[n] for n in dated], rng)
    write_weights()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
