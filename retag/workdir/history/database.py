"""history.sqlite, the one database of a work folder."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.workdir.upgrade import history as upgrade

FILE = "history.sqlite"
FORMAT = 1
LOCK_SECONDS = 60
"""Long enough for an answer to wait while an export saves the ledger of a large library."""
_SCHEMA = (
    # The last six columns are JSON, and null where the step has no such part.
    """CREATE TABLE steps (
        number INTEGER PRIMARY KEY, time REAL, basis INTEGER NOT NULL DEFAULT 0,
        undone INTEGER NOT NULL DEFAULT 0, export INTEGER,
        round TEXT, rulings TEXT, refusals TEXT, tags TEXT, keywords TEXT, photos TEXT
    )""",
    """CREATE TABLE known_photos (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, digest TEXT NOT NULL,
        former_names TEXT NOT NULL DEFAULT '[]'
    )""",
    "CREATE INDEX by_name ON known_photos (name, digest)",
    """CREATE TABLE verdicts (
        step INTEGER NOT NULL, photo INTEGER NOT NULL, tag TEXT NOT NULL, present INTEGER,
        manner TEXT NOT NULL
    )""",
    "CREATE INDEX by_step ON verdicts (step)",
    "CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    # The journal and the ledger of `retag.sync`.
    """CREATE TABLE exports (
        id INTEGER PRIMARY KEY, folder BLOB NOT NULL, request TEXT NOT NULL, state TEXT NOT NULL
    )""",
    """CREATE TABLE saves (
        id INTEGER PRIMARY KEY, export INTEGER NOT NULL, state TEXT NOT NULL, photo INTEGER,
        slot TEXT NOT NULL, name TEXT NOT NULL, old_content BLOB, old_digest TEXT NOT NULL,
        new_digest TEXT NOT NULL, marks TEXT NOT NULL, reverse TEXT, original BLOB
    )""",
    "CREATE INDEX by_export ON saves (export, state)",
    "CREATE TABLE photos (id INTEGER PRIMARY KEY, name TEXT NOT NULL, state TEXT NOT NULL)",
    "CREATE TABLE memory (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TRIGGER export_is_a_step AFTER INSERT ON exports
        WHEN NOT EXISTS (SELECT 1 FROM steps WHERE export = new.id) BEGIN
        INSERT INTO steps (time, export) VALUES (strftime('%s', 'now'), new.id);
    END""",
    """CREATE TRIGGER export_is_undone AFTER UPDATE OF state ON exports BEGIN
        UPDATE steps SET undone = new.state = 'undone' WHERE export = new.id;
    END""",
)


def has_history(work_root: Path) -> bool:
    return any((work_root / name).exists() for name in (FILE, *upgrade.OLD_FILES))


@contextmanager
def open_history(work_root: Path, older: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Open the database. What the block changes is saved if it succeeds.

    A new one begins with all that earlier releases have stored in this folder, or in `older`.
    """
    path = work_root / FILE
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as database, database:
            if (found := upgrade.format_of(database)) > FORMAT:
                raise upgrade.from_newer_release(path)
            if not found:
                _create(database, older or work_root)
            yield database
    except sqlite3.Error as error:
        raise RetagError(f"cannot use {path}: {error}") from None


@contextmanager
def transaction(work_root: Path) -> Iterator[sqlite3.Connection]:
    """Open the database for a block that reads and writes with no other writer in between."""
    with open_history(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        yield database


def read_rows(work_root: Path, query: str, *values: object) -> list[Any]:
    """Return the rows of a query. A folder with no database has none, and gets no file."""
    if not has_history(work_root):
        return []
    with open_history(work_root) as database:
        return database.execute(query, values).fetchall()


def copy_history(work_root: Path, scratch: Path) -> None:
    """Give another folder a copy of the database, and change no file of this one."""
    path = work_root / FILE
    if path.with_name(f"{FILE}-journal").exists():  # a reader would roll that back
        for file in work_root.glob(f"{FILE}*"):
            shutil.copyfile(file, scratch / file.name)
    elif path.exists():
        with (
            closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as real,
            closing(sqlite3.connect(scratch / FILE)) as copy,
        ):
            real.backup(copy)
    if has_history(work_root):
        with open_history(scratch, older=work_root):
            pass


def save_choices(work_root: Path, **choices: str) -> None:
    """Remember what was chosen in the review page, such as the kind of export."""
    with open_history(work_root) as database:
        database.executemany("REPLACE INTO choices VALUES (?, ?)", choices.items())


def read_choices(work_root: Path) -> dict[str, str]:
    return dict(read_rows(work_root, "SELECT * FROM choices"))


def _create(database: sqlite3.Connection, older: Path) -> None:
    """Make and fill the tables in one transaction, which a kill leaves undone."""
    with database:
        database.execute("BEGIN IMMEDIATE")
        if not upgrade.format_of(database):  # else another process came first
            for statement in _SCHEMA:
                database.execute(statement)
            upgrade.take_in_old_files(database, older)
            database.execute(f"PRAGMA user_version = {FORMAT}")
