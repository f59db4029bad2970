"""What retag knows of words before it has seen a collection: short lists of its own."""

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
    for heading, lines in _sections("subjects").items():
        for line in lines:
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
    return dict.fromkeys((subject.name for subject in subjects()), "subject") | kinds_in("kinds")


@cache
def kinds_in(file: str) -> dict[str, str]:
    """Return the kind of each word in the file `kinds`, `known` or `markers`."""
    return {word: kind for kind, words in words_in(file).items() for word in words}


def words_in(file: str) -> dict[str, list[str]]:
    """Return the words in each section of a file. Its first lines say what they are."""
    return {section: ", ".join(lines).split(", ") for section, lines in _sections(file).items()}


@cache
def phrasebooks() -> dict[str, Phrasebook]:
    """Return the phrasebook of each language, by its code."""
    return {
        language: Phrasebook(sentences.split(" | "), words.split(", "))
        for language, (sentences, words) in _sections("languages").items()
    }


def _sections(file: str) -> dict[str, list[str]]:
    """Return the lines under each `[section]` of a file."""
    sections: dict[str, list[str]] = {}
    for line in files(__name__).joinpath(f"{file}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = sections[line[1:-1]] = []
        elif not line.startswith("#"):
            lines.append(line)
    return sections
