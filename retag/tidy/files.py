"""Writes a plan or a list without losing the one that the owner may have edited."""

import logging
from itertools import count
from pathlib import Path

from retag.system.atomic import replacing

log = logging.getLogger(__name__)


def write_keeping_old(path: Path, content: bytes) -> None:
    """Write a file. A different one that is in its place is kept under a numbered name."""
    with replacing(path) as draft:
        draft.write_bytes(content)
        if path.is_file() and path.read_bytes() not in (content, b""):
            names = (path.with_stem(f"{path.stem}.old{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            log.info("The %s that was there is kept as %s.", path.name, kept.name)
