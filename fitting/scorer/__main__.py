"""Fits the default scorer on a folder of collections, and reports on those that were left out."""

import argparse
import json
import logging
import sys
import zlib
from pathlib import Path

import numpy as np

from fitting.scorer.cases import Case, cases_of, made_up_cases
from fitting.scorer.collections import Collection, read_collection
from fitting.scorer.report import report
from fitting.scorer.training import Schedule, fit
from retag.errors import RetagError
from retag.methods.learning.network import Scorer
from retag.settings import Settings


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m fitting.scorer", description=__doc__)
    parser.add_argument("collections", type=Path, help="a folder with a folder for each collection")
    parser.add_argument("--work", type=Path, required=True, help="where the features are kept")
    parser.add_argument("--out", type=Path, required=True, help="the scorer that is fitted on all")
    parser.add_argument("--held-out", type=Path, help="write NAME.json here, fitted without NAME")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--scenes", type=int, default=32, help="drawn from each collection")
    parser.add_argument("--steps", type=int, default=Schedule.steps, help="for each network")
    options = parser.parse_args(arguments)

    folders = sorted(path for path in options.collections.glob("*") if path.is_dir())
    if len(folders) < 2:
        raise RetagError(f"{options.collections} must hold a folder for each of some collections")
    collections = [read_collection(folder, options.work) for folder in folders]
    fold_of = _deal(collections, options.folds)
    cases: list[Case] = []
    for collection in collections:
        cases += cases_of(collection, options.scenes, _random(collection.name))
    folds = [fold_of[case.family] for case in cases]
    made_up = list(made_up_cases(2 * options.scenes, _random("")))
    folds += [number * options.folds // len(made_up) for number in range(len(made_up))]

    fitted = fit(cases + made_up, folds, Schedule(steps=options.steps))
    _write(fitted.scorers[-1], options.out)
    for collection in collections if options.held_out else ():
        scorer = fitted.scorers[fold_of[collection.family]]
        _write(scorer, options.held_out / f"{collection.name}.json")
    print("\n".join(report(cases, fitted.probabilities[: len(cases)], Settings.confidence)))


def _deal(collections: list[Collection], folds: int) -> dict[str, int]:
    """Returns each family's fold. The real libraries are dealt out first, and then the others."""
    order = sorted(collections, key=lambda collection: "owner" not in collection.owners)
    families = dict.fromkeys(collection.family for collection in order)
    return {family: number % folds for number, family in enumerate(families)}


def _random(name: str) -> np.random.Generator:
    """A collection's draws depend on its name alone, whichever others there are."""
    return np.random.default_rng(zlib.crc32(name.encode()))


def _write(scorer: Scorer, path: Path) -> None:
    def plain(array: np.ndarray) -> list:
        return (array if array.dtype.kind == "U" else array.astype(float).round(4)).tolist()

    networks = [{name: plain(array) for name, array in vars(one).items()} for one in scorer]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(networks, separators=(",", ":")).replace("],", "],\n") + "\n")


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        main()
    except RetagError as error:
        sys.exit(str(error))
