"""What the detection formats share: boxes, and the keys that tell one photo's boxes apart."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError
from retag.sources.corrections import Correction, Dataset

Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the upright picture's width and height."""
Shape = tuple[str, Rectangle | None]
"""An annotation's class and rectangle. COCO's crowds have none, nor has an empty box."""


class Box(NamedTuple):
    photo: str
    key: str
    """Made from the rectangle, so that it survives a new class and edits to the other boxes."""
    label: str
    rectangle: Rectangle


class BoxDataset(Dataset):
    """A detection data set: COCO, YOLO or Pascal VOC."""

    @abstractmethod
    def shapes(self) -> Iterator[tuple[str, list[Shape]]]:
        """Yield each photo with its annotations. An outline counts as the rectangle around it."""

    def boxes(self) -> list[Box]:
        return [
            Box(photo, key, label, sides)
            for photo, shapes in self.shapes()
            for key, (label, sides) in _keyed(shapes)
            if sides
        ]

    def report_unmatched(self, names: Sequence[str], matched: Sequence[str | None]) -> None:
        """Warn of the data set's photos that are not there, and fail if none is."""
        if not any(matched):
            example = f", such as {names[0]}," if names else ""
            none = f"none of the photos that {self.path} names{example}"
            raise RetagError(f"{none} is in {self.root}")
        self.warn_of_strays([name for name, photo in zip(names, matched, strict=True) if not photo])


def relabelled(shapes: Sequence[Shape], correction: Correction) -> list[str | None]:
    """Return the class that each of one photo's annotations is to have, or None if it goes."""
    return [correction.of(label, key) for key, (label, _) in _keyed(shapes)]


def _keyed(shapes: Sequence[Shape]) -> Iterator[tuple[str, Shape]]:
    """Yield each of one photo's annotations with its key, which is "" if it has no rectangle."""
    times = Counter[str]()
    for shape in shapes:
        key = ",".join(f"{side:.4f}" for side in shape[1] or ())
        times[key] += 1
        yield f"{key},{times[key]}" if key and times[key] > 1 else key, shape


def rectangle(corners: Sequence[float], size: Sequence[float] = (1, 1)) -> Rectangle | None:
    """Return the part of the picture that the points `x, y, x, y, ...` span, if any."""
    if not (size[0] > 0 and size[1] > 0):
        return None
    xs, ys = [x / size[0] for x in corners[::2]], [y / size[1] for y in corners[1::2]]
    left, top = max(min(xs), 0.0), max(min(ys), 0.0)
    right, bottom = min(max(xs), 1.0), min(max(ys), 1.0)
    return (left, top, right, bottom) if left < right and top < bottom else None


def picture_size(stated: Sequence[object], photo: Path) -> Sequence[float]:
    """Return the width and height that a data set states, or else the photo's. Unknown is 0."""
    from PIL import ExifTags, Image

    with suppress(ValueError):
        size = [float(str(side)) for side in stated]
        if min(size) > 0:
            return size
    with suppress(OSError, Image.DecompressionBombError), Image.open(photo) as image:
        is_turned = image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return image.size[::-1] if is_turned else image.size
    return 0, 0
