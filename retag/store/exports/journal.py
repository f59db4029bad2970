"""What is on the disk, file by file.

A save is recorded as planned before the file is touched, and as written after. Whether a planned
one took place, when a command was cut off between the two, is settled by looking at the file.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Any, Literal, NamedTuple

from retag.keywords import xmp
from retag.store.exports.database import connect, exists
from retag.store.exports.ledger import Entry, Holder, encode, put_entries

Stage = Literal["running", "failed", "done", "undoing", "undone"]


class Export(NamedTuple):
    id: int
    folder: str
    """Where the sidecars went; empty for beside the photos, which may be moved as a whole."""


class Save(NamedTuple):
    """What is about to be done to one file."""

    name: str
    old: bytes | None
    """None if there is no such file."""
    new_digest: str | None
    """None where an undoing has nothing left to change."""
    marks: str
    """The `marks_digest` of the new content."""
    entries: Mapping[Holder, list[Entry]]
    """What the ledger is to say once the file is written."""
    reverse: Any = None
    """How to take the change back from a file that was edited since; anything that JSON holds."""
    undoes: Sequence[int] = ()


class Saved(NamedTuple):
    id: int
    name: str
    old: bytes | None
    new_digest: str
    holders: list[Holder]
    """Empty, and `reverse` is None, if it was recorded in format 1."""
    reverse: Any


class Planned(NamedTuple):
    id: int
    folder: str
    name: str
    old_digest: str
    new_digest: str | None
    marks: str
    holders: list[Holder]


class Left(NamedTuple):
    digest: str
    """Of what retag last left in the file; empty if it deleted it."""
    untouched: bool
    """Whether retag made the file, and no one else had changed it by then."""


def digest(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()


def marks_digest(lists: xmp.Lists) -> str:
    """Other programs keep retag's marks, so this tells a save after the file was edited."""
    return digest(json.dumps([sorted(lists.get(field, [])) for field in xmp.MARKS]).encode())[:16]


class Journal:
    def __init__(self, work_root: Path) -> None:
        self.root = work_root

    def left(self, folder: str) -> dict[str, Left]:
        """By the name of each file that retag has written."""
        left: dict[str, Left] = {}
        for name, old, new in self._rows(
            "SELECT name, old_digest, new_digest FROM saves JOIN exports ON export = exports.id "
            "WHERE folder = ? AND saves.state != 'planned' AND new_digest IS NOT NULL "
            "ORDER BY saves.id",
            os.fsencode(folder),
        ):
            left[name] = Left(new, not old or left.get(name) == (old, True))
        return left

    def holders(self, folder: str) -> dict[str, list[Holder]]:
        """Whose keywords each file holds that retag has written."""
        rows = self._rows(
            "SELECT name, holders FROM saves JOIN exports ON export = exports.id "
            "WHERE folder = ? AND saves.state IN ('written', 'undone') ORDER BY saves.id",
            os.fsencode(folder),
        )
        return {name: _holders(holders) for name, holders in rows}

    def unfinished(self, folder: str, request: str) -> Export | None:
        """The last export, if one with this request only completes it.

        A request is a kind of export, a colon, and a fingerprint of what it is to write.
        """
        query = "SELECT id, folder, request, state FROM exports ORDER BY id DESC LIMIT 1"
        for number, there, asked, state in self._rows(query):
            cut_off = state == "running" and asked.split(":")[0] == request.split(":")[0]
            if there == os.fsencode(folder) and (cut_off or (state, asked) == ("failed", request)):
                return Export(number, folder)
        return None

    def begin(self, folder: str, request: str) -> Export:
        with connect(self.root) as database:
            row = os.fsencode(folder), request
            added = database.execute("INSERT INTO exports VALUES (NULL, ?, ?, 'running')", row)
        return Export(added.lastrowid or 0, folder)

    def reach(self, export: Export, stage: Stage) -> None:
        with connect(self.root) as database:
            database.execute("UPDATE exports SET state = ? WHERE id = ?", (stage, export.id))

    def last_export(self) -> Export | None:
        """The latest export that has left a change on the disk, or whose undoing was cut off."""
        for number, folder in self._rows(
            "SELECT id, folder FROM exports "
            "WHERE state = 'undoing' OR state != 'undone' AND EXISTS "
            "(SELECT 1 FROM saves WHERE state IN ('written', 'planned') AND export = exports.id) "
            "ORDER BY id DESC LIMIT 1"
        ):
            return Export(number, os.fsdecode(folder))
        return None

    def standing(self, export: Export) -> Iterator[list[Saved]]:
        """For each file, the export's saves that are not undone, the last first."""
        numbers: dict[str, list[int]] = {}
        query = "SELECT name, id FROM saves WHERE state = 'written' AND export = ? ORDER BY id"
        for name, number in self._rows(query, export.id):
            numbers.setdefault(name, []).insert(0, number)
        with connect(self.root) as database:
            for of_a_file in numbers.values():
                yield [_saved(database, number) for number in of_a_file]

    def plan(self, export: Export, saves: Iterable[Save]) -> list[int]:
        with connect(self.root) as database:
            insert = "INSERT INTO saves VALUES (NULL, ?, ?, 'planned', ?, ?, ?, ?, ?, ?, ?, ?)"
            return [database.execute(insert, _row(export, save)).lastrowid or 0 for save in saves]

    def planned(self, export: Export | None = None) -> list[Planned]:
        """The saves that may or may not have taken place; of one export, if that is given."""
        rows = self._rows(
            "SELECT saves.id, folder, name, old_digest, new_digest, marks, holders FROM saves "
            "JOIN exports ON export = exports.id WHERE saves.state = 'planned' "
            "AND export = coalesce(?, export) ORDER BY saves.id",
            export and export.id,
        )
        return [
            Planned(number, os.fsdecode(folder), name, old, new, marks, _holders(holders))
            for number, folder, name, old, new, marks, holders in rows
        ]

    def settle(self, happened: Mapping[int, bool]) -> None:
        """Say of planned saves whether they took place."""
        with connect(self.root) as database:
            for number, done in happened.items():
                if done:
                    _confirm(database, number)
                else:
                    database.execute("DELETE FROM saves WHERE id = ?", (number,))

    def rename(self, photos: Mapping[str, str], file: Callable[[str], str]) -> None:
        """Give photos their new names. `file` gives the present name of a file beside them."""
        if not exists(self.root):
            return
        with connect(self.root) as database:
            saves = database.execute(
                "SELECT saves.id, name, holders, folder FROM saves "
                "JOIN exports ON export = exports.id"
            )
            for number, name, stored, folder in saves.fetchall():
                moved = [(photos.get(photo, photo), place) for photo, place in _holders(stored)]
                row = name if folder else file(name), json.dumps(moved), number
                if row[:2] != (name, stored):
                    database.execute("UPDATE saves SET name = ?, holders = ? WHERE id = ?", row)
            for table in ("keywords", "photos"):
                rows = [r for r in database.execute(f"SELECT * FROM {table}") if r[0] in photos]
                gone = [(name,) for pair in photos.items() for name in pair]
                database.executemany(f"DELETE FROM {table} WHERE photo = ?", gone)
                moved_rows = ((photos[photo], *rest) for photo, *rest in rows)
                database.executemany(f"INSERT INTO {table} VALUES (?, ?, ?)", moved_rows)

    def _rows(self, query: str, *values: object) -> list[Any]:
        if not exists(self.root):
            return []
        with connect(self.root) as database:
            return database.execute(query, values).fetchall()


def _row(export: Export, save: Save) -> tuple[object, ...]:
    """An undoing is not undone, so the content that it replaces is not kept."""
    packed = None if save.old is None or save.undoes else zlib.compress(save.old)
    entries = [encode(entries) for entries in save.entries.values()]
    lists = map(json.dumps, (list(save.entries), entries, save.reverse, save.undoes))
    return export.id, save.name, packed, digest(save.old), save.new_digest, save.marks, *lists


def _confirm(database: Connection, number: int) -> None:
    query = "SELECT holders, entries, undoes FROM saves WHERE id = ?"
    holders, entries, undoes = database.execute(query, (number,)).fetchone()
    put_entries(database, dict(zip(_holders(holders), json.loads(entries), strict=True)))
    undone = [(earlier,) for earlier in json.loads(undoes)]
    database.executemany("UPDATE saves SET state = 'undone' WHERE id = ?", undone)
    row = "undoing" if undone else "written", number
    database.execute("UPDATE saves SET state = ?, entries = '[]' WHERE id = ?", row)


def _saved(database: Connection, number: int) -> Saved:
    query = "SELECT name, old_content, new_digest, holders, reverse FROM saves WHERE id = ?"
    [(name, packed, new_digest, holders, reverse)] = database.execute(query, (number,)).fetchall()
    old = packed and zlib.decompress(packed)
    return Saved(number, name, old, new_digest, _holders(holders), reverse and json.loads(reverse))


def _holders(stored: str) -> list[Holder]:
    return [Holder(*pair) for pair in json.loads(stored)]
