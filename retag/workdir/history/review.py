"""What the review page remembers beside the answers: when it saved each step, and its choices."""

import time
from contextlib import AbstractContextManager
from pathlib import Path
from sqlite3 import Connection

from retag.workdir.history.database import open_database

FILE = "review.sqlite"
FORMAT = 1
_SCHEMA = """
    CREATE TABLE step_times (step INTEGER PRIMARY KEY, time REAL NOT NULL);
    CREATE TABLE choices (name TEXT PRIMARY KEY, value TEXT NOT NULL)
"""


def note_step(work_root: Path, step: int) -> None:
    """Remember that a step of the verdicts was saved now."""
    with _open(work_root) as database:
        database.execute("REPLACE INTO step_times VALUES (?, ?)", (step, time.time()))


def read_step_times(work_root: Path) -> dict[int, float]:
    """Return the Unix time of each step that the page has saved."""
    return _table(work_root, "step_times")


def save_choices(work_root: Path, **choices: str) -> None:
    with _open(work_root) as database:
        database.executemany("REPLACE INTO choices VALUES (?, ?)", choices.items())


def read_choices(work_root: Path) -> dict[str, str]:
    return _table(work_root, "choices")


def _table(work_root: Path, name: str) -> dict:
    if not (work_root / FILE).exists():
        return {}
    with _open(work_root) as database:
        return dict(database.execute(f"SELECT * FROM {name}"))


def _open(work_root: Path) -> AbstractContextManager[Connection]:
    return open_database(work_root / FILE, _SCHEMA, FORMAT)
