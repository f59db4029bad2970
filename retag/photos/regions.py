"""A box on a photo as a picture of its own.

It is named `PHOTO#LEFT,TOP,RIGHT,BOTTOM`, with its edges as shares of the upright photo. A fifth
number tells apart boxes that have the same edges.
"""

import re
from collections.abc import Sequence
from pathlib import Path

from PIL import Image, ImageDraw

from retag.photos.pixels import read_photo

MARGIN_SHARE, MARGIN_PIXELS = 0.1, 12
"""A crop reaches past each edge by both of these, so a small box shows most of its surroundings."""
ENOUGH_PIXELS = 256
"""A photo is decoded just large enough to give its smallest box this many pixels across."""
_BOX_NAME = re.compile(r"(.+)#((?:[01]\.\d+,){3}[01]\.\d+(?:,\d+)?)", re.DOTALL)


def split_box_name(name: str) -> tuple[str, str]:
    """Return the photo's name and the box's key. The key of a whole photo is empty."""
    return (match[1], match[2]) if (match := _BOX_NAME.fullmatch(name)) else (name, "")


def edges(key: str) -> list[float]:
    """Return a box's left, top, right and bottom."""
    return [float(edge) for edge in key.split(",")[:4]]


def read_crops(path: Path, keys: Sequence[str]) -> list[Image.Image]:
    """Decode a photo once, and return each of its boxes with a margin."""
    smallest = min(max(right - left, low - top) for left, top, right, low in map(edges, keys))
    photo = read_photo(path, round(ENOUGH_PIXELS / max(smallest, 1e-4)))
    return [photo.crop(_around(photo, key, MARGIN_SHARE, MARGIN_PIXELS)) for key in keys]


def read_marked(path: Path, key: str, longest: int, close_up: bool) -> Image.Image:
    """Return the photo with the box outlined, or only the part of it that is near the box."""
    photo = read_photo(path, 4 * longest if close_up else longest)
    near = _around(photo, key, 1, longest // 6) if close_up else (0, 0, *photo.size)
    line = max(round(max(near[2] - near[0], near[3] - near[1]) / 250), 1)
    for colour, width in (("black", 3 * line), ("yellow", 2 * line)):
        outline = _around(photo, key, 0, width)
        ImageDraw.Draw(photo).rectangle(outline, outline=colour, width=width)
    photo = photo.crop(near)
    photo.thumbnail((longest, longest))
    return photo


def _around(photo: Image.Image, key: str, share: float, pixels: int) -> tuple[int, int, int, int]:
    """Return a box's edges in pixels, moved outwards by a share of its size and some pixels."""
    (left, top, right, bottom), (width, height) = edges(key), photo.size
    across, down = share * (right - left), share * (bottom - top)
    return (
        max(round((left - across) * width) - pixels, 0),
        max(round((top - down) * height) - pixels, 0),
        min(round((right + across) * width) + pixels, width),
        min(round((bottom + down) * height) + pixels, height),
    )
