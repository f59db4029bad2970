"""Converts the journal and the ledger in the exports.sqlite of release 0.1 or 0.2."""

import json
import os
from collections import defaultdict
from pathlib import PurePosixPath
from sqlite3 import Connection
from typing import Any

from retag.photos.suffixes import PHOTO_SUFFIXES

# Release 0.1 had one table of writes, and no ledger.
_VIEWS_OF_0_1 = """
    CREATE VIEW exports AS
        SELECT export AS id, CAST(folder AS BLOB), '', iif(undone, 'undone', 'done')
        FROM writes GROUP BY export;
    CREATE VIEW saves AS
        SELECT rowid AS id, export, iif(undone, 'undone', 'written') AS state, name, old_content,
            old_digest, new_digest, '' AS marks, '[]' AS holders, NULL AS reverse, '[]' AS undoes
        FROM writes;
    CREATE TABLE keywords (photo, place, entries);
    CREATE TABLE photos (photo, identity);
"""
_SAVES = """
    SELECT export, state, name, holders, reverse, old_content, old_digest, new_digest, marks
    FROM saves WHERE state != 'undoing' AND undoes = '[]' ORDER BY id
"""


def convert_exports(old: Connection, stored_format: int, history: Connection) -> None:
    """Fill the history's exports, saves and photos from a copy in memory of the old database.

    Release 0.2 knew a photo by its name, and kept an entry for each keyword in each file.
    """
    if stored_format == 1:
        old.executescript(_VIEWS_OF_0_1)
    entries: defaultdict[str, list[Any]] = defaultdict(list)
    for photo, place, stored in old.execute("SELECT * FROM keywords ORDER BY place DESC"):
        entries[photo] += [(os.fsdecode(place), *entry) for entry in json.loads(stored)]
    ids = {photo: number for number, photo in enumerate(entries, 1)}
    exports = old.execute("SELECT * FROM exports ORDER BY id")
    history.executemany("INSERT INTO exports VALUES (?, ?, ?, ?)", exports)
    for export, state, name, holders, reverse, *contents in old.execute(_SAVES):
        photo, place = [*json.loads(holders), (name[:-4], "")][0]
        is_known = PurePosixPath(photo).suffix.lower() in PHOTO_SUFFIXES
        photo_id = ids.setdefault(photo, len(ids) + 1) if is_known else None
        slot = "full" if name[:-4].lower() == photo.lower() and is_known else "short"
        steps = reverse and json.dumps(_reverse_steps(*json.loads(reverse)))
        row = export, state, photo_id, place if place.startswith("_") else slot, name, *contents
        insert = "INSERT INTO saves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL)"
        history.execute(insert, (*row, steps))
    identities = dict(old.execute("SELECT photo, identity FROM photos"))
    for photo, number in ids.items():
        stamp, _, inode = identities.get(photo, "").partition("/")
        known: list[Any] = [photo, stamp, int(inode or 0), False, *_records(entries[photo]), {}]
        history.execute("INSERT INTO photos VALUES (?, ?, ?)", (number, photo, json.dumps(known)))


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
