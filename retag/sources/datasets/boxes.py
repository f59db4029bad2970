"""The boxes of a detection data set, and the keys that tell one photo's boxes apart."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the upright picture's width and height."""


class Box(NamedTuple):
    photo: str
    key: str
    """Made from the rectangle, so that it survives a new class and edits to the other boxes."""
    label: str
    rectangle: Rectangle


def rectangle(corners: Sequence[float], size: Sequence[float] = (1, 1)) -> Rectangle | None:
    """Return the part of the picture that the points `x, y, x, y, ...` span, if any."""
    if not (size[0] > 0 and size[1] > 0):
        return None
    xs, ys = [x / size[0] for x in corners[::2]], [y / size[1] for y in corners[1::2]]
    left, top = max(min(xs), 0.0), max(min(ys), 0.0)
    right, bottom = min(max(xs), 1.0), min(max(ys), 1.0)
    return (left, top, right, bottom) if left < right and top < bottom else None


def box_keys(rectangles: Iterable[Rectangle | None]) -> list[str]:
    """Return a key for each of one photo's annotations, and "" for one that has no rectangle."""
    keys, times = [], Counter[str]()
    for sides in rectangles:
        key = ",".join(f"{side:.4f}" for side in sides or ())
        times[key] += 1
        keys.append(f"{key},{times[key]}" if key and times[key] > 1 else key)
    return keys


def boxes_of(photo: str, shapes: Sequence[tuple[str, Rectangle | None]]) -> list[Box]:
    """Return the boxes among one photo's annotations, each of which is a class and a rectangle."""
    keys = box_keys(sides for _, sides in shapes)
    keyed = zip(keys, shapes, strict=True)
    return [Box(photo, key, label, sides) for key, (label, sides) in keyed if sides]


def picture_size(stated: Sequence[object], photo: Path) -> Sequence[float]:
    """Return the width and height that a data set states, or else the photo's. Unknown is 0."""
    from PIL import ExifTags, Image

    try:
        size = [float(str(side)) for side in stated]
        if min(size) > 0:
            return size
    except ValueError:
        pass
    try:
        with Image.open(photo) as image:
            is_turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
            return image.size[::-1] if is_turned else image.size
    except (OSError, Image.DecompressionBombError):
        return 0, 0
