"""Files that appear whole or not at all."""

import hashlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_LONGEST_KEPT_NAME = 128  # bytes; some encrypting file systems allow only 143


@contextmanager
def replacing(path: Path, check: Callable[[], object] = lambda: None) -> Iterator[Path]:
    """Yield a hidden path beside `path`, which takes its place if the block succeeds.

    `check` is called at the last moment, and may raise to keep `path` as it is.
    """
    draft = draft_of(path)
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        check()
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def draft_of(path: Path) -> Path:
    """Return the hidden path where `path` is prepared. Its name is legal if that of `path` is."""
    name = os.fsencode(path.name)
    short = path.name if len(name) <= _LONGEST_KEPT_NAME else hashlib.sha256(name).hexdigest()
    return path.with_name(f".{short}.partial")
