"""Tells retag's keywords from the owner's where no mark does, as in a catalogue."""

from collections.abc import Mapping

from retag.keywords.keyword import Keyword, Role, distinct, fold, key
from retag.store.collection import Scanned
from retag.store.exports.ledger import (
    EMBEDDED,
    MAIN,
    READ_PLACES,
    Deed,
    Entry,
    entry_for,
)


def with_roles(read: Scanned, places: Mapping[str, list[Entry]]) -> Scanned:
    """What retag added is the machine's, whatever became of the marks. An answer overrides that."""
    counted = READ_PLACES if read.catalogued else (MAIN if read.sidecar else EMBEDDED,)
    entries = [entry for place in counted for entry in places.get(place, ())]

    def role(keyword: Keyword) -> Role:
        entry = entry_for(keyword, entries)
        if entry is None or keyword.role not in (Role.OWN, Role.MACHINE):
            return keyword.role
        added = entry.deed in (Deed.SUGGESTED, Deed.ACCEPTED, Deed.RETRACTED)
        return Role.MACHINE if added else Role.OWN if entry.deed == Deed.OWNED else keyword.role

    return read._replace(keywords=[k._replace(role=role(k)) for k in read.keywords])


def unbranched(read: Scanned, branches: set[str]) -> Scanned:
    """A catalogue, or a file that has lost its marks, shows retag's branch as any other."""
    if not branches or all(branches.isdisjoint(key(k.path[:1])) for k in read.keywords):
        return read
    keywords = (
        keyword._replace(parents=keyword.parents[1:])
        if fold(keyword.path[0]) in branches
        else keyword
        for keyword in read.keywords
        if keyword.parents or fold(keyword.text) not in branches
    )
    return read._replace(keywords=distinct(keywords))
