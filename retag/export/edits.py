"""A change to a photo's keywords, and what it makes of their XMP fields."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from retag.keywords import marks, xmp
from retag.keywords.keyword import Keyword, Role, among, distinct, fold, key, mark
from retag.keywords.meaning import interpret
from retag.store.exports.ledger import Entry, Holder

Keywords = tuple[Keyword, ...]
Advance = Callable[[int], object]
"""Is told how many more photos are done."""


class Edit(NamedTuple):
    """What should hold of a file. Applying it twice is the same as applying it once."""

    add: Keywords = ()
    """With the role OWN if a person stands for them, else MACHINE."""
    remove: Keywords = ()
    """One with the role MACHINE is removed only where it is unconfirmed."""
    roles: Keywords = ()
    """Keywords that have this role, whatever the file's marks say."""
    again: Keywords = ()
    """Those of `add` that come back even where the marks show them deleted."""
    deleted: Keywords = ()
    """Those of `remove` that the owner deleted. The marks go on saying so."""
    answered: Keywords = ()
    """Those of `add` and `remove` that rest on an answer, which may be withdrawn."""

    def apply(self, keywords: Sequence[Keyword]) -> list[Keyword]:
        """Only a keyword that is the owner's or retag's own is ever removed."""
        roles = [*self.roles, *(new for new in self.add if new.role == Role.OWN)]
        recast = (_recast(old, roles) for old in keywords)
        kept = [old for old in recast if not self.removes(old)]
        return kept + distinct(new for new in self.add if not among(new, kept))

    def removes(self, keyword: Keyword) -> bool:
        if keyword.role == Role.OWN:
            return among(keyword, (old for old in self.remove if old.role != Role.MACHINE))
        return keyword.role == Role.MACHINE and among(keyword, self.remove)

    @classmethod
    def from_json(cls, stored: Any) -> "Edit":
        return cls(*(tuple(Keyword(t, tuple(p), Role(r)) for t, p, r in part) for part in stored))


Editor = Callable[[Holder, Sequence[Entry], list[Keyword]], Edit]
"""Gives a file's edit from its entries in the ledger, and the keywords marked unconfirmed in it."""


def _recast(keyword: Keyword, roles: Sequence[Keyword]) -> Keyword:
    if keyword.role in (Role.OWN, Role.MACHINE):
        for other in reversed(roles):
            if among(keyword, [other]):
                return keyword._replace(role=other.role)
    return keyword


class Change(NamedTuple):
    """What an edit did to a file."""

    came: Keywords = ()
    went: Keywords = ()
    recast: Keywords = ()
    """Keywords that stayed and got another role, with that role."""
    cleared: Keywords = ()
    """Keywords that had left some of the fields, and were taken out of the rest."""

    def unreviewed(self, edit: Edit) -> int:
        """How many keywords came or went on the machine's word alone."""
        added = sum(keyword.role == Role.MACHINE for keyword in self.came)
        return added + self._unanswered(edit, Role.OWN)

    def retracted(self, edit: Edit) -> int:
        return self._unanswered(edit, Role.MACHINE)

    def _unanswered(self, edit: Edit, role: Role) -> int:
        """By the edit's roles, since the file's marks may be lost."""
        removed = [k for k in edit.remove if k.role == role and not among(k, edit.answered)]
        return sum(among(keyword, removed) for keyword in self.went)

    def __str__(self) -> str:
        signed = [("+", new) for new in self.came] + [("-", k) for k in self.went + self.cleared]
        told = [sign + "|".join(keyword.path) for sign, keyword in signed]
        confirmed = any(keyword.role == Role.OWN for keyword in self.recast)
        return ", ".join(told) or ("confirmed" if confirmed else "tidied")


def difference(before: Iterable[Keyword], after: Iterable[Keyword]) -> Change:
    had, has = ({mark(k): k for k in ks if k.role != Role.ANCESTOR} for ks in (before, after))
    return Change(
        tuple(new for name, new in has.items() if name not in had),
        tuple(old for name, old in had.items() if name not in has),
        tuple(new for name, new in has.items() if had.get(name, new).role != new.role),
    )


def change_of(old: xmp.Lists, new: xmp.Lists, branch: str = "") -> Change:
    old, new = marks.unbranched(old, branch), marks.unbranched(new)
    before, after = interpret(old), interpret(new)
    settled = set(marks.listed(old, xmp.WRITTEN)) - set(marks.listed(new, xmp.WRITTEN))
    cleared = (k for k in marks.deleted(old) if k in settled and not among(k, after))
    return difference(before, after)._replace(cleared=tuple(cleared))


def edit_lists(
    lists: xmp.Lists, edit: Edit, branch: str = "", in_any_case: bool = False
) -> xmp.Lists:
    """The fields after the edit, with the unconfirmed keywords under `branch`.

    If the edit changes anything, or `in_any_case`, each field comes to list every keyword that it
    can spell, since most programs read only one of them. Entries that stay keep their spelling and
    their order.
    """
    plain = marks.unbranched(lists, branch)
    before, gone = interpret(plain), marks.deleted(plain)
    add = tuple(new for new in edit.add if not among(new, gone) or among(new, edit.again))
    after = edit._replace(add=add).apply(before)
    # What has left only some of the fields stays so, until it is known that the owner meant it.
    written = marks.listed(plain, xmp.WRITTEN)
    left = [k for k in gone if k in written and not among(Keyword(k.text), after)]
    waiting = [keyword for keyword in left if not among(keyword, edit.remove)]
    is_placed = marks.branch_of(lists) == branch or all(k.role != Role.MACHINE for k in after)
    if after == before and waiting == left and is_placed and not in_any_case:
        return lists

    cleared = [keyword for keyword in gone if keyword not in waiting]
    went = difference(before, after).went
    after = _without_orphans(after, [k for k in (*went, *cleared) if _was_ours(k, plain, edit)])
    rest = marks.without(plain, [*went, *cleared, *(k for k in before if _is_orphan(k, after))])
    placed = [keyword for keyword in after if keyword.role != Role.ANCESTOR]
    parents = {name for keyword in after for name in key(keyword.parents)}
    unconfirmed = marks.listed(plain, xmp.UNCONFIRMED)
    deleted = [
        *(k for k in gone if k not in written),
        *(k for k in (*went, *cleared) if among(k, edit.deleted)),
    ]
    new = {
        xmp.SUBJECT: _extended(rest.get(xmp.SUBJECT, []), after, None),
        **{f: _extended(rest.get(f, []), placed, sign) for f, sign in marks.SEPARATORS.items()},
        xmp.UNCONFIRMED: _paths(
            [k for k in after if k.role == Role.MACHINE] + [k for k in waiting if k in unconfirmed]
        ),
        xmp.WRITTEN: _paths(placed + waiting),
        xmp.DELETED: _paths(k for k in deleted if not among(k, after)),
        xmp.PARENTS: [k.text for k in after if k not in placed and fold(k.text) not in parents],
    }
    return marks.branched(new, branch)


def _was_ours(keyword: Keyword, lists: xmp.Lists, edit: Edit) -> bool:
    ours = (k for k in edit.remove if k.role == Role.MACHINE)
    return among(keyword, [*ours, *marks.listed(lists, xmp.UNCONFIRMED)])


def _without_orphans(keywords: list[Keyword], leaves: Iterable[Keyword]) -> list[Keyword]:
    """Less the flat repeats that a program made of the parents of these leaves alone."""
    names = {name for leaf in leaves for name in key(leaf.parents)}
    names -= {name for keyword in keywords for name in key(keyword.parents)}
    return [k for k in keywords if k.role != Role.ANCESTOR or fold(k.text) not in names]


def _is_orphan(keyword: Keyword, after: list[Keyword]) -> bool:
    return keyword.role == Role.ANCESTOR and keyword not in after


def _paths(keywords: Iterable[Keyword]) -> list[str]:
    return ["|".join(keyword.path) for keyword in distinct(keywords)]


def _extended(entries: list[str], keywords: Iterable[Keyword], separator: str | None) -> list[str]:
    """With the keywords that it lacks: their paths, or for no separator their leaves.

    A keyword with the separator in its name is left out: it would be read as two levels.
    """
    entries, known = list(entries), set(map(marks.spelled, entries))
    for keyword in keywords:
        text = separator.join(keyword.path) if separator else keyword.text
        spellable = not separator or separator not in "".join(keyword.path)
        if spellable and known.isdisjoint({marks.spelled(text), *marks.spellings(keyword)}):
            entries.append(text)
            known.add(marks.spelled(text))
    return entries
