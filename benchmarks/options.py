"""What the paper preset's options cost and save, on a copy of a finished WORK folder."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import retag
from retag import api
from retag.research.markdown import markdown_table

TRIALS = (
    "",
    "--partition 4",
    "--partition 16",
    "--rounds 2",
    "--rounds 3",
    "--graph-search approximate",
)


@click.command(help=__doc__)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
@click.argument("truth", type=click.Path(exists=True, path_type=Path))
def main(work: Path, truth: Path) -> None:
    rows = [["Options", "F, five best", "mAP", "Seconds", "GiB"]]
    for trial in TRIALS:
        with TemporaryDirectory() as copy:
            for path in [work / "retag.json", *work.glob("*.h5")]:
                if path.name != "scores.h5":
                    shutil.copy2(path, copy)
            cost = retag("run", "--work", copy, *trial.split())
            figures = api.evaluate(copy, truth)
        quality = (f"{figures[key]:.3f}" for key in ("f_top5", "map"))
        rows.append([trial or "none", *quality, f"{cost.seconds:.1f}", f"{cost.gib:.2f}"])
    print(markdown_table(rows))


if __name__ == "__main__":
    main()
