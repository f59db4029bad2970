"""Writes a list that the owner may edit, and never over their edits."""

import hashlib
import json
import logging
from itertools import count
from pathlib import Path

from retag.system.atomic import replacing

log = logging.getLogger(__name__)

FILE = "outputs.json"
"""The digest of each list as retag last wrote it, by its path."""


def write_output(work_root: Path, path: Path, content: bytes) -> None:
    """Write a file. One in its place that is not as retag left it is kept under a numbered name."""
    record, name = work_root / FILE, str(path.resolve())
    written = json.loads(record.read_bytes()) if record.exists() else {}
    with replacing(path) as draft:
        draft.write_bytes(content)
        old = path.read_bytes() if path.is_file() else b""
        if old not in (content, b"") and hashlib.sha256(old).hexdigest() != written.get(name):
            names = (path.with_stem(f"{path.stem}.old{number}") for number in count(1))
            kept = path.rename(next(name for name in names if not name.exists()))
            log.info("The %s that was there is kept as %s.", path.name, kept.name)
    with replacing(record) as draft:
        draft.write_text(json.dumps(written | {name: hashlib.sha256(content).hexdigest()}))
