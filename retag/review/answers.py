"""The answers that stand, tag by tag, kept in step with the log that other programs share."""

import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from retag.errors import UsageError
from retag.keywords.keyword import fold, tidy
from retag.store.verdicts import Entry, lessons, read_log, read_undone, standing
from retag.system.limits import TAG_CHARACTERS


@dataclass(frozen=True, eq=False)
class TagAnswers:
    """A picture is known by its row. Any change makes a new object."""

    entries: dict[int, Entry] = field(default_factory=dict)
    teaching: dict[int, bool] = field(default_factory=dict)

    def present(self, row: int) -> bool | None:
        return self.entries[row].verdict.present if row in self.entries else None


_NONE = TagAnswers()


class Answers:
    def __init__(self, root: Path, rows: Mapping[str, int]) -> None:
        self._root, self._rows = root, rows
        self.steps: dict[int, list[Entry]] = {}
        self.undone: set[int] = set()
        self.spellings: dict[str, str] = {}
        """Of each tag that was ever answered, by its folded name."""
        self._logs: defaultdict[str, list[Entry]] = defaultdict(list)
        self._tags: dict[str, TagAnswers] = {}
        self.sync()

    def of(self, tag: str) -> TagAnswers:
        return self._tags.get(fold(tag), _NONE)

    def tags(self) -> list[str]:
        """Those with an answer that stands."""
        return [self.spellings[key] for key, said in self._tags.items() if said.entries]

    def sync(self) -> None:
        """Read what has changed in the log."""
        fresh = read_log(self._root, max(self.steps, default=0))
        for entry in fresh:
            self.steps.setdefault(entry.step, []).append(entry)
            self._logs[key := fold(entry.verdict.tag)].append(entry)
            self.spellings.setdefault(key, entry.verdict.tag)
        undone = read_undone(self._root) & self.steps.keys()
        touched = fresh + [entry for step in undone ^ self.undone for entry in self.steps[step]]
        self.undone = undone
        for key in map(fold, {entry.verdict.tag for entry in touched}):
            self._tags[key] = self._standing(key)

    def _standing(self, key: str) -> TagAnswers:
        log = (entry._replace(undone=entry.step in self.undone) for entry in self._logs[key])
        stand = sorted(standing(log), key=lambda entry: entry.verdict)
        rows = self._rows
        entries = {rows[e.verdict.photo]: e for e in stand if e.verdict.photo in rows}
        taught = (entry.verdict for entry in lessons(stand) if entry.verdict.photo in rows)
        return TagAnswers(entries, {rows[v.photo]: bool(v.present) for v in taught})


def checked_tag(text: str) -> str:
    """A tag as it is stored. Raises UsageError if no photo program could hold it."""
    tag = tidy(text)
    if not tag.strip("| "):
        raise UsageError("a tag needs a name")
    if len(tag) > TAG_CHARACTERS:
        raise UsageError(f"a tag has at most {TAG_CHARACTERS:,} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in tag):
        raise UsageError("a tag cannot hold a control character")
    return tag
