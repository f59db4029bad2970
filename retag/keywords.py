"""A keyword as it stands on one photo, and how keywords are compared, and what its branch says."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

_SORTING_MARKS = re.compile(r"^[\W\d_]+|[\W_]+$")
"""Owners sort their branches by these, as in `~2~PLACES` or `[01 Who]`."""


class Role(IntEnum):
    """What a keyword counts for. The numbers are stored in work folders."""

    OWN = 0  # the owner's word: learned from, and open to removal
    ANCESTOR = 1  # a flat repeat of a parent in the hierarchy: kept, not learned from
    PROTECTED = 2  # housekeeping or a person's name: never learned, proposed or removed
    MACHINE = 3  # written by retag and confirmed by no one: kept, not learned from


class Keyword(NamedTuple):
    text: str
    """The keyword as the owner spelled it; of a hierarchical one, the leaf."""
    parents: tuple[str, ...] = ()
    """Its ancestors, the root first."""
    role: Role = Role.OWN

    @classmethod
    def from_path(cls, path: Sequence[str]) -> "Keyword":
        return cls(path[-1], tuple(path[:-1]))

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parents, self.text)

    @property
    def is_guess(self) -> bool:
        """Whether retag wrote it, and no one has confirmed it."""
        return self.role == Role.MACHINE

    def as_guess(self) -> "Keyword":
        return Keyword(self.text, self.parents, Role.MACHINE)

    def as_owners(self) -> "Keyword":
        return Keyword(self.text, self.parents)


@lru_cache(maxsize=2**16)
def fold(text: str) -> str:
    """Return the form in which tags are matched: letter case and Unicode form do not count."""
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).casefold())


def distinct(keywords: Iterable[Keyword]) -> list[Keyword]:
    """Return each keyword once, in its first spelling."""
    first: dict[tuple[str, ...], Keyword] = {}
    for found in keywords:
        first.setdefault(key(found.path), found)
    return list(first.values())


def among(keyword: Keyword, others: Iterable[Keyword]) -> bool:
    """Return whether one of `others` is the same tag as `keyword`.

    A flat keyword is the same tag as any leaf of its name. Two leaves also need the same parents.
    """
    leaf = fold(keyword.text)
    return any(
        leaf == fold(other.text)
        and (not keyword.parents or not other.parents or key(keyword.parents) == key(other.parents))
        for other in others
    )


@lru_cache(maxsize=2**16)
def mark(found: Keyword) -> str:
    """Return the folded path by which the keyword is matched in retag's own XMP fields."""
    return fold("|".join(found.path))


def lacking(keywords: Iterable[Keyword], others: Iterable[Keyword]) -> list[Keyword]:
    """Return the keywords whose paths `others` lack. Flat repeats of parents do not count."""
    paths = {mark(keyword) for keyword in others if keyword.role != Role.ANCESTOR}
    return [k for k in keywords if k.role != Role.ANCESTOR and mark(k) not in paths]


def clean_text(text: str) -> str:
    """Return the text in Unicode's composed form, without space around it."""
    return unicodedata.normalize("NFC", text).strip()


@lru_cache(maxsize=2**16)
def levels(text: str, separator: str) -> tuple[str, ...]:
    """Return the names between the separators of a hierarchical keyword, without empty ones."""
    return tuple(filter(None, map(clean_text, text.split(separator))))


def key(path: Iterable[str]) -> tuple[str, ...]:
    """Return the path with each name folded, which is the form in which paths are matched."""
    return tuple(map(fold, path))


def branch_kind(path: Sequence[str]) -> str | None:
    """Return the kind that the nearest known branch gives to what stands under `path`, if any."""
    return next(filter(None, map(_kind_of_branch, reversed(path))), None)


def branch_name(category: str, language: str) -> str:
    """Return the usual name of the branch for a kind, or for a heading such as `Animals`."""
    names = dict(zip(_branches()["languages"], _names(_branches()["usual"][category]), strict=True))
    return names.get(language, names["en"])


@lru_cache(maxsize=2**16)
def _kind_of_branch(name: str) -> str | None:
    listed = (*_branches()["usual"].items(), *_branches()["further"].items())
    bare = _SORTING_MARKS.sub("", fold(name))
    found = next((category for category, names in listed if bare in _names(fold(names))), None)
    return "subject" if found and not found.islower() else found


@cache
def _names(listed: str) -> list[str]:
    return re.split(r",\s", listed)


@cache
def _branches() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("branches.toml").read_text("utf-8"))
