"""A photo as a small JPEG, for pages."""

import io
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.photos.pixels import read_photo


def photo_path(source: Path, name: str) -> Path:
    """Return the photo's path, and raise UnreadablePhoto if it is outside the collection.

    A file of features may give a photo any name, also one that leads out of the collection.
    """
    if Path(name).anchor or ".." in Path(name).parts:
        raise UnreadablePhoto("it is outside the collection")
    return source / name


def thumbnail(path: Path, longest: int) -> bytes:
    """Raises UnreadablePhoto."""
    jpeg = io.BytesIO()
    read_photo(path, longest).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
