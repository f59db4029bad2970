"""Brings the exports.sqlite of release 0.1 or 0.2 into the form that 0.3 gave it."""

import json
import os
from collections import defaultdict
from pathlib import PurePosixPath
from sqlite3 import Connection
from typing import Any

from retag.photos.suffixes import PHOTO_SUFFIXES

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


def upgrade_exports(database: Connection, stored_format: int) -> None:
    if stored_format == 1:
        database.executescript(_EXPORTS_OF_0_2)
    if stored_format in (1, 2):
        _convert_ledger(database)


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
