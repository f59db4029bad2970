"""Changes to the keyword list as the owner asks for them, and the new name that each keyword gets.

All changes of a plan name the keywords as they are before it, so their order does not matter. What
stands under a keyword goes where it goes.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from retag.errors import RetagError, some_of
from retag.keywords import fold, levels
from retag.system.limits import TAG_CHARACTERS
from retag.tags.vocabulary import SEPARATOR, ancestors_of, leaf_of, parent_of
from retag.workdir.history.steps import Renames

ACTIONS = ("keep", "merge", "split", "rename", "move", "delete")
TOP_LEVEL = SEPARATOR
"""The target of a move out of every branch."""
TARGETS = {
    "merge": "the keyword to merge it into",
    "rename": "its new name",
    "move": f"its new parent, or {TOP_LEVEL} for the top level",
}
DEEPEST = 100
"""No keyword may depend on a longer chain of others."""


class Change(NamedTuple):
    keyword: str
    """Its full name, or its last level if no other keyword has that."""
    action: str
    """One of `ACTIONS`."""
    into: str = ""
    """The keyword to merge it into, its parts, its new name, or its new parent."""
    origin: str = ""
    """Where it was asked for, such as "plan.csv, line 7", for messages."""
    is_proposed: bool = False
    """Whether retag proposed it."""

    def error(self, cause: str) -> RetagError:
        """Return the error that refuses the change, and all others with it."""
        place = f"{self.origin}: " if self.origin else ""
        return RetagError(f"{place}{cause}. Nothing was changed.")


class KeywordTree:
    """The full names of a collection's keywords and branches, found as people type them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self._by_name: defaultdict[str, list[str]] = defaultdict(list)
        self._by_leaf: defaultdict[str, list[str]] = defaultdict(list)
        for name in self.names:
            self._by_name[_key(name)].append(name)
            self._by_leaf[_key(leaf_of(name))].append(name)

    def spellings(self, typed: str) -> list[str]:
        """Return the keywords with this full name in any letter case; an exact match first."""
        return sorted(self._by_name.get(_key(typed), []), key=lambda name: name != typed)

    def find(self, typed: str, change: Change) -> list[str]:
        """Return the `spellings` of a full name, or else of the one keyword with this leaf."""
        found = self.spellings(typed) or self._by_leaf.get(_key(typed), [])
        if len(set(map(_key, found))) > 1:
            raise change.error(f"{typed!r} may be {some_of(map(repr, found))}; give the whole path")
        return found

    def require(self, typed: str, change: Change, advice: str = "") -> list[str]:
        """Return what `find` does, but refuse an unknown name."""
        if found := self.find(typed, change):
            return found
        from rapidfuzz import fuzz, process

        near = process.extractOne(fold(typed), self._by_leaf.keys(), scorer=fuzz.ratio)
        if near and near[1] >= 75:
            advice = f" (there is {self._by_leaf[near[0]][0]!r}){advice}"
        raise change.error(f"no photo has the keyword {typed!r}{advice}")


def parts_of(into: str) -> list[str]:
    """Return the keywords that a split's target lists, between semicolons or else commas."""
    parts = levels(into, ";" if ";" in into else ",")
    return list(filter(None, dict.fromkeys(SEPARATOR.join(levels(p, SEPARATOR)) for p in parts)))


def normalised(change: Change) -> Change:
    """Return the change with its names as they are stored. One that makes no sense is refused."""
    keyword = SEPARATOR.join(levels(change.keyword, SEPARATOR)) or change.keyword.strip()
    into = SEPARATOR.join(levels(change.into, SEPARATOR))
    action = change.action.strip().lower()
    if action not in ACTIONS:
        raise change.error(f"the action must be one of {', '.join(ACTIONS)}, not {change.action!r}")
    if not keyword:
        raise change.error("the keyword is missing")
    if action == "move" and not into and SEPARATOR in change.into:
        into = TOP_LEVEL
    if action == "split" and len(parts_of(into := into or leaf_of(keyword))) < 2:
        raise change.error(f"to split {keyword!r}, give two or more keywords, as in 'sea; sky'")
    if not into and action in TARGETS:
        raise change.error(f"to {action} {keyword!r}, give {TARGETS[action]}")
    if len(into) > TAG_CHARACTERS or into.count(SEPARATOR) >= DEEPEST:
        raise change.error(f"a keyword has at most {TAG_CHARACTERS:,} letters and {DEEPEST} levels")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff" for c in into):
        raise change.error("a keyword cannot hold a line break or another control character")
    return change._replace(keyword=keyword, action=action, into=into)


def resolve(tree: KeywordTree, changes: Sequence[Change]) -> tuple[Renames, dict[str, list[str]]]:
    """Return the new full name of each keyword that the `normalised` changes alter, and the parts
    of each that is split. One that is deleted or split has None for a name.

    Raises RetagError, naming the change, for an unknown keyword, a contradiction or a cycle.
    """
    by_keyword = _by_keyword(tree, changes)
    resolver = _Resolver(tree, by_keyword)
    outcomes = {
        name: None if name in resolver.gone else resolver.place(name) for name in tree.names
    }
    splits = {
        name: list(dict.fromkeys(resolver.part(part, name) for part in parts_of(change.into)))
        for name, change in by_keyword.items()
        if change.action == "split"
    }
    return {old: new for old, new in outcomes.items() if new != old}, splits


def _by_keyword(tree: KeywordTree, changes: Sequence[Change]) -> dict[str, Change]:
    """Return the change for each keyword's full name.

    A change also holds for the keyword in another letter case, unless that has its own.
    """
    named: dict[str, Change] = {}
    inherited: dict[str, Change] = {}
    for change in changes:
        name, *other_cases = tree.require(change.keyword, change)
        for other in other_cases:
            is_target = change.action == "merge" and change.into == other
            if not is_target and (change.action != "keep" or other not in inherited):
                inherited[other] = change
        if other_cases and change.action == "merge" and change.into == name:
            continue  # the other spellings are to join this one
        first = named.setdefault(name, change)
        if first[1:3] != change[1:3] and not first.action == change.action == "keep":
            where = f" ({first.origin})" if first.origin else ""
            raise change.error(f"{name!r} already has another change{where}")
    return inherited | named


class _Resolver:
    def __init__(self, tree: KeywordTree, changes: dict[str, Change]) -> None:
        self._tree, self._changes = tree, changes
        self._places: dict[str, str] = {"": ""}
        self._waiting: list[str] = []
        self.gone = {
            name for name, change in changes.items() if change.action in ("delete", "split")
        }

    def part(self, typed: str, name: str) -> str:
        """Return the new full name of one part of a keyword. A new part stands where that stood."""
        if found := self._tree.find(typed, self._changes[name]):
            return self._target(found[0], name)
        return self._beside(typed, name)

    def place(self, name: str) -> str:
        """Return the new full name; for a deleted branch, that of the one which takes its place."""
        if name not in self._places:
            if name in self._waiting or len(self._waiting) > DEEPEST:
                raise self._cycle(name)
            self._waiting.append(name)
            self._places[name] = self._changed(name)
            self._waiting.pop()
        return self._places[name]

    def _changed(self, name: str) -> str:
        change, leaf = self._changes.get(name), leaf_of(name)
        if change is None or change.action == "keep":
            return _joined(self.place(parent_of(name)), leaf)
        if name in self.gone:
            return self.place(parent_of(name))
        if change.action == "merge":
            advice = "; to give a keyword a new name, use rename"
            return self._target(self._tree.require(change.into, change, advice)[0], name)
        if change.action == "rename":
            return self._beside(change.into, name)
        if change.into == TOP_LEVEL:
            return self._at(leaf, name)
        if SEPARATOR in change.into and fold(leaf_of(change.into)) == fold(leaf):
            return self._at(change.into, name)  # the whole new path was given
        branch = next(iter(self._tree.find(change.into, change)), change.into)
        return self._at(_joined(branch, leaf), name)

    def _beside(self, typed: str, name: str) -> str:
        return self._at(typed if SEPARATOR in typed else _joined(parent_of(name), typed), name)

    def _at(self, path: str, name: str) -> str:
        """Return the new full name of a keyword that is sent to `path`. It joins any one there."""
        if others := [other for other in self._tree.spellings(path) if _key(other) != _key(name)]:
            return self._target(others[0], name)
        if parent_of(path) == parent_of(name):
            return _joined(self.place(parent_of(name)), leaf_of(path))
        for branch in ancestors_of(path):  # the nearest ones may not exist yet
            if found := self._tree.spellings(branch):
                return self._target(found[0], name) + path[len(branch) :]
        return path

    def _target(self, target: str, name: str) -> str:
        if target in self.gone:
            change = self._changes[name]
            fate = "split" if self._changes[target].action == "split" else "deleted"
            raise change.error(f"{change.keyword!r} cannot go into {target!r}, which is {fate}")
        return self.place(target)

    def _cycle(self, name: str) -> RetagError:
        chain = self._waiting[self._waiting.index(name) if name in self._waiting else 0 :]
        changes = [self._changes[link] for link in chain if link in self._changes]
        change = next((asked for asked in changes if asked.action != "keep"), Change(name, "keep"))
        if name not in self._waiting:
            return change.error(f"{chain[0]!r} depends on a chain of over {DEEPEST} other keywords")
        return change.error(f"these changes form a cycle: {' → '.join([*chain, name])}")


def _key(name: str) -> str:
    """Return how names are matched. The reader of tables turns no-break spaces into plain ones."""
    return fold(name).replace("\N{NO-BREAK SPACE}", " ")


def _joined(parent: str, leaf: str) -> str:
    return f"{parent}{SEPARATOR}{leaf}" if parent else leaf
