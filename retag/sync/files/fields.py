"""From a file's XMP keyword fields to its keywords, and back."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

from retag.keywords import Keyword, Role, among, distinct, fold, key
from retag.photos.metadata import marks, xmp
from retag.photos.metadata.meaning import interpret
from retag.sync.ledger import FileState


def keywords_of(lists: xmp.Lists, usual_branch: str = "") -> list[Keyword]:
    """Return the keywords in these fields. `usual_branch` counts if they have lost their marks."""
    plain = marks.unbranched(lists, usual_branch)
    return list(_keywords_of(tuple((field, *texts) for field, texts in plain.items())))


@lru_cache(maxsize=8)  # one draft asks several times about the same fields
def _keywords_of(entries: tuple[tuple[Any, ...], ...]) -> list[Keyword]:
    keywords = interpret({field: texts for field, *texts in entries})
    return [keyword for keyword in keywords if not is_automatic(keyword)]


def is_automatic(keyword: Keyword) -> bool:
    """Return whether it is a guess of digiKam's, and so neither the owner's nor retag's."""
    return keyword.parents[:1] == ("auto",)


def marks_digest(lists: xmp.Lists) -> str:
    """Changes when retag writes a file, and not when another program does. Empty with no marks."""
    if xmp.WRITTEN not in lists:
        return ""
    listed = [sorted(lists.get(field, [])) for field in xmp.MARKS]
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16]


def file_state(lists: xmp.Lists, meant: xmp.Lists, branch: str) -> FileState:
    """Return what the ledger keeps of a file with these fields, which a run takes for `meant`."""
    is_uneven = meant != lists or bool(half_deleted(meant, branch))
    keywords = tuple(keywords_of(meant, branch))
    return FileState(keywords, "", marks_digest(lists), marks.branch_of(lists), is_uneven)


def half_deleted(lists: xmp.Lists, usual_branch: str = "") -> list[Keyword]:
    """Return the keywords that retag left, and that have since gone from any of the fields."""
    plain = marks.unbranched(lists, usual_branch)
    return [k for k in marks.deleted(plain) if k in marks.listed(plain, xmp.WRITTEN)]


def rewritten(
    lists: xmp.Lists, keywords: list[Keyword], branch: str, was_deleted: Callable[[Keyword], bool]
) -> xmp.Lists:
    """Return the fields as they list exactly `keywords`, the unconfirmed ones under `branch`.

    Each field lists every keyword, since most programs read only one of them. Entries that stay
    keep their spelling and order. `was_deleted` says whether the owner deleted a missing keyword.
    """
    plain = marks.unbranched(lists, branch)
    before, staying = keywords_of(plain), {keyword.path for keyword in keywords}
    went = [k for k in before if k.path not in staying] + marks.deleted(plain)
    unconfirmed = marks.listed(plain, xmp.UNCONFIRMED)
    orphans = _orphans(keywords, [k for k in went if among(k, unconfirmed)])
    keywords = [keyword for keyword in keywords if keyword not in orphans]
    rest = marks.without(plain, went + orphans)
    placed = [keyword for keyword in keywords if keyword.role != Role.ANCESTOR]
    parents = {name for keyword in keywords for name in key(keyword.parents)}
    new = {
        xmp.SUBJECT: _extended(rest.get(xmp.SUBJECT, []), keywords, None),
        **{f: _extended(rest.get(f, []), placed, sign) for f, sign in marks.SEPARATORS.items()},
        xmp.UNCONFIRMED: _paths(k for k in keywords if k.is_guess),
        xmp.WRITTEN: _paths(placed),
        xmp.DELETED: _paths(k for k in went if was_deleted(k) and not among(k, keywords)),
        xmp.PARENTS: [k.text for k in keywords if k not in placed and fold(k.text) not in parents],
    }
    return marks.branched(new, branch)


def _orphans(keywords: Sequence[Keyword], leaves: Iterable[Keyword]) -> list[Keyword]:
    """Return the flat repeats that a program made of the parents of these leaves alone."""
    names = {name for leaf in leaves for name in key(leaf.parents)}
    names -= {name for keyword in keywords for name in key(keyword.parents)}
    return [k for k in keywords if k.role == Role.ANCESTOR and fold(k.text) in names]


def _paths(keywords: Iterable[Keyword]) -> list[str]:
    return ["|".join(keyword.path) for keyword in distinct(keywords)]


def _extended(entries: list[str], keywords: Iterable[Keyword], separator: str | None) -> list[str]:
    """Add the keywords that a field lacks: their paths, or with no separator their leaves.

    One with a `|` in its name stays out of Lightroom's field, where it would be two levels.
    """
    texts = {k: marks.entry(k.path, separator) if separator else k.text for k in keywords}
    mended = {"/".join(k.path): text for k, text in texts.items() if separator == "/"}
    entries = list(dict.fromkeys(mended.get(entry, entry) for entry in entries))
    known = set(map(marks.spelled, entries))
    for keyword, text in texts.items():
        can_be_spelled = separator != "|" or "|" not in "".join(keyword.path)
        if can_be_spelled and known.isdisjoint({marks.spelled(text), *marks.spellings(keyword)}):
            entries.append(text)
            known.add(marks.spelled(text))
    return entries
