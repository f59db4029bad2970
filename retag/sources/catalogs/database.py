"""Reading a program's SQLite file while the program may be writing it."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from retag.errors import RetagError
from retag.sources.folder import stamp
from retag.system.capacity import check_disk

ATTEMPTS = 10
_MAGIC = b"SQLite format 3\0"


def with_journals(path: Path) -> list[Path]:
    """Return the database, and the files in which SQLite keeps changes that are under way."""
    real = path.resolve()
    return [real.with_name(real.name + suffix) for suffix in ("", "-wal", "-journal")]


@contextmanager
def snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Yield a connection to a copy.

    Even a read-only connection to the file itself would take a lock, on which the program's next
    write could fail, and would leave files beside a database that has a write-ahead log.
    """
    with path.open("rb") as file:
        if file.read(len(_MAGIC)) != _MAGIC:
            raise RetagError(f"{path} is not a catalogue: it is no SQLite database")
    with TemporaryDirectory(prefix="retag-") as scratch:
        check_disk(Path(scratch), path.stat().st_size, f"a copy of {path.name}")
        copy = Path(scratch, "catalog")
        _copy_at_rest(path, copy)
        with closing(sqlite3.connect(copy)) as database:
            database.text_factory = lambda text: text.decode(errors="replace")
            yield database


def _copy_at_rest(path: Path, copy: Path) -> None:
    originals = with_journals(path)
    for attempt in range(ATTEMPTS):
        time.sleep(0.1 * attempt)
        before = list(map(stamp, originals))
        for original, target in zip(originals, with_journals(copy), strict=True):
            target.unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(original, target)
        if list(map(stamp, originals)) == before:
            return
    raise RetagError(f"{path} keeps changing; try again when its program is less busy")


def rows_if_there(database: sqlite3.Connection, query: str) -> Iterator[Any]:
    """Yield the rows of a query for what only some releases keep, or none if this one does not."""
    try:
        return database.execute(query)
    except sqlite3.OperationalError as error:
        if not str(error).startswith("no such"):
            raise
        return iter(())


def ids_if_there(database: sqlite3.Connection, query: str) -> set[int]:
    return {number for (number,) in rows_if_there(database, query)}
