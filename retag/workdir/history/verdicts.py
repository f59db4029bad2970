"""verdicts.sqlite: the owner's answers, which unlike the artifacts cannot be computed again.

A verdict is one stored answer. The file is a log of steps, each one click or key, and nothing is
ever deleted from it. The latest verdict on a photo and tag is the current one. A step that is
undone is only marked so, and can be brought back.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path, PurePosixPath
from sqlite3 import Connection
from typing import Literal, NamedTuple

from retag.keywords import fold
from retag.workdir.history.database import open_database
from retag.workdir.history.tidy_steps import follow_tidying

FILE = "verdicts.sqlite"
FORMAT = 2
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS verdicts (
        step INTEGER NOT NULL, photo TEXT NOT NULL, digest TEXT NOT NULL, tag TEXT NOT NULL,
        present INTEGER
    );
    CREATE INDEX IF NOT EXISTS by_step ON verdicts (step);
"""
_TO_FORMAT_2 = """
    ALTER TABLE verdicts ADD COLUMN manner TEXT NOT NULL DEFAULT 'seen';
    ALTER TABLE verdicts ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE verdicts ADD COLUMN former_names TEXT NOT NULL DEFAULT '[]';
"""

Manner = Literal["seen", "check", "bulk", "program"]
"""How an answer was given: to a photo on screen; to one drawn at random to check a tag; to many at
once, unseen; or by an edit in the owner's photo program."""


class Verdict(NamedTuple):
    """The owner's answer to whether one photo shows one tag."""

    photo: str
    digest: str
    """The hash of the photo's content, by which it is found after a renaming; may be empty."""
    tag: str
    present: bool | None
    """Whether the photo shows the tag. Recording None withdraws the earlier verdict."""


class Entry(NamedTuple):
    """One line of the log."""

    step: int
    verdict: Verdict
    manner: Manner
    undone: bool


def read_verdicts(work_root: Path, teaching: bool = False) -> list[Verdict]:
    """Return the current verdicts, sorted by photo and tag. None of them is a withdrawal.

    With `teaching`, return only those that a method may learn from.
    """
    entries = current_entries(read_log(work_root))
    return sorted(entry.verdict for entry in (teaching_entries(entries) if teaching else entries))


def read_log(work_root: Path, after_step: int = 0) -> list[Entry]:
    """Return the log's entries after a step, the oldest first, under the tags' present names."""
    if not (work_root / FILE).exists():
        return []
    with _open(work_root) as database:
        rows = database.execute(
            "SELECT step, photo, digest, tag, present, manner, undone FROM verdicts "
            "WHERE step > ? ORDER BY step, rowid",
            (after_step,),
        ).fetchall()
    return [
        Entry(step, Verdict(photo, digest, tag, yes if yes is None else bool(yes)), how, bool(off))
        for step, photo, digest, tag, yes, how, off in follow_tidying(work_root, rows)
    ]


def current_entries(log: Iterable[Entry]) -> list[Entry]:
    """Return the latest entry for each photo and tag, unless that one withdraws the answer."""
    latest = {(e.verdict.photo, fold(e.verdict.tag)): e for e in log if not e.undone}
    return [entry for entry in latest.values() if entry.verdict.present is not None]


def teaching_entries(entries: Sequence[Entry]) -> list[Entry]:
    """Return those of the current entries that a method may learn from.

    An answer in bulk is never among them, since no one looked at its photo. An answer in a check
    must not change the suggestions that the check measures, so it counts only once its tag has been
    taught again.
    """
    seen = sorted(entry for entry in entries if entry.manner in ("seen", "program"))
    taught = {fold(entry.verdict.tag): entry.step for entry in seen}
    checks = (entry for entry in entries if entry.manner == "check")
    return seen + [entry for entry in checks if entry.step < taught.get(fold(entry.verdict.tag), 0)]


def read_undone(work_root: Path) -> set[int]:
    """Return the numbers of the steps that are undone."""
    if not (work_root / FILE).exists():
        return set()
    with _open(work_root) as database:
        return {step for (step,) in database.execute("SELECT step FROM verdicts WHERE undone")}


def answered_since(work_root: Path, file: Path) -> bool:
    """Return whether there are verdicts and `file` is older than them, or missing."""
    log = work_root / FILE
    return log.exists() and (not file.exists() or file.stat().st_mtime <= log.stat().st_mtime)


def record_verdicts(work_root: Path, verdicts: Iterable[Verdict], manner: Manner = "seen") -> int:
    """Save verdicts to the disk as one step, and return the step's number."""
    return record_step(work_root, ((verdict, manner) for verdict in verdicts))


def record_step(work_root: Path, answers: Iterable[tuple[Verdict, Manner]]) -> int:
    """Save verdicts, each with how it was given, as one step, and return its number."""
    with _open(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        return insert_step(database, answers)


def attach_verdicts(database: Connection, work_root: Path) -> None:
    """Let `insert_step` be part of a transaction in another of the work folder's databases."""
    with _open(work_root):  # makes the file, or upgrades it
        database.execute("ATTACH ? AS answers", [os.fsencode(work_root / FILE)])


def insert_step(database: Connection, answers: Iterable[tuple[Verdict, Manner]]) -> int:
    """Add answers as one step within the caller's transaction, and return its number."""
    (step,) = database.execute("SELECT coalesce(max(step), 0) + 1 FROM verdicts").fetchone()
    database.executemany(
        "INSERT INTO verdicts (step, photo, digest, tag, present, manner) "
        "VALUES (?, ?, ?, ?, ?, ?)",
        ((step, *verdict, manner) for verdict, manner in answers),
    )
    return step


def undo_verdicts(
    work_root: Path, step: int | None = None, undone: bool = True
) -> list[tuple[str, str]]:
    """Undo a step, by default the last of a review, or bring it back if `undone` is False.

    Returns the photo and tag of each verdict in it.
    """
    last = "SELECT max(step) FROM verdicts WHERE NOT undone AND manner != 'program'"
    chosen = f"WHERE step = coalesce(?, ({last}))"
    with _open(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        query = f"SELECT photo, tag FROM verdicts {chosen} ORDER BY rowid"
        concerned = database.execute(query, (step,)).fetchall()
        database.execute(f"UPDATE verdicts SET undone = ? {chosen}", (undone, step))
    return concerned


def follow_renames(
    work_root: Path, digests: Mapping[str, str], before: Mapping[str, str] | None = None
) -> None:
    """Bring the verdicts up to date with the photos, given as the digest of each name.

    A verdict follows its photo's content to a new name, but not to a copy that was there `before`:
    that is a backup, and the photo is away. Where the content is nowhere else, the verdict stays
    with the name: the photo was edited, or may come back. A copy that is first seen while the photo
    is away looks like a renaming, so a verdict returns to a former name when its photo does.
    """
    if not (work_root / FILE).exists():
        return
    arrived = defaultdict(list)
    for name, digest in digests.items():
        if digest and (before or {}).get(name) != digest:
            arrived[digest].append(name)
    with _open(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        changes = []
        query = "SELECT rowid, photo, digest, former_names FROM verdicts"
        for row, photo, digest, listed in database.execute(query):
            former, now = json.loads(listed), digests.get(photo)
            if back := [at for at, name in enumerate(former) if digests.get(name) == digest]:
                changes.append((former[back[0]], digest, json.dumps(former[: back[0]]), row))
            elif now != digest and digest in arrived:
                moved_to = likeliest_copy(arrived[digest], photo)
                changes.append((moved_to, digest, json.dumps([*former, photo]), row))
            elif now and now != digest:
                changes.append((photo, now, listed, row))
        database.executemany(
            "UPDATE verdicts SET photo = ?, digest = ?, former_names = ? WHERE rowid = ?", changes
        )


def likeliest_copy(copies: list[str], old: str) -> str:
    """Return the one of identical files that kept the `old` file name, or else its folder."""
    was = PurePosixPath(old)
    paths = map(PurePosixPath, copies)
    return str(max(paths, key=lambda path: (path.name == was.name, path.parent == was.parent)))


def _open(work_root: Path) -> AbstractContextManager[Connection]:
    return open_database(work_root / FILE, _SCHEMA, FORMAT, [_TO_FORMAT_2])
