"""A change to a photo's keywords, and what it makes of their XMP fields."""

from collections.abc import Iterable
from typing import NamedTuple

from retag.keywords import xmp
from retag.keywords.keyword import Keyword, Role, distinct, fold, key, levels, mark, tidy
from retag.keywords.marks import deleted
from retag.keywords.meaning import interpret


class Edit(NamedTuple):
    """What should hold of a photo. Applying it twice is the same as applying it once."""

    add: tuple[Keyword, ...] = ()
    """With the role OWN if a person confirmed them, else MACHINE."""
    remove: tuple[Keyword, ...] = ()

    def apply(self, keywords: list[Keyword]) -> list[Keyword]:
        """Only a keyword that is the owner's or retag's own is ever removed."""
        confirmed = {mark(new) for new in self.add if new.role == Role.OWN}
        kept = [
            old._replace(role=Role.OWN)
            if old.role == Role.MACHINE and mark(old) in confirmed
            else old
            for old in keywords
            if old.role in (Role.ANCESTOR, Role.PROTECTED) or not _among(old, self.remove)
        ]
        return kept + distinct(new for new in self.add if not _among(new, kept))

    def __str__(self) -> str:
        signed = [("+", new) for new in self.add] + [("-", old) for old in self.remove]
        return ", ".join(sign + "|".join(keyword.path) for sign, keyword in signed)


def _among(keyword: Keyword, others: Iterable[Keyword]) -> bool:
    """A flat keyword is the same tag as a leaf of its name; two leaves need the same parents."""
    return any(
        fold(keyword.text) == fold(other.text)
        and (not keyword.parents or not other.parents or key(keyword.parents) == key(other.parents))
        for other in others
    )


def merged(edits: Iterable[Edit]) -> Edit:
    adds, removes = zip(*edits, strict=True)
    return Edit(sum(adds, ()), sum(removes, ()))


def _difference(before: list[Keyword], after: list[Keyword]) -> Edit:
    had, has = set(map(mark, before)), set(map(mark, after))
    return Edit(
        tuple(new for new in after if mark(new) not in had),
        tuple(old for old in before if mark(old) not in has),
    )


def edit_lists(lists: xmp.Lists, edit: Edit) -> tuple[xmp.Lists, Edit]:
    """The fields after the edit, and the keywords that came and went.

    If the edit changes anything, each field comes to list every keyword that it can spell, since
    most programs read only one of them. Entries that stay keep their spelling and their order.
    What the owner has deleted comes back only by a person's word.
    """
    before, unwanted = interpret(lists), deleted(lists)
    add = tuple(new for new in edit.add if new.role != Role.MACHINE or not _among(new, unwanted))
    after = edit._replace(add=add).apply(before)
    if after == before:
        return lists, Edit()
    change = _difference(before, after)
    parents = {fold(parent) for keyword in after for parent in keyword.parents}
    # A flat repeat of a parent outlives its leaf, but must not pass for the owner's word then.
    after = [
        keyword._replace(role=Role.MACHINE)
        if keyword.role == Role.ANCESTOR and fold(keyword.text) not in parents
        else keyword
        for keyword in after
    ]
    leaves = [keyword.text for keyword in after]
    gone = {fold(keyword.text) for keyword in change.remove} - set(map(fold, leaves))
    flat = [text for text in lists.get(xmp.SUBJECT, []) if fold(text) not in gone]
    paths = [keyword.path for keyword in after if keyword.role != Role.ANCESTOR]
    removed = [keyword.path for keyword in (*change.remove, *unwanted)]
    written = [*paths, *(keyword.path for keyword in unwanted)]
    return {
        xmp.SUBJECT: _extended(flat, leaves),
        xmp.LIGHTROOM: _hierarchy(lists.get(xmp.LIGHTROOM, []), "|", paths, removed),
        xmp.DIGIKAM: _hierarchy(lists.get(xmp.DIGIKAM, []), "/", paths, removed),
        xmp.UNCONFIRMED: ["|".join(k.path) for k in after if k.role == Role.MACHINE],
        xmp.WRITTEN: _extended([], map("|".join, written)),
    }, change


def _hierarchy(
    entries: list[str], separator: str, paths: list[tuple[str, ...]], removed: list[tuple[str, ...]]
) -> list[str]:
    """A keyword with the separator in its name is left out: it would be read as two levels."""
    gone = {key(levels(separator.join(path), separator)) for path in removed}
    kept = [text for text in entries if key(levels(text, separator)) not in gone]
    spelled = (separator.join(path) for path in paths if separator not in "".join(path))
    return _extended(kept, spelled)


def _extended(entries: list[str], more: Iterable[str]) -> list[str]:
    known = {fold(tidy(text)) for text in entries}
    new = {fold(text): text for text in more if fold(text) not in known}
    return entries + list(new.values())
