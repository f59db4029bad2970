"""A keyword as it stands on one photo, and how keywords are compared."""

import unicodedata
from collections.abc import Iterable
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple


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

    @property
    def path(self) -> tuple[str, ...]:
        return (*self.parents, self.text)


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
