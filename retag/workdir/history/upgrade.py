"""Reads what releases 0.1 to 0.3 stored: settings, and four databases for a new history.sqlite.

Each is converted in memory. The files stay as they are, and are not read again.
"""

import json
import logging
import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path, PurePosixPath
from sqlite3 import Connection
from typing import Any

from retag.errors import RetagError, UsageError
from retag.keywords import fold
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.settings import SETTINGS, WITHOUT_WINDOWS, Settings, checked

log = logging.getLogger(__name__)

OLD_FILES = {"verdicts.sqlite": 2, "rulings.sqlite": 2, "review.sqlite": 1, "exports.sqlite": 3}
"""With the last format of each."""
_VERDICTS_OF_0_2 = """
    ALTER TABLE verdicts ADD COLUMN manner TEXT NOT NULL DEFAULT 'seen';
    ALTER TABLE verdicts ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE verdicts ADD COLUMN former_names TEXT NOT NULL DEFAULT '[]';
"""
# Release 0.1 numbered exports and undoings in one sequence, and had no row for an undoing.
_EXPORTS_OF_0_2 = """
    CREATE TABLE exports (
        id INTEGER PRIMARY KEY, folder BLOB NOT NULL, request TEXT NOT NULL, state TEXT NOT NULL
    );
    CREATE TABLE saves (
        id INTEGER PRIMARY KEY, export INTEGER NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL,
        old_content BLOB, old_digest TEXT NOT NULL, new_digest TEXT,
        marks TEXT NOT NULL DEFAULT '', holders TEXT NOT NULL DEFAULT '[]',
        entries TEXT NOT NULL DEFAULT '[]', reverse TEXT, undoes TEXT NOT NULL DEFAULT '[]'
    );
    CREATE INDEX by_state ON saves (state, export);
    CREATE TABLE keywords (
        photo TEXT NOT NULL, place BLOB NOT NULL, entries TEXT NOT NULL, PRIMARY KEY (photo, place)
    );
    CREATE TABLE photos (photo TEXT PRIMARY KEY, identity TEXT NOT NULL, looked TEXT NOT NULL);
    CREATE TABLE memory (name TEXT PRIMARY KEY, value TEXT NOT NULL);

    INSERT INTO exports SELECT export, CAST(folder AS BLOB), '', iif(undone, 'undone', 'done')
        FROM writes GROUP BY export;
    INSERT INTO saves (export, name, state, old_content, old_digest, new_digest)
        SELECT export, name, state, content, old, new FROM (
            SELECT export AS moment, rowid AS row, export, name, old_content AS content,
                iif(undone, 'undone', 'written') AS state, old_digest AS old, new_digest AS new
                FROM writes
            UNION ALL
            SELECT undone, rowid, export, name, NULL, 'undoing', new_digest, old_digest
                FROM writes WHERE undone
        ) ORDER BY moment, row;
    DROP TABLE writes;
"""
_EXPORTS_OF_0_3 = """
    DROP TABLE keywords;
    DROP TABLE photos;
    ALTER TABLE saves RENAME TO saves_2;
    CREATE TABLE photos (id INTEGER PRIMARY KEY, name TEXT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE saves (
        id INTEGER PRIMARY KEY, export INTEGER NOT NULL, state TEXT NOT NULL, photo INTEGER,
        slot TEXT NOT NULL, name TEXT NOT NULL, old_content BLOB, old_digest TEXT NOT NULL,
        new_digest TEXT NOT NULL, marks TEXT NOT NULL, reverse TEXT
    );
    CREATE INDEX by_export ON saves (export, state);
    INSERT INTO saves SELECT id, export, state, NULL, '', name, old_content, old_digest, new_digest,
        marks, NULL FROM saves_2 WHERE state != 'undoing' AND undoes = '[]';
    DROP TABLE saves_2
"""


def upgraded_settings(stored: dict[str, Any], path: Path) -> Settings:
    """Return the stored settings that are valid, and warn of the others.

    Release 0.1 saved a value of any type, and a switch was on if Python found it true.
    """
    valid: dict[str, Any] = {"windows": False} if has_whole_pictures(stored) else {}
    for name, value in stored.items():
        try:
            valid[name] = checked(name, bool(value) if SETTINGS[name].type is bool else value)
        except UsageError as error:
            log.warning("%s: %s. Using the default.", path, error)
    return Settings(**valid)


def has_whole_pictures(stored: dict[str, Any]) -> bool:
    """Return whether these stored settings are from before windows, and need them turned off.

    Such a work folder keeps the features that it has, and reads no photo again unasked.
    """
    is_extracted = not stored.get("features") and stored.get("backbone") not in WITHOUT_WINDOWS
    return "windows" not in stored and is_extracted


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
        if format_of(exports) == 1:
            exports.executescript(_EXPORTS_OF_0_2)
        if format_of(exports) in (1, 2):
            _convert_ledger(exports)
        steps = _Steps(history, root)
        times = dict(_table(review, "step_times"))
        steps.add_all(_table(verdicts, "verdicts"), times, rulings)
        if refusals := _table(rulings, "declined_proposals"):
            steps.add(refusals=json.dumps(refusals))
        _copy(review, history, "choices")
        for table in ("exports", "saves", "photos", "memory"):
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
        from retag.workdir.artifacts.features import Features

        copies = defaultdict(list)
        with suppress(RetagError, OSError), Features(self._root / "features.h5") as features:
            for name, digest in features.digests().items():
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


def _convert_ledger(database: Connection) -> None:
    """Convert the ledger of release 0.2.

    That knew a photo by its name, and kept an entry for each keyword in each file.
    """
    entries: defaultdict[str, list[Any]] = defaultdict(list)
    for photo, place, stored in database.execute("SELECT * FROM keywords ORDER BY place DESC"):
        entries[photo] += [(os.fsdecode(place), *entry) for entry in json.loads(stored)]
    identities = dict(database.execute("SELECT photo, identity FROM photos"))
    saves = database.execute(
        "SELECT saves.id, name, holders, reverse FROM saves JOIN exports ON export = exports.id"
    ).fetchall()
    database.executescript(_EXPORTS_OF_0_3)

    ids = {photo: number for number, photo in enumerate(entries, 1)}
    for number, name, holders, reverse in saves:
        photo, place = [*json.loads(holders), (name[:-4], "")][0]
        is_known = PurePosixPath(photo).suffix.lower() in PHOTO_SUFFIXES
        slot = "full" if name[:-4].lower() == photo.lower() and is_known else "short"
        database.execute(
            "UPDATE saves SET photo = ?, slot = ?, reverse = ? WHERE id = ?",
            (
                ids.setdefault(photo, len(ids) + 1) if is_known else None,
                place if place.startswith("_") else slot,
                reverse and json.dumps(_reverse_steps(*json.loads(reverse))),
                number,
            ),
        )
    for photo, number in ids.items():
        stamp, _, inode = identities.get(photo, "").partition("/")
        state: list[Any] = [photo, stamp, int(inode or 0), False, *_records(entries[photo]), {}]
        database.execute("INSERT INTO photos VALUES (?, ?, ?)", (number, photo, json.dumps(state)))


def _records(entries: list[Any]) -> tuple[list[Any], list[Any]]:
    """Return a photo's records and missing keywords. Of its entries, the last ones count."""
    records: dict[str, Any] = {}
    missing = []
    for place, path, deed, round_, fate, seen in entries:
        keyword, is_added = [path[-1], path[:-1], 0], deed in ("suggested", "accepted")
        if deed in ("refused", "kept") or (fate == "deleted" and not is_added):
            continue
        slots = {"": ["full", "short"], "second": ["short"], "embedded": ["inside"]}.get(
            place, [place] if place.startswith("_") else [f"full@{place}", f"short@{place}"]
        )
        slots += records[str(path)][2] if str(path) in records else []
        action = "deleted" if fate == "deleted" else deed
        records[str(path)] = [keyword, action, slots, round_, True, seen]
        missing += [keyword] * (fate == "missing" and is_added and not place)
    return list(records.values()), missing


def _reverse_steps(add: list[Any], remove: list[Any], roles: list[Any], *_: object) -> list[Any]:
    """Return the steps that take a save back. The role 3 is that of an unconfirmed keyword."""
    staying = [*add, *(keyword for keyword in roles if keyword not in remove)]
    steps = [[keyword, "suggested" if keyword[2] == 3 else None, False] for keyword in staying]
    return [[keyword, "retracted", True] for keyword in remove] + steps
