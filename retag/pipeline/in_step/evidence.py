"""What a file, or a catalogue, shows of the keywords in the ledger. Nothing here reads or writes.

A keyword that is gone was deleted by the owner, unless a program that had never read it wrote over
the file. darktable does that by default. It is then a deletion only if the program is shown to have
read the export, by other keywords of it that the program holds.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retag.keywords import marks, xmp
from retag.keywords.keyword import Keyword, Role, among
from retag.keywords.meaning import interpret
from retag.keywords.meaning import keyword as as_given
from retag.pipeline.in_step.said import Said
from retag.store.collection import Scanned
from retag.store.exports.ledger import Deed, Entry, Fate, entry_for


class File(NamedTuple):
    lists: xmp.Lists
    by_darktable: bool = False
    superseded: bool = False
    """It is gone, or leaves the keywords to another sidecar."""
    embedded: bool = False
    """Then what the ledger has of it is only listed for ExifTool, and may not be applied yet."""


class Context(NamedTuple):
    round: int
    said: Said
    listed: Sequence[Keyword] | None
    """Its keywords in the catalogue or the table, if they come from one."""
    catalogued: bool


def with_answers(
    entries: Sequence[Entry], said: Said, keywords: Sequence[Keyword], round: int
) -> list[Entry]:
    """The entries, with one for each answer that agrees with the photo's `keywords` as they are.

    Only so is a later edit of the owner's told from an answer that is yet to be exported.
    """
    agrees = {Deed.REFUSED: False, Deed.KEPT: True}
    kept = [
        entry
        for entry in entries
        if entry.deed not in agrees
        or entry.fate == Fate.DELETED
        or said.of(entry.keyword) is agrees[entry.deed]
    ]
    new = [Entry(k, Deed.KEPT, round) for k in keywords if k.role == Role.OWN and said.of(k)]
    refused = (keyword for keyword, present in said.answers.values() if not present)
    new += [Entry(k, Deed.REFUSED, round) for k in refused if not among(k, keywords)]
    return kept + [entry for entry in new if not entry_for(entry.keyword, kept)]


def read_file(entries: Sequence[Entry], file: File, context: Context) -> list[Entry]:
    """The entries as the file leaves them, and new ones for marks that the ledger did not know."""
    reading = _Reading(file, context)
    known = [*entries, *(e for e in reading.marked() if not entry_for(e.keyword, entries))]
    pairs = [(old, new) for old in known if (new := reading.judge(old))]
    read = max((new.round for _, new in pairs if new.is_ours and reading.holds(new)), default=-1)
    return [
        new.deleted() if old.fate != new.fate == Fate.MISSING and new.round <= read else new
        for old, new in pairs
    ]


class _Reading:
    def __init__(self, file: File, context: Context) -> None:
        self._file, self._context, lists = file, context, file.lists
        self._held = [k for k in interpret(lists) if k.role != Role.ANCESTOR]
        self._gone = marks.deleted(lists)
        self._written = marks.listed(lists, xmp.WRITTEN)
        self._has_marks = xmp.WRITTEN in lists

    def holds(self, entry: Entry) -> Keyword | None:
        return next((k for k in self._held if among(k, [entry.keyword])), None)

    def marked(self) -> Iterable[Entry]:
        """What the marks alone tell: they may be from another work folder, or from ExifTool."""
        now, said, listed, _ = self._context
        unconfirmed = marks.listed(self._file.lists, xmp.UNCONFIRMED)
        for keyword in self._held:
            if keyword.role == Role.MACHINE:
                yield Entry(keyword._replace(role=Role.OWN), Deed.SUGGESTED, now)
        for keyword in self._gone:
            accepted = said.of(keyword)
            if among(keyword, unconfirmed):
                # An answer that came after the deletion was first read must stand.
                yield Entry(keyword, Deed.RETRACTED if accepted else Deed.SUGGESTED, now)
            elif accepted:
                written = keyword in self._written
                yield Entry(keyword, Deed.ACCEPTED if written else Deed.RETRACTED, now)
            elif as_given(keyword.path).role == Role.OWN and not among(keyword, listed or ()):
                yield Entry(keyword, Deed.OWNED, now)

    def judge(self, entry: Entry) -> Entry | None:
        """None for a keyword that is the owner's business alone, such as one that they moved."""
        if held := self.holds(entry):
            return self._stays(entry, held) if entry.is_ours else self._is_back(entry, held)
        if among(Keyword(entry.keyword.text), self._held):
            return None
        if entry.is_ours:
            return self._has_left(entry)
        theirs = entry.deed != Deed.RETRACTED and entry.fate != Fate.DELETED
        listed = among(entry.keyword, self._context.listed or ())
        if theirs and not listed and self._is_gone(entry):
            has_read = any(keyword.role == Role.MACHINE for keyword in self._held)
            if has_read or not self._may_be_overwritten(entry):
                return entry.deleted()
            if entry.deed == Deed.KEPT:
                return entry._replace(deed=Deed.ACCEPTED, fate=Fate.MISSING)
        return None if entry.is_theirs and not self._file.superseded else entry

    def _is_gone(self, entry: Entry) -> bool:
        return among(entry.keyword, self._gone)

    def _stays(self, entry: Entry, held: Keyword) -> Entry:
        entry = entry._replace(fate=Fate.STANDS)
        if held.role == Role.MACHINE:
            return entry._replace(deed=Deed.SUGGESTED)
        if entry.deed == Deed.SUGGESTED and among(held, self._written):  # the owner has placed it
            return entry._replace(deed=Deed.OWNED)
        return entry

    def _has_left(self, entry: Entry) -> Entry:
        if self._file.superseded or entry.fate == Fate.OVERWRITTEN:
            return entry._replace(fate=Fate.OVERWRITTEN)
        if self._is_gone(entry):
            unsure = self._may_be_overwritten(entry)
            return entry._replace(fate=Fate.MISSING) if unsure else entry.deleted()
        if self._has_marks and entry.fate == Fate.STANDS:
            return entry._replace(deed=Deed.RETRACTED, seen=False)
        return entry if self._file.embedded else entry._replace(fate=Fate.MISSING)

    def _may_be_overwritten(self, entry: Entry) -> bool:
        """darktable rewrites two of the three fields. Any catalogue may be behind the file."""
        if entry.seen or self._in(xmp.LIGHTROOM, entry.keyword):
            return False
        unspellable = "/" in "".join(entry.keyword.path)
        in_third = unspellable or self._in(xmp.DIGIKAM, entry.keyword)
        return self._context.catalogued or (self._file.by_darktable and in_third)

    def _in(self, field: xmp.Field, keyword: Keyword) -> bool:
        texts = self._file.lists.get(field, [])
        return not marks.spellings(keyword).isdisjoint(map(marks.spelled, texts))

    def _is_back(self, entry: Entry, held: Keyword) -> Entry:
        """The file holds a keyword that retag or the owner had taken off, or that was refused."""
        ours = entry._replace(deed=Deed.SUGGESTED, seen=False)
        if entry.deed in (Deed.OWNED, Deed.KEPT) and entry.fate != Fate.DELETED:
            return entry
        if entry.fate == Fate.DELETED:
            return entry if self._context.catalogued else _put_back(entry)
        if held.role == Role.MACHINE:
            return ours
        if among(held, self._written):  # the file is as it was before
            return ours._replace(deed=Deed.ACCEPTED) if entry.deed == Deed.RETRACTED else entry
        if entry.deed == Deed.REFUSED or (self._context.catalogued and entry.seen):
            return entry  # `read_source` judges it
        stale = self._file.by_darktable and not self._in(xmp.DIGIKAM, held)
        if stale or self._context.catalogued:
            return ours if entry.deed == Deed.RETRACTED else entry
        return _put_back(entry) if self._has_marks or entry.deed == Deed.RETRACTED else entry


def read_source(entries: Sequence[Entry], scanned: Scanned) -> list[Entry]:
    """The entries as a run's own reading of the photo leaves them."""
    keywords, catalogued = scanned.keywords, scanned.catalogued
    if not scanned.sidecar and not catalogued:  # `read_file` has had no sidecar to judge these by
        entries = [e for e in entries if not e.is_theirs or among(e.keyword, keywords)]
    held = [keyword for keyword in keywords if keyword.role != Role.ANCESTOR]
    owned = [keyword for keyword in held if keyword.role != Role.MACHINE]
    read = max((e.round for e in entries if e.is_ours and among(e.keyword, held)), default=-1)

    def judge(entry: Entry) -> Entry:
        if entry.deed == Deed.REFUSED and entry.fate != Fate.DELETED:
            return _put_back(entry) if among(entry.keyword, owned) else entry
        if entry.deed == Deed.KEPT and entry.fate != Fate.DELETED:
            is_there = among(Keyword(entry.keyword.text), keywords)
            return entry if is_there else entry.deleted(seen=True)
        if not catalogued or entry.is_theirs:
            return entry
        if not entry.is_ours:
            if among(entry.keyword, held):
                return _put_back(entry) if entry.seen else entry
            return entry._replace(seen=True)
        if among(entry.keyword, held):
            fate = Fate.OVERWRITTEN if entry.fate == Fate.MISSING else entry.fate
            return entry._replace(seen=True, fate=fate)
        if among(Keyword(entry.keyword.text), held):  # moved
            return entry
        proven = entry.seen or (entry.round <= read and entry.fate != Fate.OVERWRITTEN)
        return entry.deleted(seen=True) if proven else entry

    return list(map(judge, entries))


def _put_back(entry: Entry) -> Entry:
    return entry._replace(deed=Deed.OWNED, fate=Fate.STANDS, seen=False)
