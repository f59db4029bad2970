"""A photo as a small JPEG, for pages."""

import io
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.photos.pixels import read_photo
from retag.photos.regions import read_marked, split_box_name

CLOSE_UP = 320
"""A picture of a box that is no larger than this shows only the box's surroundings."""


def photo_path(source: Path, name: str) -> Path:
    """Return the photo's path, and raise UnreadablePhoto if it is outside the collection.

    A file of features may give a photo any name, also one that leads out of the collection.
    """
    if Path(name).anchor or ".." in Path(name).parts:
        raise UnreadablePhoto("it is outside the collection")
    return source / name


def thumbnail(path: Path, longest: int) -> bytes:
    """Return the photo, or a box outlined on its photo. Raises UnreadablePhoto."""
    name, key = split_box_name(path.name)
    path, jpeg = path.with_name(name), io.BytesIO()
    shown = (
        read_marked(path, key, longest, longest <= CLOSE_UP) if key else read_photo(path, longest)
    )
    shown.save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
