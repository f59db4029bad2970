"""What retag knows of words before it has seen a collection: three short lists of its own."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Subject(NamedTuple):
    name: str
    heading: str
    broader: tuple[str, ...]
    """The subjects of which a picture of this one is a picture too."""


@cache
def subjects() -> list[Subject]:
    found = []
    path: tuple[str, ...] = ()
    for heading, line in _lines("subjects.txt"):
        name = line.lstrip()
        path = (*path[: (len(line) - len(name)) // 2], name)
        found.append(Subject(name, heading, path[:-1]))
    return found


@cache
def kinds() -> dict[str, str]:
    """The kind of each example name. Besides the kinds of tag, there is `quality`."""
    return dict.fromkeys((subject.name for subject in subjects()), "subject") | _words("kinds.txt")


@cache
def branches() -> dict[str, str]:
    """The kind of the tags under a branch of each name."""
    return _words("branches.txt")


def _words(file: str) -> dict[str, str]:
    return {word: section for section, line in _lines(file) for word in line.split(", ")}


def _lines(file: str) -> Iterator[tuple[str, str]]:
    """Each line, with the `[section]` that it stands in."""
    section = ""
    for line in files(__name__).joinpath(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line[1:-1]
        elif not line.startswith("#"):
            yield section, line
