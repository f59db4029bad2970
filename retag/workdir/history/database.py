"""The SQLite files of a work folder."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from retag.errors import RetagError

Upgrade = str | Callable[[sqlite3.Connection], None]
"""An SQL script, or a function that changes the open database."""


@contextmanager
def open_database(
    path: Path, schema: str, version: int, upgrades: Sequence[Upgrade] = ()
) -> Iterator[sqlite3.Connection]:
    """Open the file, or make it. What the block changes is saved if it succeeds.

    `schema` makes format 1, and each of `upgrades` makes the next, up to `version`.
    """
    try:
        with closing(sqlite3.connect(path)) as database, database:
            if (found := _format(database)) > version:
                raise RetagError(f"{path} was written by a newer retag: upgrade to read it")
            if found < version:
                _upgrade(database, [schema, *upgrades], version)
            yield database
    except sqlite3.Error as error:
        raise RetagError(f"cannot use {path}: {error}") from None


def _format(database: sqlite3.Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def _upgrade(database: sqlite3.Connection, upgrades: Sequence[Upgrade], version: int) -> None:
    """Upgrade the file in one transaction.

    The format is read again under the lock, since another process may have upgraded it first.
    """
    with database:
        database.execute("BEGIN IMMEDIATE")
        for upgrade in upgrades[_format(database) :]:
            if callable(upgrade):
                upgrade(database)
            else:
                for statement in upgrade.split(";"):
                    database.execute(statement)
        database.execute(f"PRAGMA user_version = {version}")
