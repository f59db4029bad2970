"""The tables of exports.sqlite. Folders are stored as bytes, since their names need not be text."""

from contextlib import AbstractContextManager
from pathlib import Path
from sqlite3 import Connection

from retag.store.database import open_database

FILE = "exports.sqlite"
FORMAT = 2
_FORMAT_1 = """
    CREATE TABLE IF NOT EXISTS writes (
        export INTEGER NOT NULL, folder TEXT NOT NULL, name TEXT NOT NULL, old_content BLOB,
        old_digest TEXT NOT NULL, new_digest TEXT NOT NULL, undone INTEGER NOT NULL DEFAULT 0
    );
"""
# Format 1 numbered exports and undoings in one sequence, and had no row for an undoing.
_TO_FORMAT_2 = """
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


def exists(work_root: Path) -> bool:
    return (work_root / FILE).exists()


def connect(work_root: Path) -> AbstractContextManager[Connection]:
    return open_database(work_root / FILE, _FORMAT_1, FORMAT, [_TO_FORMAT_2])
