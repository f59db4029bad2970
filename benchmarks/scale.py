"""Each command on a large collection with features from a file, beside its first run."""

import shlex
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.synthetic import collection
from benchmarks.timing import retag

COMMANDS = (
    "run",
    "decide --confidence 0.5",
    "status",
    "tags",
    "rank tag7",
    "rank 0000007.jpg",
    "inspect --tag tag7",
    "inspect --photo 0000007.jpg",
    "suspects",
    "report",
    "tidy --plan plan.csv",
    "export --dataset corrected.csv",
    "evaluate --truth source/tags.csv",
)


@click.command(help=__doc__)
@click.option("--photos", default=100_000, show_default=True)
@click.option("--tags", default=200, show_default=True)
def main(photos: int, tags: int) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        first = ["run", *collection(folder / "source", photos, tags, 768)]
        commands = {"the first run": first} | {line: shlex.split(line) for line in COMMANDS}
        costs = []
        for line, arguments in commands.items():
            costs.append(cost := retag(*arguments, "--work", "work", folder=folder))
            share = cost.processor_seconds / costs[0].processor_seconds
            print(
                f"{line:34}{cost.seconds:6.1f} s, {cost.processor_seconds:5.1f} on the processor "
                f"({share:4.0%}), {cost.gib:.2f} GiB",
                flush=True,
            )


if __name__ == "__main__":
    main()
