"""Who put each keyword on a photo, and what each of its files held when retag last saw it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Any, NamedTuple

from retag.keywords import Keyword, Role, among, lacking
from retag.workdir.history.database import read_rows, transaction
from retag.workdir.history.verdicts import Manner, Verdict, insert_step

INSIDE, FULL, SHORT = "inside", "full", "short"
"""The slots in which a photo has keywords: its own file, `a.jpg.xmp` and `a.xmp`. The sidecar of
one of darktable's duplicates has a slot such as `_01`, and a copy under `--to` `full@FOLDER`."""
MAIN_SLOTS = (FULL, SHORT, INSIDE)
"""A run reads the first of these that speaks of keywords."""


def is_duplicate(slot: str) -> bool:
    """Return whether it is the slot of a duplicate in darktable, whose keywords may differ."""
    return slot.startswith("_")


def file_stamp(stamp: str) -> str:
    """Return the part of a stamp that is about the file itself. A sidecar's has its photo's too."""
    return stamp.partition(" ")[0]


def size_in(stamp: str) -> int:
    return int(stamp.partition(":")[0] or 0)


def times_in(stamp: str) -> list[int]:
    return list(map(int, re.findall(r":(\d+)", stamp)))


class Action(StrEnum):
    """What was last done with a keyword on a photo."""

    SUGGESTED = auto()  # retag added it, and no one has confirmed it
    ACCEPTED = auto()  # retag added it on an answer
    RETRACTED = auto()  # retag added it and took it back
    DELETED = auto()  # retag added it, and the owner's program no longer has it
    FOREIGN = auto()  # another work folder added it, and no one has confirmed it
    OWNED = auto()  # it is the owner's, whatever a mark says
    HIDDEN = auto()  # the owner added it inside the photo, behind a sidecar of an earlier release
    OUTDATED = auto()  # the owner's, which their catalogue has and a restored backup lacks
    REMOVED = auto()  # the owner's, which retag removed on an answer
    DROPPED = auto()  # the owner's, which retag removed with no answer
    REPLACED = auto()  # the owner's, which `retag tidy` removed
    RENAMED = auto()  # the name that `retag tidy` gave to one of the owner's


STANDING = (Action.SUGGESTED, Action.ACCEPTED)
ADDED = (*STANDING, Action.RETRACTED, Action.DELETED)
ADDED_BY_ANY = (*ADDED, Action.FOREIGN)
OWNERS = (Action.OWNED, Action.HIDDEN, Action.OUTDATED)
OWNERS_TAKEN_OFF = (Action.REMOVED, Action.DROPPED, Action.REPLACED)
TAKEN_OFF = (Action.RETRACTED, *OWNERS_TAKEN_OFF)


class Record(NamedTuple):
    keyword: Keyword
    action: Action
    slots: tuple[str, ...] = ()
    """The files in which it was done."""
    round: int = 0
    """Rises with each command. A program that has read one round has read those before it."""
    is_first: bool = False
    """Whether it was never on the photo before, so that holding it shows the round was read."""
    in_catalog: bool = False
    """Whether a run has since found it in the owner's catalogue."""


class FileState(NamedTuple):
    """A file as retag last wrote or saw it: the base of the merge."""

    keywords: tuple[Keyword, ...]
    stamp: str = ""
    marks: str = ""
    """A digest of retag's marks in it; empty if it has none."""
    branch: str = ""
    is_uneven: bool = False
    """Whether some of its fields are behind an edit of the owner's."""
    was_edited: bool = False
    """Whether anyone but retag has ever changed it."""


@dataclass(eq=False)
class Photo:
    id: int
    """Stays the same when the photo is renamed, moved or edited."""
    name: str
    run_name: str
    """Its name in the last run, under which its suggestions and answers are kept."""
    stamp: str = ""
    inode: int = 0
    is_unread: bool = False
    """Whether the owner has changed its keywords since the last run."""
    records: list[Record] = field(default_factory=list)
    missing: list[Keyword] = field(default_factory=list)
    """Keywords that the owner deleted or a program overwrote: which, is not known yet."""
    files: dict[str, FileState] = field(default_factory=dict)
    """By slot."""

    def record(self, keyword: Keyword) -> Record | None:
        """Return the record of that very path, else one of the same tag."""
        alike = [record for record in self.records if among(keyword, [record.keyword])]
        return max(alike, key=lambda record: record.keyword.path == keyword.path, default=None)

    def action(self, keyword: Keyword) -> Action | None:
        return record.action if (record := self.record(keyword)) else None

    def put(self, record: Record) -> None:
        self.forget(record.keyword)
        self.records.append(record)

    def forget(self, keyword: Keyword) -> None:
        self.records = [record for record in self.records if record.keyword.path != keyword.path]

    def set_action(self, record: Record, action: Action) -> None:
        in_catalog = record.in_catalog and action != Action.DELETED
        self.put(record._replace(action=action, in_catalog=in_catalog))

    def settle(self, keyword: Keyword) -> None:
        """Note that the fate of a keyword is known, so that it is no longer `missing`."""
        self.missing = lacking(self.missing, [keyword])

    def inherit(self, origin: str, slot: str) -> None:
        """Note that the file in `slot` began with the keywords of the one in `origin`."""
        for place, record in enumerate(self.records):
            if origin in record.slots and slot not in record.slots:
                self.records[place] = record._replace(slots=(*record.slots, slot))

    def keywords(self, *actions: Action) -> list[Keyword]:
        """Return the keywords with which one of these was last done."""
        return [record.keyword for record in self.records if record.action in actions]

    def snapshot(self) -> list[object]:
        """Return a value that differs from a later snapshot if the photo has changed."""
        return [*vars(self).values(), self.records[:], self.missing[:], self.files.copy()]

    @property
    def main_slot(self) -> str | None:
        return next(filter(self.files.get, MAIN_SLOTS), None)

    @property
    def main_file(self) -> FileState | None:
        return self.files.get(self.main_slot or "")

    @property
    def main_keywords(self) -> tuple[Keyword, ...]:
        return main.keywords if (main := self.main_file) else ()


@dataclass
class Ledger:
    root: Path
    """The work folder."""
    photos: dict[int, Photo] = field(default_factory=dict)
    by_name: dict[str, Photo] = field(default_factory=dict)
    round: int = 0
    branch: str = ""
    """The keyword under which unconfirmed ones are written."""
    branches: list[str] = field(default_factory=list)
    """All that ever were."""
    renamed: dict[str, list[str]] = field(default_factory=dict)
    """The new path of each keyword that the owner has renamed throughout, by its old `mark`."""
    run: str = ""
    """The fingerprint of the run to which the photos' `run_name` belongs."""

    @classmethod
    def read(cls, root: Path) -> "Ledger":
        photos = {row[0]: _decoded(*row) for row in read_rows(root, "SELECT * FROM photos")}
        memory = {name: json.loads(text) for name, text in read_rows(root, "SELECT * FROM memory")}
        return cls(root, photos, {photo.name: photo for photo in photos.values()}, **memory)

    def track(self, name: str) -> Photo:
        """Return the photo of this name, which gets an id if it has none yet."""
        if name not in self.by_name:
            number = next(reversed(self.photos), 0) + 1
            self.by_name[name] = self.photos[number] = Photo(number, name, name)
        return self.by_name[name]

    @contextmanager
    def saving(self, photos: Iterable[Photo]) -> Iterator[Connection]:
        """Save these photos and what the block writes, in one transaction."""
        with transaction(self.root) as connection:
            yield connection
            connection.executemany("REPLACE INTO photos VALUES (?, ?, ?)", map(_encoded, photos))
            memory = ((name, json.dumps(getattr(self, name))) for name in _MEMORY)
            connection.executemany("REPLACE INTO memory VALUES (?, ?)", memory)

    def save(self, photos: Iterable[Photo], answers: Sequence[tuple[Verdict, Manner]] = ()) -> None:
        with self.saving(photos) as connection:
            if answers:
                insert_step(connection, answers)


_MEMORY = ("round", "branch", "branches", "renamed", "run")


def ledger_exists(root: Path) -> bool:
    """Return whether the ledger or the journal has ever been saved."""
    return bool(read_rows(root, "SELECT 1 FROM memory UNION ALL SELECT 1 FROM exports LIMIT 1"))


def keyword_from_json(stored: Sequence[Any]) -> Keyword:
    return _keyword(stored[0], tuple(stored[1]), stored[2])


@lru_cache(maxsize=2**16)
def _keyword(text: str, parents: tuple[str, ...], role: int) -> Keyword:
    return Keyword(text, parents, Role(role))


def _encoded(photo: Photo) -> tuple[int, str, str]:
    number, name, *state = vars(photo).values()
    return number, name, json.dumps(state)


def _decoded(number: int, name: str, state: str) -> Photo:
    run_name, stamp, inode, is_unread, records, missing, files = json.loads(state)
    return Photo(
        *(number, name, run_name, stamp, inode, is_unread),
        [Record(keyword_from_json(k), Action(a), tuple(s), *rest) for k, a, s, *rest in records],
        list(map(keyword_from_json, missing)),
        {
            slot: FileState(tuple(map(keyword_from_json, keywords)), *rest)
            for slot, (keywords, *rest) in files.items()
        },
    )
