"""A photo as a small JPEG, for pages."""

import io
from pathlib import Path

from retag.files.sources.pixels import read_photo


def thumbnail(path: Path, longest: int) -> bytes:
    """Raises UnreadablePhoto."""
    jpeg = io.BytesIO()
    read_photo(path, longest).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
