"""`retag update` on 40 new photos in a library of 30,000, as a share of the first run's time.

The first run's time is that of the real model on a sample of camera-sized photos, scaled to the
library, plus the measured time of all else. So that the library is ready in minutes, its photos are
small and share a few hundred pictures, whose features are computed once. Each has its own keywords.
The new photos have 12 megapixels and no keywords.
"""

import csv
import os
import random
import shutil
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.large_photos import PACKET, SAMPLE, scenes, write_jpegs
from benchmarks.timing import retag

NEW = 40


def timed(*arguments: object) -> tuple[float, float]:
    """Run a command, and return its seconds on the clock and on the processor."""
    return retag(*arguments)[:2]


def write_library(source: Path, photos: int, pictures: int, tags: int) -> None:
    """A photo has most of its scene's true keywords, and one of `tags` more that mean nothing."""
    with (SAMPLE / "truth.csv").open(newline="") as lines:
        rows = list(csv.reader(lines))[1 : pictures + 1]
    chance = random.Random(0)
    for number in range(photos):
        name, true = rows[number % pictures]
        given = [tag for tag in true.split(", ") if chance.random() < 0.9]
        given.append(f"tag {number % pictures % tags}")
        packet = PACKET.format("".join(f"<rdf:li>{tag}</rdf:li>" for tag in given)).encode()
        segment, jpeg = b"http://ns.adobe.com/xap/1.0/\0" + packet, (SAMPLE / name).read_bytes()
        path = source / f"{number // 100}/{number}.jpg"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(
            jpeg[:2] + b"\xff\xe1" + (len(segment) + 2).to_bytes(2) + segment + jpeg[2:]
        )


@click.command(help=__doc__)
@click.option("--photos", default=30_000, show_default=True)
@click.option("--pictures", default=300, show_default=True, help="Different ones among them.")
@click.option("--tags", default=180, show_default=True)
def main(photos: int, pictures: int, tags: int) -> None:
    with TemporaryDirectory() as folder:
        source, work, large = (Path(folder, name) for name in ("source", "work", "large"))
        write_library(source, photos, pictures, tags)
        rest = timed("run", source, "--work", work)
        retag("export", "--work", work, "--xmp")
        retag("run", "--work", work)

        # The difference between two samples leaves out the time to start and to load the model.
        (large / "all").mkdir(parents=True)
        write_jpegs(large / "all", 2 * NEW)
        (large / "few").mkdir()
        for path in sorted((large / "all").iterdir())[:8]:
            shutil.copy(path, large / "few")
        few, many = (timed("extract", large / n, "--work", f"{work}-{n}") for n in ("few", "all"))
        each = [(slow - quick) / (2 * NEW - 8) for slow, quick in zip(many, few, strict=True)]
        first = [
            per_photo * (photos - pictures) + other
            for per_photo, other in zip(each, rest, strict=True)
        ]

        (source / "new").mkdir()
        for number, (photo, _) in enumerate(islice(scenes(), NEW)):
            photo.save(source / f"new/{number}.jpg", quality=92)
        update = timed("update", "--work", work, "--xmp")
        written = len(list((source / "new").glob("*.xmp")))
    print(
        f"{photos:,} photos, {os.cpu_count()} cores; {written} of the {NEW} new ones got keywords"
    )
    for name, all_, new in zip(("clock", "processor"), first, update, strict=True):
        print(f"{name}: first run {all_:,.0f} s, update {new:.1f} s, which is 1/{all_ / new:.0f}")


if __name__ == "__main__":
    main()
