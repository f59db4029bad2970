"""The steps that change the keyword list, or refuse a proposed change.

A step lists the photos that it changed, so a keyword that is put on another photo later is left
alone. Keywords are named by their whole path, with `|` between the levels.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from retag.keywords import fold
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.database import read_rows, transaction
from retag.workdir.history.photos import photo_id
from retag.workdir.history.steps import Renames, TagChanges, add_step, set_undone


class PhotoChange(NamedTuple):
    photo: str
    digest: str
    """The hash of the photo's content, by which it is found after a renaming; may be empty."""
    keywords: Renames


class TidyStep(NamedTuple):
    """One applied plan, or one single change, of `retag tidy`."""

    requests: list[list[str]]
    """The keyword, action and target of each change, as the owner gave them."""
    keywords: Renames
    photos: list[PhotoChange]
    splits: Mapping[str, list[str]] = {}
    """The parts of each keyword that was split. In `keywords` it counts as deleted, and a photo
    that gets the parts has the first of them for its new name."""
    proposed: Sequence[str] = ()
    """The new names whose parent retag proposed."""


def record_step(
    work_root: Path, step: TidyStep, tags: TagChanges, refusals: Sequence[tuple[str, str]] = ()
) -> int | None:
    """Save changes and refusals as one step, and return its number; None if nothing is new.

    A refusal is the keyword and the target of a proposal.
    """
    refused = {(fold(keyword), fold(target)) for keyword, target in refusals}
    refused -= read_declined(work_root)
    if not step.keywords and not refused:
        return None
    with transaction(work_root) as database:
        if not step.keywords:
            return add_step(database, refusals=sorted(refused))
        for _, photo, content in tags.overruled:
            photo_id(database, photo, content)
        named = "SELECT id FROM known_photos WHERE name = ?"
        overruled = [
            [tag, number]
            for tag, photo, _ in tags.overruled
            for (number,) in database.execute(named, (photo,))
        ]
        return add_step(
            database,
            refusals=sorted(refused),
            tags=tags._replace(overruled=overruled),
            keywords=[step.requests, step.keywords, step.splits, step.proposed],
            photos=[(photo_id(database, *change[:2]), change.keywords) for change in step.photos],
        )


def read_steps(work_root: Path) -> list[TidyStep]:
    """Return the changes that stand, the oldest first, with the names that photos have now."""
    rows = read_rows(work_root, f"SELECT keywords, photos {_STANDING}")
    query = "SELECT id, name, digest FROM known_photos"
    photos = {number: photo for number, *photo in read_rows(work_root, query)} if rows else {}
    steps = []
    for keywords, changed in rows:
        requests, renames, *more = json.loads(keywords)
        changes = [PhotoChange._make([*photos[n], new]) for n, new in json.loads(changed or "[]")]
        steps.append(TidyStep(requests, renames, changes, *more))
    return steps


def proposed_names(work_root: Path) -> set[str]:
    """Return the folded present names of the keywords whose parents retag proposed."""
    names: set[str] = set()
    for step in read_steps(work_root):
        moved_by_owner = {name for name, action, _ in step.requests if action == "move"}
        names = {step.keywords.get(name) or name for name in names - moved_by_owner}
        names.update(step.proposed)
    return set(map(fold, names))


def keep_keywords(work_root: Path, kept: Iterable[tuple[str, str]]) -> None:
    """Take each photo's keyword out of the steps that stand: the owner has given it again."""
    keywords = defaultdict(set)
    for photo, keyword in kept:
        keywords[photo].add(keyword)
    with transaction(work_root) as database:
        names = dict(database.execute("SELECT id, name FROM known_photos"))
        for number, changed in database.execute(f"SELECT number, photos {_STANDING}").fetchall():
            photos = [
                (n, {old: new for old, new in renames.items() if old not in keywords[names[n]]})
                for n, renames in json.loads(changed or "[]")
            ]
            update = "UPDATE steps SET photos = ? WHERE number = ?"
            database.execute(update, (json.dumps(photos), number))


def steps_fingerprint(work_root: Path) -> str | None:
    """Return a hash that changes when keywords are changed or changed back; None if none are."""
    rows = read_rows(work_root, f"SELECT number, keywords {_STANDING}")
    return digest(rows) if rows else None


def undo_step(work_root: Path) -> TidyStep | None:
    """Undo the latest changes or refusals that stand, and return the changes; None if none do."""
    query = """
        SELECT number, keywords IS NOT NULL FROM steps
        WHERE coalesce(keywords, refusals) IS NOT NULL AND NOT undone ORDER BY number DESC LIMIT 1
    """
    for number, has_changes in read_rows(work_root, query):
        step = read_steps(work_root)[-1] if has_changes else TidyStep([], {}, [])
        set_undone(work_root, number)
        return step
    return None


def read_declined(work_root: Path) -> set[tuple[str, str]]:
    """Return the folded keyword and target of each proposal that the owner has refused."""
    query = "SELECT refusals FROM steps WHERE refusals IS NOT NULL AND NOT undone"
    return {tuple(pair) for (pairs,) in read_rows(work_root, query) for pair in json.loads(pairs)}


_STANDING = "FROM steps WHERE keywords IS NOT NULL AND NOT undone ORDER BY number"
