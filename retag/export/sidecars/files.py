"""Changes files one by one, each under the journal, and never over someone else's edit."""

import os
import shutil
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from retag.errors import UnreadablePhoto
from retag.pipeline.in_step.disk import content_of
from retag.store.exports.journal import Export, Journal, Save
from retag.system.atomic import replacing
from retag.types import Outcome

BATCH = 256  # files to a commit of the journal


class Draft(NamedTuple):
    save: Save
    new: bytes | None
    """None deletes the file."""
    told: str
    """What it does, in words; empty if the file is to stay as it is."""
    unreviewed: int = 0
    retracted: int = 0
    like: Path | None = None
    """A new file gets this one's owner."""


def apply_drafts(
    drafts: Iterable[Draft],
    top: Path,
    journal: Journal,
    begin: Callable[[list[Draft]], Export] | None,
    outcome: Outcome,
) -> None:
    """`begin` is called before each batch, and says whose it is. Without it nothing is written."""
    drafts = iter(drafts)
    while batch := list(islice(drafts, BATCH)):
        numbers = journal.plan(begin(batch), (draft.save for draft in batch)) if begin else []
        happened = dict.fromkeys(numbers, False)
        for place, draft in enumerate(batch):
            with outcome.attempt(draft.save.name):
                if begin:
                    if draft.told:
                        _swap(top / draft.save.name, draft)
                    happened[numbers[place]] = True
                if draft.told:
                    outcome.changed[draft.save.name] = draft.told
                    outcome.unreviewed += draft.unreviewed
                    outcome.retracted += draft.retracted
        if begin:
            journal.settle(happened)


def require_writable(path: Path) -> None:
    if path.exists() and not os.access(path, os.W_OK):
        raise UnreadablePhoto("it is read-only")


def _swap(path: Path, draft: Draft) -> None:
    """The file is compared once more when its successor is on the disk, just before the rename."""

    def check() -> None:
        if content_of(path) != draft.save.old:
            raise UnreadablePhoto("another program changed it meanwhile; try again")

    if draft.new is None:
        check()
        path.unlink()
        return
    path = path.resolve()  # a link stays a link
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path, check) as successor:
        successor.write_bytes(draft.new)
        if path.exists():
            _take_owner(successor, path)
            shutil.copystat(path, successor)
            os.utime(successor)
        elif draft.like and draft.like.exists():
            _take_owner(successor, draft.like)


def _take_owner(path: Path, model: Path) -> None:
    """Only root may give a file away. Anyone may give it a group of their own."""
    if hasattr(os, "chown"):
        status = model.stat()
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
