"""What each export did to each sidecar, recorded before it is done, so that it can be undone."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from retag.store.database import open_database

FILE = "exports.sqlite"
FORMAT = 1
# Exports and undoings are numbered in one sequence; `undone` is 0 or the undoing's number.
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS writes (
        export INTEGER NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL, old_content BLOB,
        old_digest TEXT NOT NULL, new_digest TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0
    );
"""
_LAST = "WHERE export = (SELECT max(export) FROM writes WHERE NOT undone)"


class Write(NamedTuple):
    folder: str
    """Where the sidecars went; empty for beside the photos, which may be moved as a whole."""
    name: str
    old: bytes | None
    """None if there was no such file."""
    new_digest: str


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


class Journal:
    def __init__(self, work_root: Path) -> None:
        self._path = work_root / FILE
        self._export: int | None = None

    def left(self, folder: str) -> dict[str, str]:
        """For each sidecar that retag has written, the digest of what it last left there."""
        if not self._path.exists():
            return {}
        with self._open() as database:
            rows = database.execute(
                "SELECT name, iif(undone, old_digest, new_digest) FROM writes WHERE folder = ? "
                "ORDER BY max(export, undone)",
                (folder,),
            )
            return dict(rows)

    def record(self, writes: Iterable[Write]) -> None:
        """All that one Journal records is one export."""
        with self._open() as database:
            self._export = self._export or _next_moment(database)
            for folder, name, old, new_digest in writes:
                packed = None if old is None else zlib.compress(old)
                row = self._export, folder, name, packed, digest(old), new_digest
                database.execute("INSERT INTO writes VALUES (?, ?, ?, ?, ?, ?, 0)", row)

    def last_export(self) -> Iterator[Write]:
        """The writes of the latest export that was not undone."""
        if not self._path.exists():
            return
        with self._open() as database:
            rows = database.execute(
                f"SELECT folder, name, old_content, new_digest FROM writes {_LAST}"
            )
            for folder, name, packed, new_digest in rows:
                yield Write(folder, name, packed and zlib.decompress(packed), new_digest)

    def mark_undone(self) -> None:
        with self._open() as database:
            database.execute(f"UPDATE writes SET undone = ? {_LAST}", (_next_moment(database),))

    def _open(self) -> AbstractContextManager[Connection]:
        return open_database(self._path, _SCHEMA, FORMAT)


def _next_moment(database: Connection) -> int:
    query = "SELECT coalesce(max(max(export, undone)), 0) + 1 FROM writes"
    return database.execute(query).fetchone()[0]
