"""Each keyword that retag has put on a photo or taken off it, and what became of that."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from retag.keywords.keyword import Keyword, among, mark
from retag.store.exports.database import connect, exists

MAIN, SECOND, EMBEDDED = "", "second", "embedded"
"""Places that hold a photo's keywords: its sidecar, its `a.xmp` where it has two, and its own file.
The other places are darktable's duplicates, such as `_01`, and the folders of `--to`."""
READ_PLACES = (MAIN, SECOND, EMBEDDED)


class Deed(StrEnum):
    """What retag last did with a keyword."""

    SUGGESTED = auto()  # added, and confirmed by no one
    ACCEPTED = auto()  # added on an answer
    RETRACTED = auto()  # added, and taken back
    REMOVED = auto()  # the owner's, removed on an answer
    DROPPED = auto()  # the owner's, removed with no answer
    REFUSED = auto()  # never added, since the answer was no
    KEPT = auto()  # the owner's, and never touched, since the answer was yes
    OWNED = auto()  # the owner's again, whoever put it back


class Fate(StrEnum):
    """What has happened to an added keyword since."""

    STANDS = auto()
    DELETED = auto()  # by the owner
    OVERWRITTEN = auto()  # by a program that had not read it
    MISSING = auto()  # one of the two


class Entry(NamedTuple):
    keyword: Keyword
    deed: Deed
    round: int
    """Rises with each command. A program that has read one round has read those before it."""
    fate: Fate = Fate.STANDS
    seen: bool = False
    """Whether a run has since found the owner's catalogue to agree."""

    @property
    def is_ours(self) -> bool:
        """Whether retag added it, and neither retag nor the owner has taken it off."""
        return self.deed in (Deed.SUGGESTED, Deed.ACCEPTED) and self.fate != Fate.DELETED

    @property
    def is_theirs(self) -> bool:
        return self.deed == Deed.OWNED and self.fate != Fate.DELETED

    @property
    def is_answer(self) -> bool:
        """Whether it only notes an answer that asks nothing of the file."""
        return self.deed in (Deed.REFUSED, Deed.KEPT) and self.fate != Fate.DELETED

    def deleted(self, seen: bool = False) -> "Entry":
        return self._replace(fate=Fate.DELETED, seen=seen)

    @property
    def is_missing(self) -> bool:
        return self.is_ours and self.fate == Fate.MISSING


class Holder(NamedTuple):
    photo: str
    place: str

    @property
    def is_duplicate(self) -> bool:
        return self.place.startswith("_")


class Known(NamedTuple):
    identity: str
    """By this, the photo is found after a renaming."""
    looked: str
    """The stamps of its files when their marks were last read."""


@dataclass
class Ledger:
    entries: dict[str, dict[str, list[Entry]]] = field(default_factory=dict)
    """By photo and place."""
    photos: dict[str, Known] = field(default_factory=dict)
    round: int = 1
    """The round of what is done now."""
    branch: str = ""
    """Under which unconfirmed keywords are written."""
    branches: list[str] = field(default_factory=list)
    """All that ever were."""

    def at(self, photo: str, place: str = MAIN) -> list[Entry]:
        return self.entries.get(photo, {}).get(place, [])

    def put(self, holder: Holder, entries: list[Entry]) -> None:
        self.entries.setdefault(holder.photo, {})[holder.place] = entries


def entry_for(keyword: Keyword, entries: Iterable[Entry]) -> Entry | None:
    """The entry of that very path, else one of the same tag."""
    alike = [entry for entry in entries if among(keyword, [entry.keyword])]
    return max(alike, key=lambda entry: mark(entry.keyword) == mark(keyword), default=None)


def read_ledger(work_root: Path) -> Ledger:
    if not exists(work_root):
        return Ledger()
    with connect(work_root) as database:
        entries: defaultdict[str, dict[str, list[Entry]]] = defaultdict(dict)
        for photo, place, stored in database.execute("SELECT * FROM keywords"):
            entries[photo][os.fsdecode(place)] = decode(stored)
        photos = {photo: Known(*rest) for photo, *rest in database.execute("SELECT * FROM photos")}
        memory = {name: json.loads(text) for name, text in database.execute("SELECT * FROM memory")}
    return Ledger(dict(entries), photos, memory.pop("round", 0) + 1, **memory)


def save_ledger(
    work_root: Path, ledger: Ledger, holders: Iterable[Holder] = (), photos: Iterable[str] = ()
) -> None:
    """Save the round and the branch, and what `ledger` has of these holders and photos."""
    with connect(work_root) as database:
        put_entries(database, {holder: encode(ledger.at(*holder)) for holder in holders})
        known = ((photo, *ledger.photos[photo]) for photo in photos)
        database.executemany("REPLACE INTO photos VALUES (?, ?, ?)", known)
        memory = ((n, json.dumps(getattr(ledger, n))) for n in ("round", "branch", "branches"))
        database.executemany("REPLACE INTO memory VALUES (?, ?)", memory)


def put_entries(database: Connection, encoded: Mapping[Holder, str]) -> None:
    rows = ((photo, os.fsencode(place), text) for (photo, place), text in encoded.items())
    database.executemany("REPLACE INTO keywords VALUES (?, ?, ?)", rows)


def encode(entries: Iterable[Entry]) -> str:
    return json.dumps([(keyword.path, *rest) for keyword, *rest in entries])


def decode(text: str) -> list[Entry]:
    return [_entry(tuple(path), *rest) for path, *rest in json.loads(text)]


@lru_cache(maxsize=2**16)
def _entry(path: tuple[str, ...], deed: str, round: int, fate: str, seen: bool) -> Entry:
    return Entry(Keyword(path[-1], path[:-1]), Deed(deed), round, Fate(fate), seen)
