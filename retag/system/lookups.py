"""Answers from dictionaries that are slow to load, kept in the user's cache."""

import json
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any

from retag.system.cache import CacheUnwritable, cache_path

LOCK_SECONDS = 60


def cached_lookup(
    name: str, keys: Iterable[str], look_up: Callable[[list[str]], Iterable[Any]]
) -> dict[str, Any]:
    """Returns the answer for each key. `look_up` is called only with those not yet cached.

    It gives one answer for each key, of a type that JSON holds. `name` is that of the cache's
    file, and must change when the answers do. A cache that cannot be used only costs time.
    """
    encoded = {json.dumps(key): key for key in keys}
    try:
        path = cache_path(f"lookups/{name}.sqlite")
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer)")
            query = "SELECT key, answer FROM answers WHERE key IN (SELECT value FROM json_each(?))"
            answers = dict(database.execute(query, [json.dumps(list(encoded))]))
            if missing := [key for key in encoded if key not in answers]:
                found = map(json.dumps, look_up([encoded[key] for key in missing]))
                new = dict(zip(missing, found, strict=True))
                with database:
                    database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", new.items())
                answers |= new
    except (sqlite3.Error, CacheUnwritable):
        return dict(zip(encoded.values(), look_up(list(encoded.values())), strict=True))
    return {key: json.loads(answers[text]) for text, key in encoded.items()}
