"""Fits the default scorer on a folder of labelled collections, and writes it as JSON."""

import argparse
import logging
import sys
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.pipeline.configure import default_jobs
from retag.research.fitting.drawing import draw_libraries
from retag.research.fitting.labelled import read_collection
from retag.research.fitting.training import Schedule, Studied, fit_scorer
from retag.system.blocks import map_ahead

log = logging.getLogger("retag")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m retag.research.fitting", description=__doc__)
    parser.add_argument("collections", type=Path, help="a folder with a folder for each collection")
    parser.add_argument("--work", type=Path, required=True, help="where the features are kept")
    parser.add_argument("--out", type=Path, required=True, help="the scorer that is fitted on all")
    parser.add_argument(
        "--held-out", type=Path, help="also write NAME.json here, fitted without NAME"
    )
    parser.add_argument("--owners", type=int, default=36, help="simulated for each collection")
    parser.add_argument("--steps", type=int, default=Schedule.steps, help="for each network")
    options = parser.parse_args(arguments)

    labelled, checked = (options.collections.glob(f"*/{own}.csv") for own in ("truth", "checked"))
    if not (folders := {path.parent for path in labelled}):
        raise RetagError(f"no folder in {options.collections} has a truth.csv")
    folders |= {path.parent for path in checked}
    collections = [read_collection(folder, options.work) for folder in sorted(folders)]
    jobs, schedule = default_jobs(), Schedule(steps=options.steps)
    drawn = draw_libraries(collections, options.owners, np.random.default_rng(0))
    libraries = list(map_ahead(Studied, drawn, jobs))
    targets: dict[str | None, Path] = {None: options.out}
    if options.held_out:
        targets |= {own.family: options.held_out / f"{own.family}.json" for own in collections}
    for left_out, path in targets.items():
        chosen = [own for own in libraries if left_out not in own.library.families]
        if not chosen:
            raise RetagError(f"without {left_out} there is no collection to fit on")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(fit_scorer(chosen, schedule, jobs).to_json())
        log.info("Wrote %s, fitted on %d libraries.", path, len(chosen))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        main()
    except RetagError as error:
        sys.exit(str(error))
