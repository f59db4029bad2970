"""How many planted copies the pixels alone find in each of the FOLDERS of photos.

A copy is turned by a right angle, cropped by a fifth of both sides at a random place, or both,
and saved again as a JPEG. `others` are the further pairs that were found, true copies or not.
"""

import io
from pathlib import Path

import click
import numpy as np
from PIL import Image

from retag.methods.suspects import duplicates
from retag.photos.pixels import read_photo, read_square

MOST_PHOTOS, PLANTED = 500, 30


def altered(photo: Image.Image, number: int, random: np.random.Generator) -> Image.Image:
    if number % 3:
        corner = 0.2 * random.random(2)
        photo = photo.crop(tuple(np.r_[corner, corner + 0.8] * (photo.size * 2)))
    if number % 3 < 2:
        photo = photo.rotate(90 * random.integers(1, 4), expand=True)
    photo.save(jpeg := io.BytesIO(), "JPEG", quality=80)
    return Image.open(jpeg)


@click.command(help=__doc__)
@click.argument("folders", type=Path, nargs=-1, required=True)
def main(folders: list[Path]) -> None:
    random, side = np.random.default_rng(0), duplicates.THUMBNAIL_SIDE
    for folder in folders:
        paths = sorted(folder.rglob("*.jpg"))[:MOST_PHOTOS]
        copies = [altered(read_photo(paths[n], 1000), n, random) for n in range(PLANTED)]
        squares = [read_square(photo, side, Image.Resampling.BOX) for photo in paths + copies]
        thumbnails = np.mean(squares, axis=3).astype(np.uint8)
        found = {
            tuple(sorted(pair))
            for pair in duplicates.pixel_candidates(thumbnails, jobs=1)
            if duplicates.pixel_correlation(*thumbnails[list(pair)]) >= duplicates.MIN_CORRELATION
        }
        planted = {(number, len(paths) + number) for number in range(PLANTED)}
        print(f"{folder}: {len(found & planted)} of {PLANTED}, and {len(found - planted)} others")


if __name__ == "__main__":
    main()
