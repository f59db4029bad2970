"""A fingerprint of a file's content."""

import hashlib
from pathlib import Path


def file_digest(path: Path) -> str:
    """Return a short hash of the file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
