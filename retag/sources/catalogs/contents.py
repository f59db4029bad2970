"""What every program's catalogue is read into."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords.facts import Facts, checked_position
from retag.keywords.keyword import Keyword, Role, key, tidy
from retag.keywords.meaning import keyword
from retag.system import limits

Rows = Iterable[Any]


class Image(NamedTuple):
    path: str
    """Where the program saw the file, with forward slashes."""
    time: float | None


@dataclass
class Contents:
    """Images and tags go by the program's own numbers. Rows for unknown ones are passed over."""

    images: dict[int, Image]
    """One for each file: no trashed photo, and no virtual copy."""
    _tags: dict[int, Keyword] = field(default_factory=dict)
    _keys: dict[int, str] = field(default_factory=dict)
    _people: set[int] = field(default_factory=set)
    _uses: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    _synonyms: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    _positions: dict[int, Any] = field(default_factory=dict)
    _places: dict[int, tuple[str, ...]] = field(default_factory=dict)
    _gear: dict[int, tuple[str, ...]] = field(default_factory=dict)

    def add_tags(self, paths: Mapping[int, tuple[str, ...]], people: Iterable[int] = ()) -> None:
        self._people = set(people)
        for tag, path in paths.items():
            if path:
                if len(path[-1]) > limits.TAG_CHARACTERS:
                    raise RetagError(
                        f"the catalogue's keyword {path[-1][:40]}… is over "
                        f"{limits.TAG_CHARACTERS:,} characters long"
                    )
                own = keyword(path)
                self._tags[tag] = own._replace(role=Role.PROTECTED) if tag in self._people else own
                self._keys[tag] = "\0".join(key(path))

    def add_uses(self, rows: Rows) -> None:
        """Each row is an image and a tag."""
        for image, tag in rows:
            if tag in self._tags:
                self._uses[image].append(tag)

    def add_synonyms(self, rows: Rows) -> None:
        """Each row is a tag and another name for it."""
        for tag, name in rows:
            if tag in self._tags:
                self._synonyms[self._tags[tag].text] += _names(name)

    def add_positions(self, rows: Rows) -> None:
        """Each row is an image, and degrees north and east."""
        self._positions |= {image: checked_position(north, east) for image, north, east in rows}

    def add_places(self, rows: Rows) -> None:
        """Each row is an image and some names."""
        for row in rows:
            self._places[row[0]] = self._places.get(row[0], ()) + _names(*row[1:])

    def add_gear(self, rows: Rows) -> None:
        """Each row is an image and the names of its camera and lens."""
        self._gear |= {row[0]: _names(*row[1:]) for row in rows}

    def keywords(self, image: int) -> list[Keyword]:
        """Tags that differ only in letter case count once."""
        return list({self._keys[tag]: self._tags[tag] for tag in self._uses[image]}.values())

    def facts(self, image: int) -> Facts:
        people = (self._tags[tag].text for tag in self._uses[image] if tag in self._people)
        places, gear = self._places.get(image, ()), self._gear.get(image, ())
        # The programs give a photo that no camera has dated the time of its file.
        time = self.images[image].time if gear else None
        return Facts(time, self._positions.get(image), places, gear, tuple(people))

    def synonyms(self) -> dict[str, list[str]]:
        return {text: list(dict.fromkeys(own)) for text, own in self._synonyms.items() if own}


class Program(NamedTuple):
    name: str
    file: str
    """What it calls its catalogue, as a pattern."""
    tables: frozenset[str]
    """Those by which its catalogue is known."""
    read: Callable[[sqlite3.Connection, Path], Contents]
    homes: tuple[str, ...]
    """Where in a user's home the catalogue is by default."""
    beside: tuple[str, ...] = ()
    """Other files that are part of the catalogue."""


def tree_paths(rows: Rows) -> dict[int, tuple[str, ...]]:
    """Each tag's path, from rows of tag, parent and name. A nameless root is no level."""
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
    """A column without a type may hold a keyword such as 2019 as a number."""
    texts = (tidy(str(cell)) for cell in cells if cell is not None)
    return tuple(dict.fromkeys(filter(None, texts)))
