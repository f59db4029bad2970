"""Changes files one by one, each under the journal, and never over someone else's edit."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Role
from retag.sources.folder import FoundPhoto, stamp
from retag.sync import journal
from retag.sync.drafting import Draft
from retag.sync.files.fields import marks_digest
from retag.sync.files.targets import Sidecar, Target, target_at
from retag.sync.journal import Export, Journal, Save, digest
from retag.sync.ledger import INSIDE, Action, Ledger, Photo
from retag.sync.library import Library
from retag.sync.merge import record_steps, reverse
from retag.system.atomic import draft_of
from retag.system.progress import progress
from retag.types import Outcome

BATCH = 256
"""So many files share a transaction of the journal."""


def write_drafts(
    library: Library,
    ledger: Ledger,
    export: Export,
    drafts: Sequence[Draft],
    outcome: Outcome,
) -> Export:
    """Write the drafts as part of an export or its undoing. A failure goes into `outcome.refused`.

    The records are saved before the files: a keyword that retag adds must never pass for the
    owner's, and one that it only meant to add does no harm.
    """
    ledger.round += 1
    failed: set[int] = set()
    with progress("files", len(drafts), "file") as bar:
        for start in range(0, len(drafts), BATCH):
            batch = drafts[start : start + BATCH]
            photos = {draft.photo for draft in batch if draft.photo.id}
            with ledger.saving(photos) as connection:
                export = journal.begin(connection, export)
                saves = [
                    draft.undoes or [journal.plan(connection, export, _save(draft))]
                    for draft in batch
                ]
                for draft in batch:
                    note(ledger, draft)
            done = [_write(library, ledger, draft, failed, outcome) for draft in batch]
            with ledger.saving(photos) as connection:
                for draft, numbers, is_done in zip(batch, saves, done, strict=True):
                    if not draft.undoes:
                        journal.settle(connection, numbers, "written" if is_done else None)
                    elif is_done:
                        journal.settle(connection, numbers, "undone")
                        _keep_earlier_additions(draft.photo)
            bar.update(len(batch))
    return export


def note(ledger: Ledger, draft: Draft) -> None:
    """Put what a draft does into its photo's records."""
    if draft.origin:
        draft.photo.inherit(draft.origin, draft.target.slot)
    record_steps(draft.photo, draft.target.slot, draft.held, draft.steps, ledger.round)


def _keep_earlier_additions(photo: Photo) -> None:
    """Keep the record of additions that are still in the photo's main file.

    An addition that was undone in one file still stands if the file that a run reads has it.
    """
    for keyword in photo.main_file.keywords if photo.main_file else ():
        record = photo.record(keyword)
        if record and record.action == Action.RETRACTED and keyword.role == Role.MACHINE:
            photo.put(record._replace(action=Action.SUGGESTED))


def _save(draft: Draft) -> Save:
    target, back = draft.target, reverse(draft.photo, draft.held, draft.steps)
    digests = digest(draft.old), digest(draft.new), marks_digest(target.lists(draft.new))
    return Save(
        draft.photo.id, target.slot.partition("@")[0], target.name, draft.old, *digests, back
    )


def _write(
    library: Library, ledger: Ledger, draft: Draft, failed: set[int], outcome: Outcome
) -> bool:
    photo, target = draft.photo, draft.target
    if draft.new == draft.old:
        return True
    with outcome.attempt(target.name):
        if photo.id in failed:  # a sidecar notes what is inside its photo
            raise UnreadablePhoto("its photo could not be written")
        failed.update([photo.id] * (target.slot == INSIDE))
        new_stamp = target.write(draft.old, draft.new)
        failed.discard(photo.id)
        before = photo.files.pop(target.slot, None)
        if (lists := target.lists(draft.new)) or target.slot == INSIDE:
            was_edited = before.was_edited if before else draft.old is not None
            state = target.state(lists, new_stamp, ledger.branch)
            photo.files[target.slot] = state._replace(was_edited=was_edited)
        if target.slot == INSIDE:
            photo.stamp, photo.inode = stamp(target.path), library.inode(photo.name)
        return True
    return False


def locate(library: Library, ledger: Ledger, export: Export, save: Save) -> Target | None:
    """Return the file that a save changed, wherever it is now; None while it is out of reach."""
    photo = ledger.photos.get(save.photo or 0)
    found = library.photos.get(photo.name) if photo else None
    slot = f"{save.slot}@{export.folder}" if export.folder else save.slot
    as_named = Sidecar(library.source, found or FoundPhoto("", "", None, ""), slot, save.name)
    if found and not export.folder:
        target = target_at(library.source, found, slot)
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


def settle_planned(library: Library, ledger: Ledger) -> None:
    """Find out from the files whether the saves of a command that was cut off took place."""
    log = Journal(ledger.root)
    if (last := log.last()) and last.state == "undoing":
        for save in log.saves(last, "written").values():
            if target := locate(library, ledger, last, save):
                _clear_leftover(library, ledger, target)
    for export in log.with_planned_saves():
        happened = {}
        for number, save in log.saves(export, "planned").items():
            with suppress(UnreadablePhoto, OSError):  # then the next command looks again
                if target := locate(library, ledger, export, save):
                    _clear_leftover(library, ledger, target)
                    content = target.read()
                    happened[number] = digest(content) == save.new_digest or (
                        digest(content) != save.old_digest
                        and marks_digest(target.lists(content)) == save.marks
                    )
        with ledger.saving([]) as connection:
            journal.settle(connection, (n for n in happened if happened[n]), "written")
            journal.settle(connection, (n for n in happened if not happened[n]), None)


def _clear_leftover(library: Library, ledger: Ledger, target: Target) -> None:
    """Delete the half-written successor of a file; not in a dry run, whose ledger is a copy."""
    if ledger.root == library.work_root:
        with suppress(OSError):
            draft_of(target.path.resolve()).unlink(missing_ok=True)
