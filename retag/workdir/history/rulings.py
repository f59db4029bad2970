"""The owner's decisions about whole tags. Those that hold follow from the steps that stand."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from retag.errors import UsageError
from retag.keywords import clean_text, fold
from retag.tags.rulings import Rulings
from retag.types import KINDS
from retag.workdir.history.database import read_rows, transaction
from retag.workdir.history.steps import Naming, add_step

RULES = ("never", "kind", "same", "apart")


class Ruling(NamedTuple):
    """One decision of the owner's about a whole tag."""

    tag: str
    rule: str
    """One of `RULES`."""
    value: str = ""
    """For `kind`, one of `KINDS`; for `same`, the other tag."""

    @property
    def tags(self) -> set[str]:
        return {self.tag, self.value} if self.rule == "same" else {self.tag}

    def contradicts(self, other: "Ruling") -> bool:
        is_opposed = {self.rule, other.rule} in ({"kind"}, {"same", "apart"})
        return is_opposed and bool(self.tags & other.tags)


def read_rulings(work_root: Path) -> Rulings:
    """Return the current rulings, grouped by rule."""
    return grouped(list_rulings(work_root))


def grouped(listed: list[Ruling]) -> Rulings:
    return Rulings(
        frozenset(tag for tag, rule, _ in listed if rule == "never"),
        {tag: kind for tag, rule, kind in listed if rule == "kind"},
        [(tag, other) for tag, rule, other in listed if rule == "same"],
        frozenset(tag for tag, rule, _ in listed if rule == "apart"),
    )


def list_rulings(work_root: Path, basis: int | None = None) -> list[Ruling]:
    """Return the current rulings, sorted, under the tags' present names or those of `basis`."""
    query = "SELECT basis, rulings FROM steps WHERE rulings NOT NULL AND NOT undone ORDER BY number"
    if not (rows := read_rows(work_root, query)):
        return []
    naming, steps_after = Naming(work_root, basis), defaultdict(list)
    for given_at, stored in rows:
        back, fork = naming.way_back(given_at)
        parts = [set(map(Ruling._make, json.loads(stored)[part])) for part in ("made", "withdrawn")]
        for old_names in back:
            parts = [_renamed(part, old_names) for part in parts]
        steps_after[fork].append(parts)
    rulings: set[Ruling] = set()
    for change in naming.line:
        rulings = _renamed(rulings, naming.changes[change].new_names) if change else rulings
        for made, withdrawn in steps_after[change]:
            rulings = _with(rulings - withdrawn, sorted(made))
    return sorted(rulings)


def ruling_changes(
    work_root: Path,
    made: Iterable[Ruling] = (),
    withdrawn: Iterable[Ruling] = (),
    basis: int | None = None,
) -> dict[str, list[Ruling]] | None:
    """Return what a step stores for these rulings, or None if they change nothing.

    A new one replaces those that it contradicts. A kind is withdrawn whatever its value.
    """
    before, gone = set(list_rulings(work_root, basis)), set(map(_folded, withdrawn))
    kindless = {(ruling.tag, "kind") for ruling in gone if ruling.rule == "kind"}
    kept = {ruling for ruling in before - gone if ruling[:2] not in kindless}
    after = _with(kept, map(checked, made))
    changes = {"made": sorted(after - before), "withdrawn": sorted(before - kept - after)}
    return changes if after != before else None


def set_rulings(
    work_root: Path,
    made: Iterable[Ruling] = (),
    withdrawn: Iterable[Ruling] = (),
    basis: int | None = None,
) -> int | None:
    """Save rulings as one step, and return its number; None if they change nothing."""
    if not (changes := ruling_changes(work_root, made, withdrawn, basis)):
        return None
    with transaction(work_root) as database:
        return add_step(database, basis, rulings=changes)


def _with(rulings: set[Ruling], made: Iterable[Ruling]) -> set[Ruling]:
    for new in made:
        rulings = {ruling for ruling in rulings if not new.contradicts(ruling)} | {new}
    return rulings


def _renamed(rulings: Iterable[Ruling], names: Mapping[str, str | None]) -> set[Ruling]:
    """Return the rulings with their tags renamed. `names` maps folded old names to new ones.

    A new name of None deletes the tag. Where tags are merged and their kinds differ, the kind of
    the tag that kept its name wins.
    """
    new_names = {old: new and fold(new) for old, new in names.items()}
    renamed, has_kind = set(), set()
    for ruling in sorted(rulings, key=lambda ruling: (ruling.tag in new_names, ruling)):
        tag: str | None = new_names.get(ruling.tag, ruling.tag)
        value = new_names.get(ruling.value, ruling.value) if ruling.rule == "same" else ruling.value
        if tag is None or value is None or (ruling.rule == "same" and tag == value):
            continue
        if ruling.rule == "kind":
            if tag in has_kind:
                continue
            has_kind.add(tag)
        renamed.add(_folded(Ruling(tag, ruling.rule, value)))
    return renamed


def checked(ruling: Ruling) -> Ruling:
    """Return the ruling as it is stored. Raises UsageError if it makes no sense."""
    tag, rule, value = ruling = _folded(ruling)
    if rule not in RULES:
        raise UsageError(f"a ruling is one of {', '.join(RULES)}, not {rule}")
    if rule == "kind" and value not in KINDS:
        raise UsageError(f"a tag's kind is one of {', '.join(KINDS)}, not {value}")
    if rule == "same" and tag in ("", value):
        raise UsageError("two different tags are needed, to mean the same")
    if not tag:
        raise UsageError("a ruling needs a tag")
    return ruling if rule in ("kind", "same") else Ruling(tag, rule)


def _folded(ruling: Ruling) -> Ruling:
    tag, rule, value = (fold(clean_text(text)) for text in ruling)
    if rule == "same":
        tag, value = sorted((tag, value))
    return Ruling(tag, rule, value)
