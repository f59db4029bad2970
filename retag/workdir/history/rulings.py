"""rulings.sqlite: the owner's decisions about whole tags, which cannot be computed again.

The same file holds the steps of `retag tidy`, so that a keyword and its rulings change together.
"""

from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from sqlite3 import Connection
from typing import NamedTuple

from retag.errors import UsageError
from retag.keywords import clean_text, fold
from retag.tags.rulings import Rulings
from retag.types import KINDS
from retag.workdir.history.database import open_database

FILE = "rulings.sqlite"
FORMAT = 2
RULES = ("never", "kind", "same", "apart")
_SCHEMA = """
    CREATE TABLE rulings (
        tag TEXT NOT NULL, rule TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (tag, rule, value)
    )
"""
_TO_FORMAT_2 = """
    CREATE TABLE tidy_steps (
        number INTEGER PRIMARY KEY, requests TEXT NOT NULL, keywords TEXT NOT NULL,
        answers TEXT NOT NULL, rulings TEXT NOT NULL, undone_after_answer INTEGER,
        photos TEXT NOT NULL
    );
    CREATE TABLE declined_proposals (
        keyword TEXT NOT NULL, target TEXT NOT NULL, PRIMARY KEY (keyword, target)
    )
"""


class Ruling(NamedTuple):
    """One decision of the owner's about a whole tag."""

    tag: str
    rule: str
    """One of `RULES`."""
    value: str = ""
    """For `kind`, one of `KINDS`; for `same`, the other tag."""


def read_rulings(work_root: Path) -> Rulings:
    """Return the current rulings, grouped by rule."""
    listed = list_rulings(work_root)
    return Rulings(
        frozenset(tag for tag, rule, _ in listed if rule == "never"),
        {tag: kind for tag, rule, kind in listed if rule == "kind"},
        [(tag, other) for tag, rule, other in listed if rule == "same"],
        frozenset(tag for tag, rule, _ in listed if rule == "apart"),
    )


def list_rulings(work_root: Path) -> list[Ruling]:
    """Return the current rulings, sorted."""
    if not (work_root / FILE).exists():
        return []
    with open_rulings(work_root) as database:
        return stored_rulings(database)


def stored_rulings(database: Connection) -> list[Ruling]:
    """Return the rulings in an open file, sorted."""
    return sorted(map(Ruling._make, database.execute("SELECT tag, rule, value FROM rulings")))


def replace_rulings(database: Connection, rulings: Iterable[Ruling]) -> None:
    """Make these the only rulings in an open file."""
    database.execute("DELETE FROM rulings")
    database.executemany("INSERT OR IGNORE INTO rulings VALUES (?, ?, ?)", rulings)


def renamed_rulings(rulings: Iterable[Ruling], names: Mapping[str, str | None]) -> set[Ruling]:
    """Return the rulings with their tags renamed. `names` maps folded old names to new ones.

    A new name of None deletes the tag. Where tags are merged and their kinds differ, the kind of
    the tag that kept its name wins.
    """
    new_names = {old: new and fold(new) for old, new in names.items()}
    renamed, has_kind = set(), set()
    for ruling in sorted(rulings, key=lambda own: (own.tag in new_names, own)):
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


def set_ruling(work_root: Path, ruling: Ruling, stands: bool = True) -> None:
    """Save a ruling, or delete it if `stands` is False. A kind is deleted whatever its value."""
    if stands:
        set_rulings(work_root, [ruling])
        return
    tag, rule, value = _folded(ruling)
    with open_rulings(work_root) as database:
        database.execute(
            "DELETE FROM rulings WHERE tag = ? AND rule = ? AND (value = ? OR rule != 'same')",
            (tag, rule, value),
        )


def set_rulings(work_root: Path, rulings: Iterable[Ruling]) -> None:
    """Save the rulings in one transaction. Each replaces the earlier ones that it contradicts."""
    with open_rulings(work_root) as database:
        for tag, rule, value in map(checked, rulings):
            contradicted = {
                "never": "0",
                "kind": "rule = 'kind' AND tag = :tag",
                "same": "rule = 'apart' AND tag IN (:tag, :value)",
                "apart": "rule = 'same' AND :tag IN (tag, value)",
            }[rule]
            names = {"tag": tag, "rule": rule, "value": value}
            database.execute(f"DELETE FROM rulings WHERE {contradicted}", names)
            database.execute("INSERT OR IGNORE INTO rulings VALUES (:tag, :rule, :value)", names)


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


def open_rulings(work_root: Path) -> AbstractContextManager[Connection]:
    """Open the file, or make it. What the block changes is saved if it succeeds."""
    return open_database(work_root / FILE, _SCHEMA, FORMAT, [_TO_FORMAT_2])
