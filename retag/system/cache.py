"""The user's cache: what all work folders share, and can be made again."""

import os
from collections.abc import Callable
from pathlib import Path

from platformdirs import user_cache_path

from retag.errors import RetagError
from retag.system.atomic import replacing

VARIABLE = "RETAG_CACHE"


class CacheUnwritable(RetagError):
    """The cache's folder cannot be made or written to."""


def cache_path(name: str) -> Path:
    """Return the path of `name` in the cache, after making its folder."""
    path = Path(os.environ.get(VARIABLE) or user_cache_path("retag", appauthor=False)) / name
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unwritable(path, error.strerror) from None
    return path


def cached_file(name: str, write: Callable[[Path], object]) -> Path:
    """Return the path of `name` in the cache, after calling `write(path)` if it is missing.

    Of two runs that need it at once, one waits for the other.
    """
    path = cache_path(name)
    if not path.exists():
        from filelock import FileLock

        try:
            with FileLock(f"{path}.lock"):
                if not path.exists():
                    with replacing(path) as draft:
                        write(draft)
        except OSError as error:
            raise unwritable(path, error.strerror) from None
    return path


def unwritable(path: Path, cause: object) -> CacheUnwritable:
    return CacheUnwritable(f"cannot write to {path.parent} ({cause}); set {VARIABLE} to a folder")
