"""This checkout beside the last release: first runs, learning from features, and an export."""

import compileall
import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import click

from benchmarks.large_photos import SAMPLE, write_heics, write_jpegs
from benchmarks.timing import retag

RELEASE = "ebbadab"


@click.command(help=__doc__)
@click.option("--photos", default=400, show_default=True, help="JPEGs; a sixth as many HEICs.")
@click.option("--source", type=Path, help="A library to learn from, with --features.")
@click.option("--features", type=Path)
def main(photos: int, source: Path | None, features: Path | None) -> None:
    def compare(what: str, count: int, *arguments: object) -> None:
        """Each keeps its best of `count` runs, so the first may fill the caches."""
        runs = [
            [retag(*arguments, "--work", mkdtemp(dir=scratch), folder=code) for code in versions]
            for _ in range(count)
        ]
        for clock in ("seconds", "processor_seconds"):
            now, then = (min(getattr(run[side], clock) for run in runs) for side in (0, 1))
            print(f"{what:22}{now:6.1f} {clock:18} release {then:6.1f}, {then / now:.2f} times")

    def sidecars_a_second(code: Path, source: Path, features: Path) -> float:
        """The two releases suggest other tags, so each has its own number of sidecars."""
        copy, work = Path(mkdtemp(dir=scratch)) / "photos", mkdtemp(dir=scratch)
        shutil.copytree(source, copy)
        retag("run", copy, "--features", features.resolve(), "--work", work, folder=code)
        before = len(list(copy.rglob("*.xmp")))
        os.sync()
        cost = retag("export", "--xmp", "--changes", "all", "--work", work, folder=code)
        return (len(list(copy.rglob("*.xmp"))) - before) / cost.seconds

    with TemporaryDirectory() as scratch:
        release, few, jpegs, heics = (Path(mkdtemp(dir=scratch)) for _ in range(4))
        subprocess.run(f"git archive {RELEASE} retag | tar -xC {release}", shell=True, check=True)
        versions = SAMPLE.parent, release
        for code in versions:
            compileall.compile_dir(code / "retag", quiet=1)
        if source and features:
            learn = "run", source.resolve(), "--features", features.resolve()
            compare("features to tags.csv", 5, *learn)
            rates = [[sidecars_a_second(c, source, features) for c in versions] for _ in range(3)]
            now, then = map(max, zip(*rates, strict=True))
            print(f"export --xmp: {now:.0f} a second, release {then:.0f}, {now / then:.2f} times")
        if photos:
            write_jpegs(few, 16), write_jpegs(jpegs, photos), write_heics(heics, photos // 6)
            for code in versions:  # converts the model, and reads the tags' names
                retag("run", few, "--work", mkdtemp(dir=scratch), folder=code)
            compare(f"{photos} JPEGs, run", 1, "run", jpegs)
            compare(f"{photos // 6} HEICs, extract", 1, "extract", heics)


if __name__ == "__main__":
    main()
