"""Answers that are slow to get, from a dictionary or a model, kept in the user's cache."""

import json
import sqlite3
from collections.abc import Callable, Hashable, Iterable
from contextlib import closing, suppress
from typing import Any, TypeVar

from retag.system.cache import CacheUnwritable, cache_path

K = TypeVar("K", bound=Hashable)
LOCK_SECONDS = 60


def cached_lookup(
    name: str, keys: Iterable[K], look_up: Callable[[list[K]], Iterable[Any]]
) -> dict[K, Any]:
    """Returns the answer for each key. `look_up` is called only with those not yet cached.

    It gives one answer for each key: bytes, or a type that JSON holds. `name` is that of the
    cache's file, and must change when the answers do. A cache that cannot be used only costs time.
    """
    encoded = {json.dumps(key): key for key in keys}
    query = "SELECT key, answer FROM answers WHERE key IN (SELECT value FROM json_each(?))"
    answers = dict(_execute(name, query, [(json.dumps(list(encoded)),)]))
    if missing := [key for key in encoded if key not in answers]:
        found = look_up([encoded[key] for key in missing])
        try:
            for key, answer in zip(missing, found, strict=True):
                answers[key] = answer if isinstance(answer, bytes) else json.dumps(answer)
        finally:  # what was found before Ctrl-C is kept
            new = [(key, answers[key]) for key in missing if key in answers]
            _execute(name, "INSERT OR IGNORE INTO answers VALUES (?, ?)", new)
    return {key: _decoded(answers[text]) for text, key in encoded.items()}


def _decoded(answer: bytes | str) -> Any:
    return answer if isinstance(answer, bytes) else json.loads(answer)


def _execute(name: str, statement: str, arguments: list[tuple]) -> list[tuple]:
    """Runs a statement with each of the `arguments`, and returns all rows. A failure gives none."""
    with suppress(CacheUnwritable, OSError):
        path = cache_path(f"lookups/{name}.sqlite")
        try:
            with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as cache, cache:
                cache.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer)")
                return [row for values in arguments for row in cache.execute(statement, values)]
        except sqlite3.DatabaseError as error:
            if not isinstance(error, sqlite3.OperationalError):  # the file is damaged
                path.unlink(missing_ok=True)
    return []
