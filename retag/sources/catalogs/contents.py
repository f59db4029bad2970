"""What every program's catalogue is read into."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords import Keyword, Role, clean_text, fold, key
from retag.photos.metadata.facts import Facts, checked_position
from retag.photos.metadata.meaning import keyword
from retag.system import limits

Rows = Iterable[Any]
_SAME_PLACE_DEGREES = 1e-4
_ZERO_IF_MISSING = ("Rating", "PickLabel", "ColorLabel", "history_end")


class Image(NamedTuple):
    path: str
    """Where the program saw the file, with forward slashes."""
    time: float | None


@dataclass
class Contents:
    """Images and tags go by the program's own numbers. Rows for unknown ones are passed over."""

    images: dict[int, Image]
    """One for each file: no trashed photo, and no virtual copy."""
    private: list[Keyword] = field(default_factory=list)
    """The keywords that the owner has marked as not to leave the catalogue."""
    private_branches: set[tuple[str, ...]] = field(default_factory=set)
    """The paths of those under which all is private. A mere category is not among them."""
    properties: defaultdict[int, dict[str, str]] = field(default_factory=lambda: defaultdict(dict))
    """Each image's rating, labels and the like, under the names and in the spelling of XMP."""
    duplicates: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    """For an image, those of its copies that have sidecars, with the `_01` of a sidecar's name."""
    _tags: dict[int, Keyword] = field(default_factory=dict)
    _keys: dict[int, str] = field(default_factory=dict)
    _people: set[int] = field(default_factory=set)
    _uses: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    _synonyms: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _positions: dict[int, Any] = field(default_factory=dict)
    _places: dict[int, tuple[str, ...]] = field(default_factory=dict)
    _gear: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def add_tags(
        self,
        paths: Mapping[int, tuple[str, ...]],
        people: Iterable[int] = (),
        private: Iterable[int] = (),
    ) -> None:
        """Take each tag's path. People and private tags are kept, and never learned or spread."""
        self._people, private = set(people), set(private)
        for tag, path in paths.items():
            if path:
                if len(path[-1]) > limits.TAG_CHARACTERS:
                    raise RetagError(
                        f"the catalogue's keyword {path[-1][:40]}… is over "
                        f"{limits.TAG_CHARACTERS:,} characters long"
                    )
                word = keyword(path)
                is_protected = tag in self._people or tag in private
                self._tags[tag] = word._replace(role=Role.PROTECTED) if is_protected else word
                self.private += [word] * (tag in private)
                self._keys[tag] = "\0".join(key(path))

    def add_uses(self, rows: Rows) -> None:
        """Take rows of an image and a tag."""
        for image, tag in rows:
            if tag in self._tags:
                self._uses[image].append(tag)

    def add_synonyms(self, rows: Rows) -> None:
        """Take rows of a tag and another name for it."""
        for tag, name in rows:
            if tag in self._tags:
                self._synonyms[self._tags[tag].text] += _names(name)

    def add_positions(self, rows: Rows) -> None:
        """Take rows of an image and its degrees north and east."""
        self._positions |= {image: checked_position(north, east) for image, north, east in rows}

    def add_places(self, rows: Rows) -> None:
        """Take rows of an image and the names of some places."""
        for row in rows:
            self._places[row[0]] = self._places.get(row[0], ()) + _names(*row[1:])

    def add_gear(self, rows: Rows) -> None:
        """Take rows of an image and the names of its camera and lens."""
        self._gear |= {row[0]: _names(*row[1:]) for row in rows}

    def add_property(self, name: str, rows: Rows) -> None:
        """Take rows of an image and its value of the XMP property `name`."""
        for image, value in rows:
            if value not in (None, ""):
                self.properties[image][name] = clean_text(str(value))

    def keywords(self, image: int) -> list[Keyword]:
        """Return an image's keywords. Tags that differ only in letter case count once."""
        return list({self._keys[tag]: self._tags[tag] for tag in self._uses[image]}.values())

    def leaves(self) -> set[str]:
        """Return the folded names of all its keywords."""
        return {fold(tag.text) for tag in self._tags.values()}

    def facts(self, image: int) -> Facts:
        people = (self._tags[tag].text for tag in self._uses[image] if tag in self._people)
        places, gear = self._places.get(image, ()), self._gear.get(image, ())
        # The programs give a photo that no camera has dated the time of its file.
        time = self.images[image].time if gear and image in self.images else None
        return Facts(time, self._positions.get(image), places, gear, tuple(people))

    def synonyms(self) -> dict[str, list[str]]:
        return {text: list(dict.fromkeys(names)) for text, names in self._synonyms.items() if names}


class Comparison(NamedTuple):
    """One photo as the catalogue has it, beside what its files would tell the program."""

    catalogued: Mapping[str, str]
    """See `Contents.properties`."""
    in_files: Mapping[str, str]
    catalogued_facts: Facts
    facts_in_files: Facts
    has_sidecar: bool
    lacks_keywords: bool
    """Whether the catalogue has keywords of the owner's that the files do not."""

    def contradicts(self) -> bool:
        """Return whether the files have another value for one of the catalogue's properties."""
        return any(
            self.in_files.get(name, value) != value for name, value in self.catalogued.items()
        )

    def is_moved(self) -> bool:
        """Return whether the files have another position than the catalogue."""
        ours, theirs = self.catalogued_facts.position, self.facts_in_files.position
        return bool(ours and theirs and math.dist(ours, theirs) > _SAME_PLACE_DEGREES)

    def is_incomplete(self) -> bool:
        """Return whether the files lack a keyword or a property."""
        in_files = {**dict.fromkeys(_ZERO_IF_MISSING, "0"), **self.in_files}
        return self.lacks_keywords or not self.catalogued.items() <= in_files.items()


class Program(NamedTuple):
    name: str
    file: str
    """What it calls its catalogue, as a pattern."""
    tables: frozenset[str]
    """Those by which its catalogue is known."""
    read: Callable[[sqlite3.Connection, Path], Contents]
    homes: tuple[str, ...]
    """Where in a user's home the catalogue is by default."""
    would_lose: Callable[[Comparison, bool], bool]
    """Whether reading a photo's files would cost the owner's work. The flag says that the program
    must also drop keywords, and so follows `removal_step`."""
    save_step: str
    """How to have the program put its catalogue into the files."""
    read_step: str
    """How to have it read the files in `{folders}`."""
    removal_step: str = ""
    """The same, where an export has removed keywords and `read_step` would not drop them."""
    namespace: str = ""
    """If it overwrites sidecars that it has not read: the XMP namespace that shows its own."""
    reads_folders: bool = False
    """Whether it rereads all files of a folder at once, films and unknown formats included."""
    reads_sidecars_of_raw_only: bool = False
    """Then it wants `a.xmp`, and reads every other format from the photo itself."""
    beside: tuple[str, ...] = ()
    """Other files that are part of the catalogue."""


def tree_paths(rows: Rows) -> dict[int, tuple[str, ...]]:
    """Return each tag's path, from rows of tag, parent and name. A nameless root is no level."""
    nodes = {tag: (parent, _names(name)) for tag, parent, name in rows}
    paths = {}
    for tag in nodes:
        lineage, above = {}, tag
        while above in nodes and above not in lineage:  # a damaged tree may hold a loop
            lineage[above] = nodes[above][1]
            above = nodes[above][0]
        paths[tag] = sum(reversed(lineage.values()), ()) if lineage[tag] else ()
    return paths


@lru_cache(maxsize=2**14, typed=True)
def _names(*cells: object) -> tuple[str, ...]:
    """Return the cells as names, each once.

    A column without a type may hold a keyword such as 2019 as a number.
    """
    texts = (clean_text(str(cell)) for cell in cells if cell is not None)
    return tuple(dict.fromkeys(filter(None, texts)))
