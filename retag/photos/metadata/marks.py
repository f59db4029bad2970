"""Reads the owner's later edits from retag's marks: the XMP fields that list what it wrote."""

from collections.abc import Iterable
from functools import lru_cache

from retag.keywords import Keyword, clean_text, fold, key, levels, mark
from retag.photos.metadata import xmp

SEPARATORS = {xmp.LIGHTROOM: "|", xmp.DIGIKAM: "/"}
_BRANCHED = SEPARATORS | {xmp.UNCONFIRMED: "|", xmp.WRITTEN: "|"}
_Entries = dict[xmp.Field, set[str]]


def listed(lists: xmp.Lists, field: xmp.Field) -> list[Keyword]:
    """Return the keywords that one of retag's own fields lists."""
    return list(filter(None, map(_listed, lists.get(field, []))))


@lru_cache(maxsize=2**16)
def _listed(text: str) -> Keyword | None:
    return Keyword.from_path(path) if (path := levels(text, "|")) else None


@lru_cache(maxsize=2**16)
def spellings(keyword: Keyword) -> frozenset[str]:
    """Return the keyword's whole path with each program's separator, as `spelled` gives it."""
    return frozenset(spelled(separator.join(keyword.path)) for separator in "|/")


@lru_cache(maxsize=2**16)
def spelled(text: str) -> str:
    """Return the form in which entries are matched: space around a separator does not count."""
    parts = (level.split("/") for level in levels(text.replace("\\", "/"), "|"))
    return fold("|".join("/".join(map(clean_text, names)) for names in parts))


def entry(path: Iterable[str], separator: str) -> str:
    """Return a keyword's entry in a hierarchical field.

    In digiKam's, a slash within a name becomes a backslash, as digiKam itself makes it.
    """
    return separator.join(name.replace("/", "\\") if separator == "/" else name for name in path)


def deleted(lists: xmp.Lists) -> list[Keyword]:
    """Return the keywords that retag left in a file, and the owner has since deleted or moved.

    Most programs know only some of the three keyword fields, so a keyword that is gone from one of
    them counts as deleted. `lists` must be the result of `unbranched`.
    """
    written, known = listed(lists, xmp.WRITTEN), listed(lists, xmp.DELETED)
    if not written and not known:
        return []
    held = {field: set(map(spelled, lists.get(field, []))) for field in (xmp.SUBJECT, *SEPARATORS)}
    lacking = {field: [k for k in written if _lacks(field, held, k)] for field in held}
    unconfirmed = set(map(mark, listed(lists, xmp.UNCONFIRMED)))
    confirmed = [keyword for keyword in written if mark(keyword) not in unconfirmed]
    if len(written) > 1:
        # A program that drops a whole field, or keeps only hierarchies in it, has deleted nothing.
        for field in held.keys() - lists.keys():
            if confirmed or field == xmp.LIGHTROOM:
                lacking[field] = []
        flat = [keyword for keyword in written if not keyword.parents]
        if set(flat) <= set(lacking[xmp.LIGHTROOM]) and not set(flat).isdisjoint(confirmed):
            lacking[xmp.LIGHTROOM] = [k for k in lacking[xmp.LIGHTROOM] if k.parents]
    gone = {keyword for keywords in lacking.values() for keyword in keywords}
    gone |= {k for k in written if _is_nowhere(k, held, (xmp.SUBJECT, xmp.LIGHTROOM))}
    return [k for k in written if k in gone] + [k for k in known if _is_nowhere(k, held, held)]


def _lacks(field: xmp.Field, held: _Entries, keyword: Keyword) -> bool:
    """Return whether the field lacks the keyword. One that it cannot hold does not count."""
    if field == xmp.DIGIKAM and "/" in "".join(keyword.path):
        return False
    if field != xmp.SUBJECT and keyword.parents and mark(keyword) in held[xmp.SUBJECT]:
        return False
    return _is_nowhere(keyword, held, [field])


def _is_nowhere(keyword: Keyword, held: _Entries, fields: Iterable[xmp.Field]) -> bool:
    for field in fields:
        is_leaf_there = field == xmp.SUBJECT and spelled(keyword.text) in held[field]
        if is_leaf_there or not held[field].isdisjoint(spellings(keyword)):
            return False
    return True


def surviving(lists: xmp.Lists) -> xmp.Lists:
    """Return the fields without retag's branch, and without the keywords that the owner deleted."""
    lists = unbranched(lists)
    # digiKam's field cannot show that a slash is part of a name, but the marks and Lightroom's do.
    ours, paths = (_with_slashes(lists.get(field, [])) for field in (xmp.WRITTEN, xmp.LIGHTROOM))
    if (ours or paths) and xmp.DIGIKAM in lists:
        rest = [text for text in lists[xmp.DIGIKAM] if spelled(text) not in ours]
        lists = lists | {xmp.DIGIKAM: [t for t in rest if "\\" not in t or spelled(t) not in paths]}
    return without(lists, gone) if (gone := deleted(lists)) else lists


def _with_slashes(paths: Iterable[str]) -> set[str]:
    """Return the paths that have a slash in a name, as digiKam's field spells them."""
    return {spelled(text.replace("|", "/")) for text in paths if "/" in text}


def without(lists: xmp.Lists, keywords: Iterable[Keyword]) -> xmp.Lists:
    """Return the fields without these keywords. A flat name stays while it is another's leaf."""
    keywords = list(keywords)
    paths = {spelling for keyword in keywords for spelling in spellings(keyword)}
    rest = {}
    for field in SEPARATORS.keys() & lists.keys():
        rest[field] = [text for text in lists[field] if spelled(text) not in paths]
    if xmp.SUBJECT in lists:
        staying = (levels(text, SEPARATORS[field]) for field in rest for text in rest[field])
        needed = {name for path in staying for name in key(path[-1:])}
        names = paths | {spelled(keyword.text) for keyword in keywords}
        named = (text for text in lists[xmp.SUBJECT] if spelled(text) in names)
        going = {text for text in named if fold(clean_text(text)) not in needed}
        rest[xmp.SUBJECT] = [text for text in lists[xmp.SUBJECT] if text not in going]
    return lists | rest


def branch_of(lists: xmp.Lists) -> str:
    """Return the keyword under which the file's unconfirmed keywords stand, or ""."""
    return next(iter(lists.get(xmp.BRANCH, [])), "")


def unbranched(lists: xmp.Lists, usual: str = "") -> xmp.Lists:
    """Return the fields with the unconfirmed keywords moved out of retag's branch.

    A keyword that the owner has moved out is confirmed. `usual` is the branch to assume for a file
    that has lost its marks.
    """
    if not (branch := fold(branch_of(lists) or usual)):
        return lists

    def below(text: str, separator: str) -> str:
        top, _, rest = text.partition(separator)
        return rest if fold(clean_text(top)) == branch else text

    placed = {spelled(text) for field in SEPARATORS for text in lists.get(field, [])}
    plain = {field: texts for field, texts in lists.items() if field != xmp.BRANCH}
    if xmp.UNCONFIRMED in lists:
        plain[xmp.UNCONFIRMED] = [
            "|".join(k.path)
            for k in listed(lists, xmp.UNCONFIRMED)
            if key(k.parents[:1]) != (branch,)
            or placed.isdisjoint(spellings(k._replace(parents=k.parents[1:])))
        ]
    for field, separator in _BRANCHED.items():
        if field in plain:
            texts = (below(text, separator) for text in plain[field])
            plain[field] = list(dict.fromkeys(filter(None, texts)))
    if xmp.SUBJECT in lists:
        flat = lists[xmp.SUBJECT]
        plain[xmp.SUBJECT] = [text for text in flat if fold(clean_text(text)) != branch]
    return plain


def branched(lists: xmp.Lists, branch: str) -> xmp.Lists:
    """Return the fields with the unconfirmed keywords moved under the keyword `branch`."""
    ours = {text for keyword in listed(lists, xmp.UNCONFIRMED) for text in spellings(keyword)}
    if not (branch and ours):
        return lists | {xmp.BRANCH: []}
    moved = {
        field: [branch + separator + t if spelled(t) in ours else t for t in lists[field]]
        for field, separator in _BRANCHED.items()
    }
    return lists | moved | {xmp.BRANCH: [branch]}
