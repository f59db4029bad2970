"""What every program's catalogue is read into."""

import math
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from retag.keywords import Keyword, Role, clean_text, fold, key
from retag.photos.metadata.facts import Facts, checked_position, parse_time
from retag.photos.metadata.meaning import keyword
from retag.sources.catalogs.database import rows_if_there
from retag.sources.source import check_lengths

Rows = Iterable[Any]
_SAME_PLACE_DEGREES = 1e-4
_ZERO_IF_MISSING = ("Rating", "PickLabel", "ColorLabel", "history_end")


class Queries(NamedTuple):
    """What a catalogue says of its images. Each row starts with an image's number.

    Only `tags` must work in every release of the program.
    """

    tags: str
    time: str
    position: str
    """Degrees north and east."""
    gear: Sequence[str]
    places: Sequence[str]
    properties: Mapping[str, str]
    """The rating, labels and the like, under the names and in the spelling of XMP."""
    parse_time: Callable[[Any], float | None] = parse_time


class Tags(NamedTuple):
    """A catalogue's keyword list. People and private tags are kept, and never learned or spread."""

    paths: Mapping[int, tuple[str, ...]]
    people: Collection[int] = ()
    private: Collection[int] = ()
    """Those that the owner has marked as not to leave the catalogue."""
    private_branches: Collection[tuple[str, ...]] = ()
    """The paths of those under which all is private. A mere category is not among them."""
    synonyms: Rows = ()
    """Rows of a tag and another name for it."""


class Contents:
    """Images and tags go by the program's own numbers. Rows for unknown ones are passed over."""

    def __init__(
        self, database: sqlite3.Connection, queries: Queries, paths: dict[int, str], tags: Tags
    ) -> None:
        self.paths = paths
        """Where the program saw each image's file. No image is trashed, or a virtual copy."""
        self.duplicates: defaultdict[int, dict[int, str]] = defaultdict(dict)
        """For an image, its copies that have sidecars, with the `_01` of each sidecar's name."""
        self._people, self._parse_time = tags.people, queries.parse_time
        self._tags = {tag: keyword(path) for tag, path in tags.paths.items() if path}
        self._keys = {tag: "\0".join(key(path)) for tag, path in tags.paths.items()}
        self.private = [word for tag, word in self._tags.items() if tag in tags.private]
        self.private_branches = tags.private_branches
        for tag, word in self._tags.items():
            check_lengths([word.text], f"the catalogue's keyword {word.text[:40]}…")
            if tag in tags.people or tag in tags.private:
                self._tags[tag] = word._replace(role=Role.PROTECTED)
        self._synonyms = defaultdict[str, list[str]](list)
        for tag, name in tags.synonyms:
            if tag in self._tags:
                self._synonyms[self._tags[tag].text] += _names(name)
        self._uses = defaultdict(list)
        for image, tag in database.execute(queries.tags):
            if tag in self._tags:
                self._uses[image].append(tag)
        self._times = dict(rows_if_there(database, queries.time))
        positions = rows_if_there(database, queries.position)
        self._positions = {image: checked_position(north, east) for image, north, east in positions}
        self._gear = _names_by_image(database, queries.gear)
        self._places = _names_by_image(database, queries.places)
        self.properties: defaultdict[int, dict[str, str]] = defaultdict(dict)
        for name, query in queries.properties.items():
            for image, value in rows_if_there(database, query):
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
        time = self._parse_time(self._times.get(image)) if gear and image in self.paths else None
        return Facts(time, self._positions.get(image), places, gear, tuple(people))

    def synonyms(self) -> dict[str, list[str]]:
        return {text: list(dict.fromkeys(names)) for text, names in self._synonyms.items() if names}


class Comparison(NamedTuple):
    """One photo as the catalogue has it, beside what its files would tell the program."""

    catalogued: Mapping[str, str]
    """See `Queries.properties`."""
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


def _names_by_image(
    database: sqlite3.Connection, queries: Sequence[str]
) -> dict[int, tuple[str, ...]]:
    names: dict[int, tuple[str, ...]] = {}
    for query in queries:
        for image, *cells in rows_if_there(database, query):
            names[image] = names.get(image, ()) + _names(*cells)
    return names


@lru_cache(maxsize=2**14, typed=True)
def _names(*cells: object) -> tuple[str, ...]:
    """Return the cells as names, each once. A column without a type may hold 2019 as a number."""
    texts = (clean_text(str(cell)) for cell in cells if cell is not None)
    return tuple(dict.fromkeys(filter(None, texts)))
