"""The changes that the owner has made to the keyword list, as a log of steps that can be undone.

A step lists the photos that it changed, so a keyword that is put on another photo later is left
alone. Keywords are named by their whole path, with `|` between the levels.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from retag.keywords import fold
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.rulings import (
    FILE,
    Ruling,
    open_rulings,
    renamed_rulings,
    replace_rulings,
    stored_rulings,
)

Renames = dict[str, str | None]
"""The new name for each old one; None for what is deleted."""


class PhotoChange(NamedTuple):
    photo: str
    digest: str
    """The hash of the photo's content, by which it is found after a renaming; may be empty."""
    keywords: Renames


class AnswerChanges(NamedTuple):
    """How a step changes the review's answers, which name tags rather than keywords."""

    last_answer: int
    """The number of the last answer that was given before the step."""
    tags: Renames
    """By the old folded name."""
    merged: list[str]
    """The folded new names that stand for more than one old tag."""
    overruled: list[list[str]]
    """A folded old tag, and a photo's name or digest. These answers no longer count, since the
    photo has another of the tags that were merged."""

    def inverse(self) -> Renames:
        """Return the old name for each folded new one. A merged tag has none."""
        renamed = {fold(new): old for old, new in self.tags.items() if new}
        return {new: old for new, old in renamed.items() if new not in self.merged}


class TidyStep(NamedTuple):
    """One applied plan, or one single change, of `retag tidy`."""

    requests: list[list[str]]
    """The keyword, action and target of each change, as the owner gave them."""
    keywords: Renames
    answers: AnswerChanges
    photos: list[PhotoChange]


def read_steps(work_root: Path) -> list[TidyStep]:
    """Return the steps that are not undone, the oldest first."""
    query = f"SELECT {_STEP} FROM tidy_steps WHERE undone_after_answer IS NULL ORDER BY number"
    return [_decoded(*row) for row in _rows(work_root, query)]


def steps_fingerprint(work_root: Path) -> str | None:
    """Return a hash that changes when a step is made or undone; None if there is no step."""
    query = "SELECT number, keywords FROM tidy_steps WHERE undone_after_answer IS NULL"
    return digest(sorted(rows)) if (rows := _rows(work_root, query)) else None


def record_step(work_root: Path, step: TidyStep) -> None:
    """Save a step, and rename the tags of the rulings, in one transaction."""
    with open_rulings(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        before = set(stored_rulings(database))
        after = renamed_rulings(before, step.answers.tags)
        replace_rulings(database, after)
        database.execute(
            f"INSERT INTO tidy_steps ({_STEP}, rulings) VALUES (?, ?, ?, ?, ?)",
            list(map(json.dumps, (*step, [sorted(before - after), sorted(after - before)]))),
        )


def undo_step(work_root: Path, last_answer: int) -> TidyStep | None:
    """Undo the latest step that is not yet undone, and return it; None if there is none.

    `last_answer` is the number of the review's latest answer.
    """
    if not (work_root / FILE).exists():
        return None
    with open_rulings(work_root) as database:
        database.execute("BEGIN IMMEDIATE")
        row = database.execute(
            f"SELECT number, rulings, {_STEP} FROM tidy_steps WHERE undone_after_answer IS NULL "
            "ORDER BY number DESC"
        ).fetchone()
        if row is None:
            return None
        number, step = row[0], _decoded(*row[2:])
        went, came = (set(map(Ruling._make, part)) for part in json.loads(row[1]))
        later = renamed_rulings(set(stored_rulings(database)) - came, step.answers.inverse())
        kinds = Counter(ruling.tag for ruling in later | went if ruling.rule == "kind")
        outdated = {ruling for ruling in went if ruling.rule == "kind" and kinds[ruling.tag] > 1}
        replace_rulings(database, later | (went - outdated))
        database.execute(
            "UPDATE tidy_steps SET undone_after_answer = ? WHERE number = ?", (last_answer, number)
        )
    return step


def follow_tidying(work_root: Path, answers: Sequence[Sequence[Any]]) -> Sequence[Sequence[Any]]:
    """Return the review's answers under the names that their tags have now.

    Each is a row that begins with its number, photo, digest and tag. Those on a deleted tag are
    left out. An answer that was given under a name which was undone since gets the old name.
    """
    query = "SELECT answers, undone_after_answer FROM tidy_steps ORDER BY number"
    steps = [(AnswerChanges(*json.loads(own)), end) for own, end in _rows(work_root, query)]
    if not steps:
        return answers
    undone = [(own.last_answer, end, own.inverse()) for own, end in steps[::-1] if end is not None]
    current = [(own, set(map(tuple, own.overruled))) for own, end in steps if end is None]

    def current_name(number: int, photo: str, content: str, tag: str) -> str | None:
        for start, end, old_names in undone:
            if start < number <= end:
                tag = old_names.get(fold(tag)) or tag
        for changes, overruled in current:
            if number <= changes.last_answer:
                name, folded = changes.tags.get(fold(tag), tag), fold(tag)
                if name is None or (folded, photo) in overruled or (folded, content) in overruled:
                    return None
                tag = name
        return tag

    return [(*row[:3], name, *row[4:]) for row in answers if (name := current_name(*row[:4]))]


def read_declined(work_root: Path) -> set[tuple[str, str]]:
    """Return the folded keyword and target of each proposal that the owner has declined."""
    return set(_rows(work_root, "SELECT keyword, target FROM declined_proposals"))


def record_declined(work_root: Path, proposals: Iterable[tuple[str, str]]) -> None:
    """Remember that the owner has declined these pairs of keyword and target."""
    if rows := [(fold(keyword), fold(target)) for keyword, target in proposals]:
        with open_rulings(work_root) as database:
            database.executemany("INSERT OR IGNORE INTO declined_proposals VALUES (?, ?)", rows)


_STEP = "requests, keywords, answers, photos"


def _decoded(*columns: str) -> TidyStep:
    requests, keywords, answers, photos = map(json.loads, columns)
    return TidyStep(
        requests, keywords, AnswerChanges(*answers), list(map(PhotoChange._make, photos))
    )


def _rows(work_root: Path, query: str) -> list[Any]:
    if not (work_root / FILE).exists():
        return []
    with open_rulings(work_root) as database:
        return database.execute(query).fetchall()
