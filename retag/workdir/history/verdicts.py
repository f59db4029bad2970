"""The owner's answers. A verdict is a stored one, and the latest on a photo and tag holds."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from sqlite3 import Connection
from typing import Literal, NamedTuple

from retag.keywords import fold
from retag.workdir.history.database import read_rows, transaction
from retag.workdir.history.photos import photo_id
from retag.workdir.history.steps import Naming, add_step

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


def read_log(work_root: Path, after_step: int = 0, basis: int | None = None) -> list[Entry]:
    """Return the entries after a step, the oldest first.

    Tags have their present names, or those of `basis`. Answers on a deleted tag are left out.
    """
    query = """
        SELECT step, basis, undone, photo, name, digest, tag, present, manner FROM verdicts
        JOIN steps ON step = number JOIN known_photos ON photo = id
        WHERE step > ? ORDER BY step, verdicts.rowid
    """
    if not (rows := read_rows(work_root, query, after_step)):
        return []
    naming = Naming(work_root, basis)
    return [
        Entry(step, Verdict(name, digest, now, yes if yes is None else bool(yes)), how, bool(off))
        for step, given_at, off, photo, name, digest, tag, yes, how in rows
        if (now := naming.name(tag, given_at, photo))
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


def record_step(
    work_root: Path,
    answers: Iterable[tuple[Verdict, Manner]],
    basis: int | None = None,
    **parts: object,
) -> int:
    """Save verdicts, each with how it was given, as one step, and return its number."""
    with transaction(work_root) as database:
        return insert_step(database, answers, basis, **parts)


def insert_step(
    database: Connection,
    answers: Iterable[tuple[Verdict, Manner]],
    basis: int | None = None,
    **parts: object,
) -> int:
    """Add answers within the caller's transaction. The other arguments are those of `add_step`."""
    step = add_step(database, basis, **parts)
    rows = [
        (step, photo_id(database, photo, digest), tag, present, manner)
        for (photo, digest, tag, present), manner in answers
    ]
    database.executemany("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?)", rows)
    return step
