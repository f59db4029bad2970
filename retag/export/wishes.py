"""The state that retag stands behind, and the edit that brings one file to it.

Every format is written from these, so they all agree.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from retag.export.desired import is_exported
from retag.export.edits import Edit, Editor
from retag.keywords.keyword import Keyword, Role, among
from retag.pipeline import plan
from retag.pipeline.in_step.said import NOTHING, Said, said_by_photo
from retag.pipeline.pictures import picture_rows
from retag.pipeline.table import Row, final_rows
from retag.pipeline.work import Work
from retag.sources import mirflickr, nuswide
from retag.store.collection import Scanned
from retag.store.exports.ledger import MAIN, Deed, Entry, Fate, Holder, Ledger, entry_for


@dataclass
class Wish:
    """What retag stands behind for one photo."""

    suggested: list[Keyword] = field(default_factory=list)
    """The unconfirmed keywords that may stay. Any other is taken back."""
    add: list[Keyword] = field(default_factory=list)
    """Those of them that are to be written, and the accepted ones."""
    remove: list[Keyword] = field(default_factory=list)
    """The owner's keywords that are to go."""
    owned: list[Keyword] = field(default_factory=list)
    """The owner's keywords that the files may lack, since they come from elsewhere, and
    those that an answer keeps."""
    said: Said = NOTHING
    lost: list[Keyword] = field(default_factory=list)
    """Those of `add` that a program overwrote."""

    def answer(self, keyword: Keyword) -> bool | None:
        return self.said.of(keyword)

    def edit(self, entries: Sequence[Entry], unconfirmed: Iterable[Keyword]) -> Edit:
        """For a file with these entries in the ledger, and these keywords marked unconfirmed."""
        by_deed = {deed: [e.keyword for e in entries if e.deed == deed] for deed in Deed}
        deleted = [
            e.keyword for e in entries if e.fate == Fate.DELETED and not self._adds(e.keyword)
        ]
        theirs = [k for k in by_deed[Deed.OWNED] if not among(k, deleted)]
        ours = [e.keyword for e in entries if e.is_ours and not self.answer(e.keyword)]
        withdrawn = [k for k in by_deed[Deed.ACCEPTED] if not self.answer(k) and not self._adds(k)]
        marked = [k for k in (*ours, *unconfirmed) if not among(k, theirs)]
        stale = [k for k in marked if not among(k, self.suggested) and not self.answer(k)]
        confirmed = [k for k in unconfirmed if self.answer(k)]
        restored = [
            k
            for k in by_deed[Deed.REMOVED]
            if self.answer(k) is not False and not among(k, self.remove)
        ]
        known_to_go = (*deleted, *theirs, *by_deed[Deed.REMOVED])
        rejected = [keyword for keyword in known_to_go if self.answer(keyword) is False]
        add = [*self.add, *_as(Role.OWN, restored), *self.owned]
        remove = [*self.remove, *rejected, *_as(Role.MACHINE, [*stale, *withdrawn])]
        known = [
            entry.keyword for entry in entries if entry.fate != Fate.STANDS or not entry.is_ours
        ]
        return Edit(
            tuple(k for k in add if not among(k, rejected)),
            tuple(remove),
            (*_as(Role.MACHINE, ours), *_as(Role.OWN, [*theirs, *confirmed])),
            (*self.lost, *self.owned, *known),
            tuple(k for k in deleted if self.answer(k) is False),
            tuple(k for k in (*self.add, *remove, *confirmed) if self.answer(k) is not None),
        )

    def _adds(self, keyword: Keyword) -> bool:
        return among(keyword, self.add)


def _as(role: Role, keywords: Iterable[Keyword]) -> list[Keyword]:
    return [keyword._replace(role=role) for keyword in keywords]


def wishes(
    work: Work, collection: Mapping[str, Scanned], ledger: Ledger, changes: str, rewrite: bool
) -> dict[str, Wish]:
    """For each readable photo. With `rewrite`, keywords that went missing are written again."""
    said = said_by_photo(work)
    found = {photo: Wish(said=said.get(photo, NOTHING)) for photo in picture_rows(work)}
    for row in final_rows(work):
        if row.photo in found:
            _take(
                found[row.photo],
                row,
                is_exported(row, changes, plan.rule(work.settings) == "likely"),
            )
    given = is_given(work)
    for photo, wish in found.items():
        gone = [e for e in ledger.at(photo, MAIN) if e.is_ours and e.fate != Fate.STANDS]
        held_back = [e.keyword for e in gone if e.fate == Fate.MISSING and not rewrite]
        wish.add = [keyword for keyword in wish.add if not among(keyword, held_back)]
        wish.lost = [k for k in wish.add if entry_for(k, gone)]
        read = collection[photo]
        # A program that reads a sidecar may take it for all the keywords that there are.
        for_sidecar = read.catalogued and (wish.add or wish.remove)
        if not (for_sidecar or given):
            wish.owned = [keyword for keyword in wish.owned if wish.answer(keyword)]
    return found


def _take(wish: Wish, row: Row, exported: bool) -> None:
    keyword, answer = row.keyword, wish.answer(row.keyword)
    if row.action != "add" and keyword.role != Role.MACHINE:
        if row.action == "remove" and exported:
            wish.remove.append(keyword)
        else:
            wish.owned.append(keyword)
    elif row.action == "remove" or (answer is False and not row.reviewed):
        return
    elif row.reviewed or answer:
        wish.add.append(keyword._replace(role=Role.OWN))
    else:
        wish.suggested.append(keyword)
        if exported:
            wish.add.append(keyword._replace(role=Role.MACHINE))


def is_given(work: Work) -> bool:
    """Whether the owner's keywords come from lists, and are not with the photos yet."""
    return bool(work.settings.tags) or is_data_set(work)


def is_data_set(work: Work) -> bool:
    """Then a run reads its lists of words, and no XMP."""
    return mirflickr.inner_folder(work.source) is not None or nuswide.is_nuswide(work.source)


def editor(wished: Mapping[str, Wish]) -> Editor:
    def edit(holder: Holder, entries: Sequence[Entry], unconfirmed: list[Keyword]) -> Edit:
        wish = wished[holder.photo]
        # One of darktable's duplicates has keywords of its own.
        return (replace(wish, owned=[]) if holder.is_duplicate else wish).edit(entries, unconfirmed)

    return edit


class Belief(NamedTuple):
    """A photo's keywords before and after an export, as far as is known without reading a file."""

    now: list[Keyword]
    then: list[Keyword]
    edit: Edit


def believed(wish: Wish, keywords: Sequence[Keyword], entries: Sequence[Entry]) -> Belief:
    """`keywords` are those of the last run, and `entries` say what has happened since."""
    roles = {Deed.SUGGESTED: Role.MACHINE, Deed.ACCEPTED: Role.OWN, Deed.OWNED: Role.OWN}
    there = [e for e in entries if e.deed in roles and e.fate == Fate.STANDS]
    since = Edit(
        add=tuple(e.keyword._replace(role=roles[e.deed]) for e in there),
        remove=tuple(e.keyword for e in entries if e not in there and not e.is_answer),
        roles=tuple(e.keyword._replace(role=roles[e.deed]) for e in there),
    )
    now = since.apply(keywords)
    unconfirmed = [keyword for keyword in now if keyword.role == Role.MACHINE]
    edit = wish.edit(entries, unconfirmed)
    return Belief(now, edit.apply(now), edit)
