"""What retag knows of words before it has seen a collection: short lists of its own."""

from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import NamedTuple


class Subject(NamedTuple):
    name: str
    heading: str
    broader: tuple[str, ...]
    """The subjects of which a picture of this one is a picture too."""


class Phrasebook(NamedTuple):
    """What it takes to read names in one language."""

    sentences: list[str]
    """Two sentences, each with `{}` for a name."""
    words: list[str]
    """Twelve everyday words, which mean the same in every phrasebook."""


@cache
def subjects() -> list[Subject]:
    """Return the common subjects of photos, in English."""
    found = []
    path: tuple[str, ...] = ()
    for heading, line in _lines("subjects.txt"):
        name = line.lstrip()
        path = (*path[: (len(line) - len(name)) // 2], name)
        found.append(Subject(name, heading, path[:-1]))
    return found


def are_people() -> list[bool]:
    """Return which of the common subjects are people."""
    return ["people" in (subject.name, *subject.broader) for subject in subjects()]


@cache
def kinds() -> dict[str, str]:
    """Return the kind of each example name: a kind, `quality`, `landmark` or `judgement`."""
    return dict.fromkeys((subject.name for subject in subjects()), "subject") | _words("kinds.txt")


@cache
def known() -> dict[str, str]:
    """Return the kind of further names, which are matched by their spelling alone."""
    return _words("known.txt")


@cache
def markers() -> dict[str, str]:
    """Return the kind of any longer name that has one of these words."""
    return _words("markers.txt")


@cache
def judgements() -> dict[str, list[str]]:
    """Return the words that judge a person, by language; also those `of people`, and words for
    `people`.
    """
    found: dict[str, list[str]] = {}
    for section, line in _lines("judgements.txt"):
        found.setdefault(section, []).extend(line.split(", "))
    return found


@cache
def phrasebooks() -> dict[str, Phrasebook]:
    """Return the phrasebook of each language, by its code."""
    lines = list(_lines("languages.txt"))
    return {
        language: Phrasebook(sentences.split(" | "), words.split(", "))
        for (language, sentences), (_, words) in zip(lines[::2], lines[1::2], strict=True)
    }


def _words(file: str) -> dict[str, str]:
    return {word: section for section, line in _lines(file) for word in line.split(", ")}


def _lines(file: str) -> Iterator[tuple[str, str]]:
    """Yield each line, with the `[section]` that it stands in."""
    section = ""
    for line in files(__name__).joinpath(file).read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            section = line[1:-1]
        elif not line.startswith("#"):
            yield section, line
