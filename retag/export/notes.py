"""What the ledger and the journal note of a change to a file."""

from collections.abc import Sequence

from retag.export.edits import Change, Edit
from retag.keywords.keyword import Keyword, Role, among, mark
from retag.store.exports.ledger import Deed, Entry, Fate, entry_for


def noted(entries: Sequence[Entry], change: Change, edit: Edit, round: int) -> list[Entry]:
    """A file's entries once the change is made."""
    after = {mark(entry.keyword): entry for entry in entries}
    for keyword in (*change.came, *change.recast, *change.went, *change.cleared):
        old = entry_for(keyword, entries)
        is_there = keyword in change.came or keyword in change.recast
        deed = _deed(keyword, old, is_there, among(keyword, edit.answered))
        if deed is None or (old and old.fate == Fate.DELETED and not is_there):
            continue
        new = Entry(keyword._replace(role=Role.OWN), deed, round)
        if old:
            del after[mark(old.keyword)]
            # A program may hold it from before, so it does not show that this round was read.
            if keyword in change.recast or old.deed == Deed.RETRACTED or old.seen:
                new = new._replace(round=old.round, seen=old.seen and old.is_ours and is_there)
        after[mark(keyword)] = new
        entries = list(after.values())
    return list(after.values())


def _deed(keyword: Keyword, old: Entry | None, is_there: bool, answered: bool) -> Deed | None:
    """None for the owner's keywords that are only copied from a table or a catalogue."""
    if not is_there:
        if keyword.role == Role.MACHINE or (old and old.is_ours):
            return Deed.RETRACTED
        return Deed.REMOVED if answered else Deed.DROPPED
    if keyword.role == Role.MACHINE:
        return Deed.SUGGESTED
    was_theirs = old and old.deed in (Deed.REMOVED, Deed.DROPPED, Deed.KEPT, Deed.OWNED)
    return Deed.ACCEPTED if answered and not was_theirs else Deed.OWNED if old else None


def reversal(entries: Sequence[Entry], change: Change, edit: Edit) -> Edit:
    """The edit that takes the change back. `entries` are those from before it."""
    on_answer = [e.keyword for e in entries if e.deed in (Deed.ACCEPTED, Deed.REMOVED)]
    ours = [entry.keyword for entry in entries if entry.deed == Deed.SUGGESTED]
    went = [k._replace(role=Role.MACHINE) if among(k, ours) else k for k in change.went]
    answered = [*edit.answered, *on_answer]
    came = [k for k in change.came if k.role == Role.MACHINE or among(k, answered)]
    roles = [
        k._replace(role=Role.MACHINE if k.role == Role.OWN or among(k, ours) else Role.OWN)
        for k in change.recast
    ]
    roles += [keyword for keyword in came if keyword.role == Role.MACHINE]
    return Edit(tuple(went), tuple(came), tuple(roles), tuple(went), (), tuple(on_answer))
