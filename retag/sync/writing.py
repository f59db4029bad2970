"""Changes files under the journal, and never over someone else's edit."""

import os
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.sources.folder import FoundPhoto, stamp
from retag.sync import journal
from retag.sync.drafting import Draft
from retag.sync.files.fields import marks_digest
from retag.sync.files.sidecar import Sidecar
from retag.sync.files.targets import Target
from retag.sync.journal import Export, Save, digest
from retag.sync.ledger import INSIDE, Action, Photo, file_stamp, size_in
from retag.sync.library import OwnerFiles
from retag.sync.merge import reverse
from retag.system.blocks import blocks
from retag.system.progress import progress
from retag.types import Outcome

BATCH = 256
"""So many files share a transaction of the journal."""
FLUSHERS = 8
MOST_STAGED = 64
MOST_STAGED_BYTES = 2**26
"""The successors of a group of files lie on the disk together, and are flushed side by side."""


def write_drafts(
    library: OwnerFiles, export: Export, drafts: Sequence[Draft], outcome: Outcome
) -> Export:
    """Write the drafts as part of an export or its undoing. A failure goes into `outcome.refused`.

    The records are saved before the files: a keyword that retag adds must never pass for the
    owner's, and one that it only meant to add does no harm.
    """
    ledger = library.ledger
    ledger.round += 1
    with progress("files", len(drafts), "file") as bar, ThreadPoolExecutor(FLUSHERS) as flushers:
        for block in blocks(len(drafts), BATCH):
            batch = [draft for draft in drafts[block] if _prepare(library, draft, outcome)]
            photos = {draft.photo for draft in batch if draft.photo.id}
            with ledger.saving(photos) as connection:
                export = journal.begin(connection, export)
                saves = [d.undoes or [journal.plan(connection, export, _save(d))] for d in batch]
                for draft in batch:
                    draft.record(ledger.round)
            waiting = deque(draft for draft in batch if draft.new != draft.old)
            while waiting:
                _write_group(library, waiting, flushers, outcome)
            with ledger.saving(photos) as connection:
                for draft, numbers in zip(batch, saves, strict=True):
                    is_done = draft.target.name not in outcome.refused
                    if not draft.undoes:
                        journal.settle(connection, numbers, "written" if is_done else None)
                    elif is_done:
                        journal.settle(connection, numbers, "undone")
                        _keep_earlier_additions(draft.photo)
            bar.update(len(drafts[block]))
    return export


def _prepare(library: OwnerFiles, draft: Draft, outcome: Outcome) -> bool:
    with outcome.attempt(draft.target.name):
        draft.target.scanned_stamp = getattr(library.scanned(draft.photo), "stamp", "")
        if draft.new and not draft.undoes:
            draft.target.prepare(draft.new, library.picture_digest(draft.photo))
        return True
    return False


def _keep_earlier_additions(photo: Photo) -> None:
    """Let an addition that was undone in one file stand, if the file that a run reads has it."""
    for keyword in photo.main_keywords:
        record = photo.record(keyword)
        if record and record.action == Action.RETRACTED and keyword.is_guess:
            photo.set_action(record, Action.SUGGESTED)


def _save(draft: Draft) -> Save:
    target, back = draft.target, reverse(draft.photo, draft.held, draft.steps)
    digests = digest(draft.old), digest(draft.new), draft.state.marks if draft.state else ""
    slot = target.slot.partition("@")[0]
    return Save(draft.photo.id, slot, target.name, draft.old, *digests, back, target.original)


def _write_group(
    library: OwnerFiles, waiting: deque[Draft], flushers: Executor, outcome: Outcome
) -> None:
    """Write some of the waiting drafts. Each successor is on the disk before it is renamed."""
    staged: dict[Path, tuple[Draft, str]] = {}
    size = 0
    with ExitStack() as cleaning:
        while waiting and len(staged) < MOST_STAGED and size < MOST_STAGED_BYTES:
            if waiting[0].target.successor in staged:
                break
            target = (draft := waiting.popleft()).target
            with outcome.attempt(target.name):
                before = stamp(target.path)
                if draft.new is not None:
                    cleaning.callback(target.discard_successor)
                    target.stage(draft.new, draft.originals)
                staged[target.successor] = draft, before
                size += size_in(before)
        flushes = [flushers.submit(_flush, draft) for draft, _ in staged.values()]
        wait(flushes)
        for (draft, before), flushed in zip(staged.values(), flushes, strict=True):
            with outcome.attempt(draft.target.name):
                flushed.result()
                _commit(library, draft, before, outcome)


def _flush(draft: Draft) -> None:
    if draft.new is not None:
        with draft.target.successor.open("r+b", buffering=0) as file:
            os.fsync(file.fileno())


def _commit(library: OwnerFiles, draft: Draft, before: str, outcome: Outcome) -> None:
    photo, target = draft.photo, draft.target
    if draft.follows_photo and photo.name in outcome.refused:
        raise UnreadablePhoto("its photo could not be written")
    new_stamp = target.commit(draft.old, before, deletes=draft.new is None)
    known = photo.files.pop(target.slot, None)
    if draft.state:
        was_edited = known.was_edited if known else draft.old is not None
        photo.files[target.slot] = draft.state._replace(stamp=new_stamp, was_edited=was_edited)
    if target.slot == INSIDE:
        photo.stamp, photo.inode = stamp(target.path), library.inode(photo.name)
    if photo.stamp != target.photo.stamp:
        # A sidecar's stamp has its photo's, whose time an undoing turns back: that is no backup.
        for slot, state in photo.files.items():
            photo.files[slot] = state._replace(stamp=file_stamp(state.stamp))


def locate(library: OwnerFiles, export: Export, save: Save) -> Target | None:
    """Return the file that a save changed, wherever it is now; None while it is out of reach."""
    photo = library.ledger.photos.get(save.photo or 0)
    found = library.photos.get(photo.name) if photo else None
    slot = f"{save.slot}@{export.folder}" if export.folder else save.slot
    as_named = Sidecar(library.source, found or FoundPhoto(""), slot, save.name)
    if found and not export.folder:
        target = library.target(found, slot)
        # A sidecar may have been left behind when its photo moved.
        is_left = slot != INSIDE and not target.path.exists() and as_named.path.exists()
        return as_named if is_left and save.name[:-4] not in library.photos else target
    if as_named.path.exists() and slot != INSIDE:
        return as_named
    parent = as_named.path.parent
    if export.folder and not save.old_digest and export.state in ("running", "undoing"):
        return as_named if Path(export.folder).parent.is_dir() else None  # not made yet, or pruned
    is_mounted = parent.is_dir() and any(parent.iterdir())
    return as_named if is_mounted and (export.folder or not photo) else None


def settle_planned(library: OwnerFiles) -> None:
    """Find out from the files whether the saves of a command that was cut off took place."""

    def cleared(export: Export, save: Save) -> Target | None:
        """Return a save's file, and delete its half-written successor unless this is a dry run."""
        if (target := locate(library, export, save)) and library.journal.root == library.work_root:
            target.discard_successor()
        return target

    if (last := library.journal.last()) and last.state == "undoing":
        for save in library.journal.saves(last, "written").values():
            cleared(last, save)
    for export in library.journal.with_planned_saves():
        happened = {}
        for number, save in library.journal.saves(export, "planned").items():
            with suppress(UnreadablePhoto, OSError):  # then the next command looks again
                if target := cleared(export, save):
                    content = target.read()
                    happened[number] = digest(content) == save.new_digest or (
                        digest(content) != save.old_digest
                        and marks_digest(target.lists(content)) == save.marks
                    )
        with library.ledger.saving([]) as connection:
            journal.settle(connection, (n for n in happened if happened[n]), "written")
            journal.settle(connection, (n for n in happened if not happened[n]), None)
