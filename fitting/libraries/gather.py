"""Make the real libraries that the scorer is fitted on, from their public repositories.

    python -m fitting.libraries.gather CLONES OUT [NAME ...]

CLONES holds a clone of each repository of sources.csv, as OWNER+NAME/repo. Each library is
written to OUT/NAME, numbered by time, with nothing but keywords, date and position inside its
photos. ExifTool must be installed.
"""

import argparse
import csv
import json
import random
import re
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps

MOST_PHOTOS = 400
LONGEST_SIDE = 384
LARGEST_FILE = 4 * 2**20  # The verdicts were made on clones that lacked larger files.

Metadata = dict[str, Any]


class Snapshot:
    """The files of a repository at one commit."""

    def __init__(self, clone: Path, commit: str) -> None:
        self.git = ["git", "-C", str(clone)]
        self.commit = commit
        listing = subprocess.check_output([*self.git, "ls-tree", "-rlz", commit], text=True)
        sizes = re.findall(r" (\d+)\t([^\0]+)", listing)
        self.paths = [path for size, path in sizes if int(size) < LARGEST_FILE]

    def read(self, path: str) -> bytes:
        """Return the content of one file."""
        return subprocess.check_output([*self.git, "cat-file", "blob", f"{self.commit}:{path}"])


def find_photos(snapshot: Snapshot, pattern: str) -> Iterator[tuple[str, Metadata]]:
    """Yield the photos that the pattern matches, and the covers of Hugo posts with their tags."""
    for path in filter(re.compile(pattern).fullmatch, snapshot.paths):
        if not path.endswith(".md"):
            yield path, {}
            continue
        post = tomllib.loads(snapshot.read(path).decode().split("+++")[1])
        cover = post["cover"].lstrip("/")
        if cover in snapshot.paths:
            yield cover, {"Subject": post["tags"]}


def read_metadata(photo_folder: Path) -> dict[str, Metadata]:
    """Return the keywords, date and rounded position of each photo, by its file name."""
    fields = ["-Subject", "-Keywords", "-HierarchicalSubject", "-DateTimeOriginal"]
    fields += ["-Composite:GPSLatitude", "-Composite:GPSLongitude"]
    output = subprocess.check_output(["exiftool", "-q", "-j", "-n", *fields, photo_folder])
    photos = {Path(row.pop("SourceFile")).name: row for row in json.loads(output)}
    for metadata in photos.values():
        if keywords := metadata.pop("Keywords", None):
            metadata.setdefault("Subject", keywords)
        for axis in ("GPSLatitude", "GPSLongitude"):
            if degrees := metadata.pop(axis, None):
                metadata[f"XMP:{axis}"] = round(degrees, 2)
    return photos


def choose_photos(photos: dict[str, Metadata]) -> list[str]:
    """Draw from the photos, in order of time. Of those with one time, keep one with keywords."""
    names = sorted(photos, key=lambda name: ("Subject" in photos[name], name))
    by_time = {photos[name].get("DateTimeOriginal", name): name for name in names}
    times = random.Random(0).sample(sorted(by_time), min(MOST_PHOTOS, len(by_time)))
    return [by_time[time] for time in sorted(times)]


def shrink(source: Path, target: Path) -> None:
    """Save a small upright copy of a photo, without its metadata."""
    with Image.open(source) as image:
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        ImageOps.exif_transpose(image).convert("RGB").save(target, quality=85, comment=b"")


def make_library(snapshot: Snapshot, pattern: str, library: Path) -> None:
    """Write one library. Files of one name are taken for versions of one photo."""
    library.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as temporary:
        originals = Path(temporary)
        posts = {}
        for path, post in find_photos(snapshot, pattern):
            (originals / Path(path).name).write_bytes(snapshot.read(path))
            posts[Path(path).name] = post
        photos = {name: row | posts[name] for name, row in read_metadata(originals).items()}
        rows = []
        for number, name in enumerate(choose_photos(photos), 1):
            target = library / f"{number:04}.jpg"
            shrink(originals / name, target)
            rows.append({"SourceFile": str(target), **photos[name]})
    command = ["exiftool", "-q", "-n", "-overwrite_original", "-json=-", str(library)]
    subprocess.run(command, input=json.dumps(rows, ensure_ascii=False).encode(), check=True)


def main() -> None:
    """Make the libraries that are named, or all of them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*")
    arguments = parser.parse_args()
    with Path(__file__).with_name("sources.csv").open(encoding="utf-8") as table:
        for source in csv.DictReader(table):
            if source["name"] in arguments.names or not arguments.names:
                clone = arguments.clones / source["repository"].replace("/", "+") / "repo"
                snapshot = Snapshot(clone, source["commit"])
                make_library(snapshot, source["files"], arguments.out / source["name"])


if __name__ == "__main__":
    main()
