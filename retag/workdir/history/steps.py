"""The one list of steps: answers, rulings, changes to keywords, refusals and exports.

Nothing is deleted from it. A step that is undone is only marked so, and can be brought back. What
holds now follows from the steps that stand.

A step names tags as they were called when it was made. Its *basis* is the number of the last
change to keywords that stood then, or 0. Those changes so form a tree, along which `Naming`
translates a name.
"""

import json
import time
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords import fold
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.database import read_rows, transaction

Renames = dict[str, str | None]
"""The new name for each old one; None for what is deleted."""
_HEAD = "SELECT coalesce(max(number), 0) FROM steps WHERE tags IS NOT NULL AND NOT undone"


class OutOfTurn(RetagError):
    """A step cannot be undone or brought back, since others rest on it or it on them."""


class Step(NamedTuple):
    """A step, without its answers and its photos."""

    number: int
    time: float | None
    """In seconds since 1970. Earlier releases did not note it for every step."""
    undone: bool
    export: int | None
    """The export's id in the journal."""
    rulings: dict[str, list[list[str]]] | None
    """Those that it has `made` and `withdrawn`."""
    refusals: list[list[str]] | None
    keywords: Renames | None


class TagChanges(NamedTuple):
    """How a change to keywords renames the tags, by which answers and rulings go."""

    tags: Renames
    """By the old folded name."""
    merged: list[str]
    """The folded new names that stand for more than one old tag."""
    overruled: list[list[Any]]
    """A folded old tag, and a photo that has another of the tags that were merged. An answer on
    the two no longer counts. The photo is given by its name and digest, and stored as its id."""


class _Translation(NamedTuple):
    new_names: Renames
    old_names: Renames
    """By the folded new name. A merged tag has none."""
    overruled: set[tuple[str, int | None]]


@lru_cache(256)
def _decoded(stored: str) -> _Translation:
    tags, merged, overruled = json.loads(stored)
    old_names = {fold(new): old for old, new in tags.items() if new and fold(new) not in merged}
    return _Translation(tags, old_names, set(map(tuple, overruled)))


class Naming:
    """The names that tags have at one basis: by default, after all changes that stand."""

    def __init__(self, work_root: Path, basis: int | None = None) -> None:
        query = "SELECT number, basis, undone, tags FROM steps WHERE tags IS NOT NULL"
        rows = read_rows(work_root, query)
        self._parents = {number: parent for number, parent, *_ in rows}
        self.changes = {number: _decoded(tags) for number, *_, tags in rows}
        standing = (number for number, _, undone, _ in rows if not undone)
        self.basis = max(standing, default=0) if basis is None else basis
        self.line = [0, *sorted(self._ancestors(self.basis))]
        """The changes that lead to this basis, the oldest first."""

    def _ancestors(self, basis: int) -> Iterator[int]:
        while basis in self._parents:
            yield basis
            basis = self._parents[basis]

    def way_back(self, basis: int) -> tuple[list[Renames], int]:
        """Return the renames that lead from another basis back to this line, and where to."""
        aside = [number for number in self._ancestors(basis) if number not in self.line]
        fork = self._parents[aside[-1]] if aside else basis
        return [self.changes[number].old_names for number in aside], fork

    def name(self, tag: str, basis: int, photo: int | None = None) -> str | None:
        """Return the name here of a tag of another basis.

        Returns None if the tag was deleted, or if a merge has overruled its answer on `photo`.
        """
        if basis == self.basis:
            return tag
        back, fork = self.way_back(basis)
        for old_names in back:
            tag = old_names.get(fold(tag)) or tag
        for number in (number for number in self.line if number > fork):
            name = self.changes[number].new_names.get(fold(tag), tag)
            if name is None or (fold(tag), photo) in self.changes[number].overruled:
                return None
            tag = name
        return tag


def add_step(database: Connection, basis: int | None = None, **parts: object) -> int:
    """Add a step within the caller's transaction, and return its number.

    `parts` are its JSON columns. `basis` is by default the present one.
    """
    columns = {"time": time.time(), "basis": _head(database) if basis is None else basis}
    values = columns | {name: json.dumps(part) for name, part in parts.items() if part}
    insert = f"INSERT INTO steps ({', '.join(values)}) VALUES ({', '.join('?' * len(values))})"
    return database.execute(insert, list(values.values())).lastrowid or 0


def list_steps(work_root: Path) -> list[Step]:
    """Return all steps, the oldest first. An export that has changed no file is none."""
    query = """
        SELECT number, time, undone, export, rulings, refusals, keywords
        FROM steps WHERE export IS NULL OR export IN (SELECT export FROM saves) ORDER BY number
    """
    steps = []
    for number, when, undone, export, *parts in read_rows(work_root, query):
        rulings, refusals, keywords = (part and json.loads(part) for part in parts)
        shown = keywords and new_names(*keywords[1:3])
        steps.append(Step(number, when, bool(undone), export, rulings, refusals, shown))
    return steps


def new_names(renames: Renames, splits: Mapping[str, list[str]] = {}) -> Renames:
    """Return a step's renames as they are shown: a keyword that was split has its parts."""
    return {**renames, **{name: "; ".join(parts) for name, parts in splits.items()}}


def set_undone(work_root: Path, number: int, undone: bool = True) -> None:
    """Undo a step, or bring it back. Changes to keywords come and go in their order."""
    with transaction(work_root) as database:
        query = "SELECT basis, undone, export, tags IS NOT NULL FROM steps WHERE number = ?"
        basis, was_undone, export, renames = database.execute(query, (number,)).fetchone()
        if export is not None:
            raise OutOfTurn("an export is undone under Export, after a preview")
        if renames and undone != was_undone and _head(database) != (number if undone else basis):
            raise OutOfTurn(
                "the keywords have been changed again since; undo that first"
                if _head(database) > (number if undone else basis)
                else "it rests on an earlier change to the keywords; bring that back first"
            )
        database.execute("UPDATE steps SET undone = ? WHERE number = ?", (undone, number))


class Progress(NamedTuple):
    """How far the history has come. It differs after any step, undoing or redoing."""

    last: int
    """The number of the last step that is no export."""
    undone: frozenset[int]
    exports: str
    """A digest of the exports' states."""


def read_progress(work_root: Path) -> Progress:
    query = """
        SELECT max(number), json_group_array(number) FILTER (WHERE undone),
            (SELECT max(id) FROM saves), (SELECT group_concat(state) FROM exports)
        FROM steps WHERE export IS NULL
    """
    last, undone, *exports = (read_rows(work_root, query) or [(0, "[]", None, None)])[0]
    return Progress(last or 0, frozenset(json.loads(undone)), digest(exports))


def _head(database: Connection) -> int:
    return database.execute(_HEAD).fetchone()[0]
