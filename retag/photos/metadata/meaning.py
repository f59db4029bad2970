"""From the lists in a photo's fields to its keywords, each with its place and its role."""

import re
from collections.abc import Iterable
from functools import lru_cache

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, branch_kind, clean_text, distinct, fold, key, levels, mark
from retag.photos.metadata import xmp
from retag.photos.metadata.marks import surviving
from retag.system import limits

_HOUSEKEEPING = frozenset({"darktable", "_digikam_internal_tags_"})
# A slash that is part of a name: f/2.8, 24/7, AC/DC, b/w, this / that.
_SLASH_IN_A_NAME = re.compile(r"\b[a-zA-Zƒ]/|\d/\d|\s/|/\s|^[!-~]{0,2}/[!-~]{0,2}$|://")


def interpret(lists: xmp.Lists) -> list[Keyword]:
    """Return the leaves of the hierarchical keywords, then the other flat keywords."""
    lists = surviving(lists)
    flat = list(filter(None, map(clean_text, lists.get(xmp.SUBJECT, []))))
    paths = _paths(lists, flat)
    leaves = {fold(text) for path in paths for text in spellings(path)}
    ancestors = {fold(parent) for path in paths for parent in path[:-1]}
    ancestors |= set(map(fold, lists.get(xmp.PARENTS, [])))
    unconfirmed = set(map(fold, lists.get(xmp.UNCONFIRMED, [])))

    keywords = [keyword(path) for path in paths]
    for text in flat:
        if fold(text) not in leaves:
            repeat = fold(text) in ancestors
            keywords.append(Keyword(text, role=Role.ANCESTOR) if repeat else keyword((text,)))
    if any(len(found.text) > limits.TAG_CHARACTERS for found in keywords):
        raise UnreadablePhoto(f"a keyword is over {limits.TAG_CHARACTERS:,} characters long")
    guesses = {found for found in keywords if found.role == Role.OWN and mark(found) in unconfirmed}
    return distinct(k.as_guess() if k in guesses else k for k in keywords)


def spellings(path: tuple[str, ...]) -> tuple[str, ...]:
    """Return what programs put in a flat field for a keyword: its leaf, or its whole path."""
    return (path[-1], "/".join(path), "|".join(path)) if len(path) > 1 else path


def slashed(text: str) -> tuple[str, ...]:
    """Return the levels of an entry that a program may have copied from a flat keyword."""
    return (clean_text(text),) if _SLASH_IN_A_NAME.search(text) else levels(text, "/")


def _paths(lists: xmp.Lists, flat: list[str]) -> list[tuple[str, ...]]:
    """Return the levels of each hierarchical keyword in these fields.

    A slash parts levels in digiKam's field, unless another field shows it to be in a name.
    """
    paths = [levels(text, "|") for text in lists.get(xmp.LIGHTROOM, [])]
    spelled = {fold("/".join(path)) for path in paths if len(path) > 1}
    unsplit = {fold(text) for text in flat} | {fold(path[0]) for path in paths if len(path) == 1}
    others = [
        slashed(text) if fold(clean_text(text)) in unsplit else levels(text, "/")
        for text in lists.get(xmp.DIGIKAM, [])
        if fold(clean_text(text)) not in spelled
    ]
    spelled |= {fold("/".join(path)) for path in others if len(path) > 1}
    paths = [path for path in paths if len(path) != 1 or fold(path[0]) not in spelled]
    return list(filter(None, paths + others))


@lru_cache(maxsize=2**16)
def keyword(path: tuple[str, ...]) -> Keyword:
    """Return the owner's keyword, protected if it is a program's own or a person's name."""
    # A flat keyword, too, may spell out a path.
    above = key(levels("|".join(path).replace("/", "|"), "|"))[:-1]
    among_people = any(branch_kind([level]) == "person" for level in above)
    person = among_people and branch_kind((*above, path[-1])) != "subject"
    protected = person or not _HOUSEKEEPING.isdisjoint(above[:1])
    return Keyword(path[-1], path[:-1], Role.PROTECTED if protected else Role.OWN)


def with_people(keywords: list[Keyword], people: Iterable[str]) -> list[Keyword]:
    """Return the keywords, of which those that repeat one of these names are protected."""
    names = set(map(fold, people))
    return [k._replace(role=Role.PROTECTED) if fold(k.text) in names else k for k in keywords]
