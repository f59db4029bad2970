"""Reads what releases 0.1 to 0.3 stored in four databases, for a new history.sqlite.

Each is converted in memory. The files stay as they are, and are not read again.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from sqlite3 import Connection
from typing import Any

import h5py

from retag.errors import RetagError
from retag.keywords import fold
from retag.workdir.upgrade.journal import convert_exports

OLD_FILES = {"verdicts.sqlite": 2, "rulings.sqlite": 2, "review.sqlite": 1, "exports.sqlite": 3}
"""With the last format of each."""
_VERDICTS_OF_0_2 = """
    ALTER TABLE verdicts ADD COLUMN manner TEXT NOT NULL DEFAULT 'seen';
    ALTER TABLE verdicts ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE verdicts ADD COLUMN former_names TEXT NOT NULL DEFAULT '[]';
"""


def format_of(database: Connection) -> int:
    return database.execute("PRAGMA user_version").fetchone()[0]


def from_newer_release(path: Path) -> RetagError:
    return RetagError(f"{path} was written by a newer retag: upgrade to read it")


def take_in_old_files(history: Connection, root: Path) -> None:
    """Fill an empty history, within the caller's transaction."""
    with ExitStack() as stack:
        verdicts, rulings, review, exports = (
            stack.enter_context(closing(_in_memory(root / name))) for name in OLD_FILES
        )
        if format_of(verdicts) == 1:
            verdicts.executescript(_VERDICTS_OF_0_2)
        steps = _Steps(history, root)
        times = dict(_table(review, "step_times"))
        steps.add_all(_table(verdicts, "verdicts"), times, rulings)
        if refusals := _table(rulings, "declined_proposals"):
            steps.add(refusals=json.dumps(refusals))
        _copy(review, history, "choices")
        _copy(exports, history, "memory")
        if format_of(exports) in (1, 2):
            convert_exports(exports, format_of(exports), history)
        else:
            for table in ("exports", "saves", "photos"):
                _copy(exports, history, table)
    history.execute("UPDATE exports SET state = state")  # marks the steps of those that are undone
    history.execute("UPDATE steps SET time = NULL WHERE export IS NOT NULL")


def _in_memory(path: Path) -> Connection:
    copy = sqlite3.connect(":memory:")
    try:
        if path.exists():
            with closing(sqlite3.connect(path)) as stored:
                if format_of(stored) > OLD_FILES[path.name]:
                    raise from_newer_release(path)
                stored.backup(copy)
    except sqlite3.Error as error:
        raise RetagError(f"cannot use {path}: {error}") from None
    return copy


def _table(database: Connection, name: str) -> list[Any]:
    """Return a table's rows in the order of their making; none if there is no such table."""
    exists = database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    return database.execute(f"SELECT * FROM {name} ORDER BY rowid").fetchall() if exists else []


def _copy(old: Connection, history: Connection, table: str) -> None:
    if rows := _table(old, table):
        columns = [column[1] for column in old.execute(f"PRAGMA table_info({table})")]
        history.executemany(_insert(table, columns), rows)


def _insert(table: str, columns: Collection[str]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


class _Steps:
    """Puts answers, rulings and changes to keywords into one order.

    A change noted the last answer before it, and the last before its undoing.
    """

    def __init__(self, history: Connection, root: Path) -> None:
        self._history, self._root = history, root
        self._ids: dict[tuple[str, str, str], int] = {}
        self._changes: list[tuple[int, int | None]] = []
        """The new number of each change so far, and the last answer before its undoing."""

    def add(self, **columns: object) -> int:
        return self._history.execute(_insert("steps", columns), [*columns.values()]).lastrowid or 0

    def add_all(self, verdicts: list[Any], times: dict[int, float], rulings: Connection) -> None:
        answers, changes = defaultdict(list), _table(rulings, "tidy_steps")
        for step, photo, digest, tag, present, manner, undone, former in verdicts:
            answers[step].append((self._id(photo, digest, former), tag, present, manner, undone))
        waiting = sorted(answers, reverse=True)

        def add_answers(up_to: float) -> None:
            while waiting and waiting[-1] <= up_to:
                rows = answers[old := waiting.pop()]
                step = self.add(time=times.get(old), basis=self._basis(old), undone=rows[0][-1])
                insert = "INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)"
                self._history.executemany(insert, [(step, *row[:-1]) for row in rows])

        # Only the present rulings were stored, and those that each change had taken away.
        carried: set[tuple[str, ...]] = set()
        for _, requests, keywords, effect, ruled, end, photos in changes:
            last_answer, tags, merged, overruled = json.loads(effect)
            add_answers(last_answer)
            basis = self._basis(last_answer + 1)
            if end is None:
                went = set(map(tuple, json.loads(ruled)[0]))
                self._add_rulings(basis, went - carried, set())
                carried = set(_renamed_rulings(carried | went, tags))
            step = self.add(
                basis=basis,
                undone=end is not None,
                tags=json.dumps([tags, merged, self._by_id(overruled)]),
                keywords=f"[{requests}, {keywords}]",
                photos=json.dumps(list(self._present_photos(json.loads(photos)))),
            )
            self._changes.append((step, end))
        add_answers(float("inf"))
        present = set(_table(rulings, "rulings"))
        self._add_rulings(self._basis(float("inf")), present - carried, carried - present)

    def _basis(self, answer: float) -> int:
        standing = (step for step, end in self._changes if end is None or answer <= end)
        return max(standing, default=0)

    def _add_rulings(self, basis: int, made: set[Any], withdrawn: set[Any]) -> None:
        if made or withdrawn:
            parts = {"made": sorted(made), "withdrawn": sorted(withdrawn)}
            self.add(basis=basis, rulings=json.dumps(parts))

    def _id(self, name: str, digest: str, former_names: str = "[]") -> int:
        if (photo := (name, digest, former_names)) not in self._ids:
            number = self._ids[photo] = len(self._ids) + 1
            self._history.execute("INSERT INTO known_photos VALUES (?, ?, ?, ?)", (number, *photo))
        return self._ids[photo]

    def _by_id(self, overruled: list[list[str]]) -> list[tuple[str, int]]:
        """Return the overruled answers with ids for photos, which went by a name or a digest."""
        ids = defaultdict(set)
        for (name, digest, _), number in self._ids.items():
            ids[name].add(number)
            ids[digest].add(number)
        return sorted({(tag, number) for tag, photo in overruled for number in ids[photo]})

    def _present_photos(self, changed: list[Any]) -> Iterator[tuple[int, Any]]:
        """Yield a change's photos. It named them as they were then, and held for all copies."""
        copies = defaultdict(list)
        with (
            suppress(OSError, KeyError),
            h5py.File(self._root / "features.h5", locking=False) as file,
        ):
            for name, digest in zip(
                file["photos"].asstr()[:], file["digests"].asstr()[:], strict=True
            ):
                copies[digest].append(name)
        named = {name for name, *_ in changed}
        for name, digest, keywords in changed:
            others = [copy for copy in copies[digest] if digest and copy not in named]
            yield from ((self._id(photo, digest), keywords) for photo in (name, *others))


def _renamed_rulings(rulings: set[Any], tags: dict[str, str | None]) -> Iterator[tuple[str, ...]]:
    for tag, rule, value in rulings:
        names = [tags.get(name, name) for name in ((tag, value) if rule == "same" else (tag,))]
        renamed = sorted({fold(name) for name in names if name})
        if len(renamed) == len(names):
            yield renamed[0], rule, renamed[1] if rule == "same" else value
