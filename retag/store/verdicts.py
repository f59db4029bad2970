"""What a person said in review. Unlike the artifacts, this cannot be computed again.

The file is a log of steps, each one click or key. The latest word on a photo and tag stands, and
undoing drops the last step.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from sqlite3 import Connection
from typing import NamedTuple

from retag.keywords.keyword import fold
from retag.store.database import open_database

FILE = "verdicts.sqlite"
FORMAT = 1
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS verdicts (
        step INTEGER NOT NULL, photo TEXT NOT NULL, digest TEXT NOT NULL, tag TEXT NOT NULL,
        present INTEGER
    );
    CREATE INDEX IF NOT EXISTS by_step ON verdicts (step);
"""


class Verdict(NamedTuple):
    photo: str
    digest: str
    """The hash of the photo's content, by which it is found after a renaming; may be empty."""
    tag: str
    present: bool | None
    """Whether the photo shows the tag. Recording None withdraws the earlier verdict."""


def read_verdicts(work_root: Path) -> list[Verdict]:
    """The verdicts that stand, by photo and tag. None of them is a withdrawal."""
    if not (work_root / FILE).exists():
        return []
    with _open(work_root) as database:
        log = database.execute("SELECT photo, digest, tag, present FROM verdicts ORDER BY rowid")
        latest = {(row[0], fold(row[2])): row for row in log}
    return [
        Verdict(photo, digest, tag, bool(present))
        for photo, digest, tag, present in sorted(latest.values())
        if present is not None
    ]


def answered_since(work_root: Path, file: Path) -> bool:
    """Whether the verdicts changed after `file` was last written, or it is missing."""
    log = work_root / FILE
    return log.exists() and (not file.exists() or file.stat().st_mtime <= log.stat().st_mtime)


def record_verdicts(work_root: Path, verdicts: Iterable[Verdict]) -> None:
    """Save verdicts as one step. They are on the disk when this returns."""
    with _open(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        (step,) = database.execute("SELECT coalesce(max(step), 0) + 1 FROM verdicts").fetchone()
        rows = ((step, *verdict) for verdict in verdicts)
        database.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", rows)


def undo_verdicts(work_root: Path) -> list[tuple[str, str]]:
    """Drop the last step, and return the photo and tag of each verdict in it."""
    last = "FROM verdicts WHERE step = (SELECT max(step) FROM verdicts)"
    with _open(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        undone = database.execute(f"SELECT photo, tag {last} ORDER BY rowid").fetchall()
        database.execute(f"DELETE {last}")
    return undone


def follow_renames(work_root: Path, digests: Mapping[str, str]) -> None:
    """Bring the verdicts up to date with the photos, given as the digest of each name.

    A verdict follows its photo's content to a new name. If that content is nowhere, it stays with
    the name: the photo was edited, or may come back.
    """
    if not (work_root / FILE).exists():
        return
    names = defaultdict(list)
    for name, digest in digests.items():
        names[digest].append(name)
    with _open(work_root) as database:
        changes = []
        for row, photo, digest in database.execute("SELECT rowid, photo, digest FROM verdicts"):
            if (now := digests.get(photo)) == digest:
                continue
            if digest and digest in names:
                changes.append((_likeliest(names[digest], photo), digest, row))
            elif now:
                changes.append((photo, now, row))
        database.executemany("UPDATE verdicts SET photo = ?, digest = ? WHERE rowid = ?", changes)


def _likeliest(copies: list[str], old: str) -> str:
    """Of identical files, the one that kept the old file name, else the old folder."""
    was = PurePosixPath(old)
    paths = map(PurePosixPath, copies)
    return str(max(paths, key=lambda path: (path.name == was.name, path.parent == was.parent)))


def _open(work_root: Path) -> AbstractContextManager[Connection]:
    return open_database(work_root / FILE, _SCHEMA, FORMAT)
