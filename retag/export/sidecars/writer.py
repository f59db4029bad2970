"""Write keyword edits to XMP sidecars."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.export import packets
from retag.export.edits import Advance, Change, Editor, change_of, edit_lists
from retag.export.notes import noted, reversal
from retag.export.sidecars.files import Draft, apply_drafts, require_writable
from retag.export.sidecars.targets import Target, targets
from retag.keywords import marks, xmp
from retag.keywords.keyword import Role
from retag.keywords.reading import read_lists
from retag.pipeline.in_step.disk import content_of, identity
from retag.sources.folder import FoundPhoto, stamp
from retag.store.collection import Scanned
from retag.store.exports.journal import Export, Journal, Save, digest, marks_digest
from retag.store.exports.ledger import MAIN, Known, Ledger, save_ledger
from retag.types import Naming, Outcome

_READ_AGAIN = "`retag run` reads it again"


@dataclass
class SidecarWriter:
    """Writes beside the photos in `root`, or into a like tree under `folder`."""

    root: Path
    journal: Journal
    ledger: Ledger
    editor: Editor
    folder: str = ""
    naming: Naming = "full"
    as_read: Mapping[str, Scanned] = field(default_factory=dict)
    """One of these photos is left alone if it has changed since the run."""
    retracts: bool = False
    """Then only files that exist are changed, and each keeps its branch."""
    programs: set[str] = field(default_factory=set)
    """Those that had been at the sidecars which are written."""

    def __post_init__(self) -> None:
        self._top = Path(self.folder or self.root)
        self._left_beside = self.journal.left("")
        self._left = self.journal.left(self.folder) if self.folder else self._left_beside

    def write(
        self,
        photos: Sequence[FoundPhoto],
        wanted: Collection[str],
        request: str,
        dry_run: bool,
        advance: Advance,
        outcome: Outcome,
    ) -> None:
        """Edit the files of the `wanted` photos. `request` is as `Journal.unfinished` has it."""
        by_name = {photo.name: photo for photo in photos}
        export = self.journal.unfinished(self.folder, request)

        def begin(batch: list[Draft]) -> Export:
            nonlocal export
            export = export or self.journal.begin(self.folder, request)
            self.journal.reach(export, "running")
            names = {holder.photo for draft in batch for holder in draft.save.entries}
            self.ledger.photos |= {n: Known(identity(self.root, by_name[n]), "") for n in names}
            save_ledger(self.journal.root, self.ledger, photos=names)
            return export

        drafts = self._drafts(photos, wanted, outcome, advance)
        apply_drafts(drafts, self._top, self.journal, None if dry_run else begin, outcome)
        if export and not dry_run:
            self.journal.reach(export, "failed" if outcome.refused else "done")

    def _drafts(
        self,
        photos: Sequence[FoundPhoto],
        wanted: Collection[str],
        outcome: Outcome,
        advance: Advance,
    ) -> Iterator[Draft]:
        for of_a_picture in targets(
            self.root, photos, wanted, self.folder, self.naming, self._left
        ):
            drafts = []  # all are made before one is written, since one may start from another
            for target in of_a_picture:
                with outcome.attempt(target.name):
                    if draft := self._draft(target):
                        self._check_unchanged(target)
                        drafts.append(draft)
            yield from drafts
            advance(len({target.photo for target in of_a_picture}))

    def _draft(self, target: Target) -> Draft | None:
        photo, holder, path = target.photo, target.holders[0], self._top / target.name
        old = content_of(path)
        # A copy in another folder is made afresh, unless someone else has been at it.
        is_copy = bool(self.folder) and self._left.get(target.name) == (digest(old), True)
        if self.retracts:
            if not packets.lists_of(old):
                return None
            is_copy = False
        in_place = bool(old) and not is_copy
        old_lists = packets.lists_of(old)
        lists = old_lists if in_place else {}
        if not lists and photo.stamp and not holder.is_duplicate:
            lists = read_lists(self.root / photo.name, *(self.root / s for s in photo.sidecars))

        entries = self.ledger.at(*holder)
        inherits = not in_place or (holder.is_duplicate and xmp.WRITTEN not in lists)
        entries = self.ledger.at(photo.name, MAIN) if inherits else entries
        branch = self.ledger.branch
        if self.retracts and xmp.WRITTEN in lists:
            branch = marks.branch_of(lists)
        unconfirmed = marks.listed(marks.unbranched(lists, branch), xmp.UNCONFIRMED)
        edit = self.editor(holder, entries, unconfirmed)
        new_lists = edit_lists(lists, edit, branch, in_any_case=is_copy and bool(old))
        change = change_of(old_lists or lists, new_lists, branch)
        if not old and (new_lists == lists or (target.as_needed and not _loses_its_own(change))):
            return None

        base = old if old and in_place else self._origin(photo)
        gone = packets.removed_by(edit, new_lists)
        new = packets.edited(base, None if in_place and new_lists == lists else new_lists, gone)
        if new == old:
            return None
        require_writable(path)
        self.programs |= packets.programs_in(base)
        before = self.ledger.at(*holder) if self.folder else entries
        after = noted(before, change, edit, self.ledger.round)
        saved = dict.fromkeys(target.holders, after)
        reverse = reversal(before, change, edit)
        save = Save(target.name, old, digest(new), marks_digest(new_lists), saved, reverse)
        counted = change if holder.place == self.folder else Change()  # once for each photo
        like = None if self.folder else self.root / photo.name
        return Draft(
            save, new, str(change), counted.unreviewed(edit), counted.retracted(edit), like
        )

    def _origin(self, photo: FoundPhoto) -> bytes:
        """What a new sidecar starts from: all that it would otherwise hide."""
        shared = photo.sidecar and content_of(self.root / photo.sidecar)
        return shared or packets.from_photo(self.root / photo.name)

    def _check_unchanged(self, target: Target) -> None:
        """What retag itself has written or undone since is no change."""
        now, is_read = target.photo, not self.folder and not target.holders[0].is_duplicate
        if not (then := self.as_read.get(now.name)):
            return
        if then.stamp and now.stamp != then.stamp:
            raise UnreadablePhoto(f"its photo has changed since it was read; {_READ_AGAIN}")
        stamps = dict(
            zip((then.sidecar, then.second_sidecar), then.sidecar_stamp.split(), strict=False)
        )
        for name in {*now.sidecars, *stamps, *[target.name] * is_read}:
            if stamp(self.root / name) == stamps.get(name, ""):
                continue
            left = self._left_beside.get(name)
            if not left or left.digest != digest(content_of(self.root / name)):
                raise UnreadablePhoto(f"it has changed since it was read; {_READ_AGAIN}")


def _loses_its_own(change: Change) -> bool:
    return any(keyword.role == Role.OWN for keyword in change.went)
