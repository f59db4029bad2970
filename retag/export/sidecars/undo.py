"""Takes back the last export, file by file. What is out of reach stays in the journal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from retag.errors import RetagError, UnreadablePhoto
from retag.export import packets
from retag.export.edits import Edit, change_of, edit_lists
from retag.export.notes import noted, reversal
from retag.export.sidecars.files import Draft, apply_drafts, require_writable
from retag.keywords import marks, xmp
from retag.keywords.keyword import Role, among
from retag.keywords.reading import embedded_lists
from retag.pipeline.in_step.disk import content_of
from retag.sources.folder import FoundPhoto
from retag.store.exports.journal import Export, Journal, Save, Saved, digest, marks_digest
from retag.store.exports.ledger import MAIN, SECOND, Deed, Entry, Fate, Holder, Ledger
from retag.types import Outcome

_AWAY = "it is not there; put its folder back and undo again, or add --give-up"


def undo_sidecars(
    root: Path,
    photos: Sequence[FoundPhoto],
    journal: Journal,
    ledger: Ledger,
    dry_run: bool,
    give_up: bool = False,
) -> Outcome:
    """With `give_up`, the export counts as undone even if some of its files cannot be put back."""
    if not (export := journal.last_export()):
        raise RetagError("there is no export to undo")
    top, outcome = Path(export.folder or root), Outcome()
    if not top.is_dir() and not give_up:
        raise RetagError(f"{top}, where the last export went, {_AWAY[3:]}")
    if not dry_run:
        journal.reach(export, "undoing")
    drafts = _Undoer(root, photos, export, ledger).drafts(journal, outcome)
    apply_drafts(drafts, top, journal, None if dry_run else lambda _: export, outcome)
    outcome.refused |= {save.name: _AWAY for save in journal.planned(export)}
    if give_up and outcome.refused:
        outcome.notes.append(f"Gave up on {len(outcome.refused):,} of the export's files.")
        outcome.refused = {}
    if not dry_run:
        if export.folder:
            _prune(top, outcome.changed)
        if not outcome.refused:
            journal.reach(export, "undone")
    return outcome


class _Undoer:
    def __init__(
        self, root: Path, photos: Sequence[FoundPhoto], export: Export, ledger: Ledger
    ) -> None:
        self._root, self._export, self._ledger = root, export, ledger
        self._readers = defaultdict(list)
        for photo in photos if not export.folder else ():
            for name, place in zip(photo.sidecars, (MAIN, SECOND), strict=False):
                self._readers[name].append(Holder(photo.name, place))

    def drafts(self, journal: Journal, outcome: Outcome) -> Iterator[Draft]:
        for saves in journal.standing(self._export):
            draft = None
            with outcome.attempt(saves[0].name):
                draft = self._draft(saves)
            if draft:
                yield draft

    def _draft(self, saves: list[Saved]) -> Draft:
        """A file that is as it was left gets its old bytes. Any other keeps what was done since."""
        name, numbers = saves[0].name, [save.id for save in saves]
        path = Path(self._export.folder or self._root) / name
        holders = saves[0].holders or self._readers[name]
        content = old = content_of(path)
        if old is None and not self._is_in_reach(path, holders):
            raise UnreadablePhoto(_AWAY)
        entries = self._ledger.at(*holders[0]) if holders else []
        told = ""
        for save in saves:
            is_exact = digest(content) == save.new_digest
            lists = {} if digest(content) == digest(save.old) else packets.lists_of(content)
            edit = self._reverse(save, lists, holders, is_exact)
            edit = edit if is_exact else _sparing_the_owners(edit, entries)
            branch = marks.branch_of(lists) if xmp.WRITTEN in lists else self._ledger.branch
            new_lists = edit_lists(lists, edit, branch) if lists else lists
            change = change_of(lists, new_lists, branch)
            entries = _retracted(noted(entries, change, edit, self._ledger.round), edit)
            if is_exact:
                content, told = save.old, "deleted" if save.old is None else "restored"
            elif content and new_lists != lists:
                gone = packets.removed_by(edit, new_lists)
                content, told = packets.edited(content, new_lists, gone), str(change)
        if told:
            require_writable(path)
        after = dict.fromkeys(holders, entries)
        new_marks = marks_digest(packets.lists_of(content)) if told else ""
        save_ = Save(name, old, digest(content) if told else None, new_marks, after, None, numbers)
        return Draft(save_, content, told)

    def _is_in_reach(self, path: Path, holders: list[Holder]) -> bool:
        """Whether a missing file was deleted, and is not just away with its drive or its folder."""
        if holders and not self._export.folder:
            return (self._root / holders[0].photo).exists()
        return path.parent.is_dir() and any(path.parent.iterdir())

    def _reverse(
        self, save: Saved, lists: xmp.Lists, holders: list[Holder], is_exact: bool
    ) -> Edit:
        """Format 1 kept only the old content. Of later edits, it can tell just the unconfirmed."""
        if save.reverse is not None:
            return Edit.from_json(save.reverse)
        old_lists = packets.lists_of(save.old)
        if is_exact and holders:
            old_lists = old_lists or embedded_lists(self._root / holders[0].photo)
            change = change_of(old_lists, lists)
            return reversal([], change, Edit(answered=change.came))
        had, has = (marks.listed(some, xmp.UNCONFIRMED) for some in (old_lists, lists))
        return Edit(remove=tuple(k._replace(role=Role.MACHINE) for k in has if k not in had))


def _sparing_the_owners(edit: Edit, entries: Sequence[Entry]) -> Edit:
    """Less the keywords that the owner has since deleted, or made their own. Ours stay marked."""
    theirs = [e.keyword for e in entries if e.deed == Deed.OWNED or e.fate == Fate.DELETED]
    edit = Edit(*(tuple(k for k in part if not among(k, theirs)) for part in edit))
    ours = (e.keyword for e in entries if e.is_ours and e.deed == Deed.SUGGESTED)
    return edit._replace(roles=(*(k._replace(role=Role.MACHINE) for k in ours), *edit.roles))


def _retracted(entries: list[Entry], edit: Edit) -> list[Entry]:
    """What the export added is taken back, even where a program had already overwritten it."""
    return [
        entry._replace(deed=Deed.RETRACTED, fate=Fate.STANDS, seen=False)
        if entry.is_ours and among(entry.keyword, edit.remove)
        else entry
        for entry in entries
    ]


def _prune(top: Path, names: dict[str, str]) -> None:
    """Remove the folders under `top` that the undoing has emptied."""
    for name in names:
        with suppress(OSError):  # the first folder that is not empty ends it
            for folder in Path(name).parents[:-1]:
                (top / folder).rmdir()
