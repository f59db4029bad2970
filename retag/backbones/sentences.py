"""Sentences that a model has read, kept so that it need not be loaded for them again."""

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing

import numpy as np

from retag.backbones import Backbone
from retag.system.blocks import blocks
from retag.system.cache import cache_path, unwritable
from retag.system.progress import progress

SAVED_AT_ONCE = 128
LOCK_SECONDS = 60


def read_cached(backbone: Backbone, texts: Sequence[str]) -> np.ndarray:
    """Return a float32 unit vector for each sentence."""
    path = cache_path(f"sentences/{backbone.fingerprint}.sqlite")
    # These models learned from lower case. A name from a damaged file may not be valid Unicode.
    texts = [text.lower().replace("\0", " ").encode(errors="replace").decode() for text in texts]
    try:
        with closing(sqlite3.connect(path, timeout=LOCK_SECONDS)) as database:
            vectors = _vectors(database, backbone, list(dict.fromkeys(texts)))
    except sqlite3.OperationalError as error:
        raise unwritable(path, error) from None
    except sqlite3.DatabaseError:  # damaged
        path.unlink()
        return read_cached(backbone, texts)
    rows = np.frombuffer(bytearray().join(vectors[text] for text in texts), "<f4")
    return rows.reshape(len(texts), -1 if texts else 0)


def _vectors(
    database: sqlite3.Connection, backbone: Backbone, texts: list[str]
) -> dict[str, bytes]:
    database.execute("CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)")
    query = "SELECT text, vector FROM vectors WHERE text IN (SELECT value FROM json_each(?))"
    vectors = dict(database.execute(query, [json.dumps(texts, ensure_ascii=False)]))
    if missing := [text for text in texts if text not in vectors]:
        with progress("reading names", len(missing), "name") as bar:
            for block in blocks(len(missing), SAVED_AT_ONCE):
                rows = backbone.read(missing[block]).astype("<f4")
                read = {text: row.tobytes() for text, row in zip(missing[block], rows, strict=True)}
                with database:
                    database.executemany(
                        "INSERT OR IGNORE INTO vectors VALUES (?, ?)", read.items()
                    )
                vectors |= read
                bar.update(len(read))
    return vectors
