"""Reading a catalogue that was made on another machine, beside a bare fetch of all its rows."""

import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.timing import retag, seconds
from retag.sources.catalogs import CatalogSource
from tests.catalogs import WRITERS, Item


def invent(photos: int) -> list[Item]:
    """Five of 5,000 keywords on each photo, 100 photos a folder, and file names that repeat."""
    tags = np.random.default_rng(0).zipf(1.3, (photos, 5)) % 5000
    return [
        Item(
            f"{2000 + n // 10_000}/day {n // 100}/IMG_{n % 9999:04}.JPG",
            tuple({f"Subjects|group {tag % 50}|tag {tag}" for tag in photo_tags}),
            datetime(2000, 1, 1) + timedelta(minutes=n),
            (n % 80, n % 170),
            f"camera {n % 3}",
        )
        for n, photo_tags in enumerate(tags.tolist())
    ]


def fetch_all(path: Path) -> None:
    with closing(sqlite3.connect(path)) as database:
        for (table,) in database.execute("SELECT name FROM sqlite_master").fetchall():
            database.execute(f"SELECT * FROM {table}").fetchall()


@click.command(help=__doc__)
@click.option("--photos", default=200_000, show_default=True)
def main(photos: int) -> None:
    items = invent(photos)
    names = [item.path for item in items]
    print(f"{photos:,} photos      read and match   bare fetch   ratio   retag extract")
    for program, write in WRITERS.items():
        with TemporaryDirectory() as scratch:
            root, features = Path(scratch), Path(scratch, "features.npz")
            path = write(root, items, "D:/Photos")
            np.savez(features, photos=names, features=np.ones((photos, 1)))
            ours = seconds(CatalogSource(path, root, names).read)
            bare = seconds(partial(fetch_all, path))
            inputs = "--catalog", path, "--features", features
            whole = retag("extract", root, *inputs, "--work", root / "work")
        print(
            f"{program:18} {ours:12.1f} s {bare:10.1f} s {ours / bare:7.1f}"
            f" {whole.seconds:9.1f} s, {whole.gib:.2f} GiB"
        )


if __name__ == "__main__":
    main()
