"""How the default run grows with the photos, and the queries beside Python's own start."""

from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.synthetic import collection
from benchmarks.timing import python, retag

SIZES = ((25_000, 200), (250_000, 200), (300_000, 600))
QUERIES = (("status",), ("rank", "tag7"), ("inspect", "scores"), ("inspect", "--tag", "tag7"))


@click.command(help=__doc__)
def main() -> None:
    times = []
    for photos, tags in SIZES:
        with TemporaryDirectory() as scratch:
            work = "--work", Path(scratch, "work")
            cost = retag("run", *collection(Path(scratch, "source"), photos, tags, 768), *work)
            times.append(cost.seconds)
            print(
                f"{photos:7,} photos, {tags} tags {cost.seconds:6.1f} s {cost.gib:5.2f} GiB   "
                f"{cost.seconds / times[0]:.1f} times the first"
            )
            start = min(python("-c", "import h5py").seconds for _ in range(3))
            for query in QUERIES:
                took = min(retag(*query, *work).seconds for _ in range(3))
                print(f"    {' '.join(query):20}{took:5.2f} s  {took / start:.1f} × import h5py")


if __name__ == "__main__":
    main()
