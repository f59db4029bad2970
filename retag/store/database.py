"""The SQLite files of a work folder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from retag.errors import RetagError


@contextmanager
def open_database(path: Path, schema: str, version: int) -> Iterator[sqlite3.Connection]:
    """Open the file, or make it by `schema`. What the block changes is saved if it succeeds."""
    try:
        with closing(sqlite3.connect(path)) as database, database:
            (found,) = database.execute("PRAGMA user_version").fetchone()
            if found > version:
                raise RetagError(f"{path} was written by a newer retag: upgrade to read it")
            if found == 0:
                database.executescript(
                    f"BEGIN IMMEDIATE; {schema}; PRAGMA user_version = {version}; COMMIT"
                )
            yield database
    except sqlite3.Error as error:
        raise RetagError(f"cannot use {path}: {error}") from None
