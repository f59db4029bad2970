"""The answers that stand, tag by tag, kept in step with the log that other programs share."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from retag.errors import UsageError
from retag.keywords import clean_text
from retag.review.run import TagKey
from retag.system.limits import TAG_CHARACTERS
from retag.workdir.history.verdicts import (
    Entry,
    Verdict,
    current_entries,
    read_log,
    read_undone,
    teaching_entries,
)


@dataclass
class TagAnswers:
    """The answers on one tag. A picture is known by its row."""

    entries: dict[int, Entry] = field(default_factory=dict)
    teaching: dict[int, bool] = field(default_factory=dict)
    passed: set[int] = field(default_factory=set)
    """The pictures of which the owner could not tell, in a round."""
    spellings: dict[int, set[str]] = field(default_factory=dict)
    """The names under which each picture's answer stands in the log."""

    def present(self, row: int) -> bool | None:
        return self.entries[row].verdict.present if row in self.entries else None

    @property
    def spelling(self) -> str | None:
        """The name in the oldest answer that stands."""
        return (
            min(self.entries.values(), key=lambda e: e.step).verdict.tag if self.entries else None
        )


class Answers:
    def __init__(self, root: Path, rows: Mapping[str, int]) -> None:
        self._root, self._rows = root, rows
        self.steps: dict[int, list[Entry]] = {}
        self.undone: set[int] = set()
        self.verdicts: list[Verdict] = []
        """Those that stand, as a run reads them."""
        self.teaching_verdicts: list[Verdict] = []
        """Those of them that teach."""
        self._standing: list[Entry] = []

    def sync(self) -> bool:
        """Reads what has changed in the log. Returns whether anything has."""
        fresh = read_log(self._root, max(self.steps, default=0))
        for entry in fresh:
            self.steps.setdefault(entry.step, []).append(entry)
        undone = read_undone(self._root) & self.steps.keys()
        if not fresh and undone == self.undone:
            return False
        self.undone = undone
        self._standing = sorted(current_entries(self._log()), key=lambda entry: entry.verdict)
        self.verdicts = [entry.verdict for entry in self._standing]
        self.teaching_verdicts = sorted(entry.verdict for entry in teaching_entries(self._standing))
        return True

    def by_tag(self, key_of: Callable[[str], TagKey]) -> dict[TagKey, TagAnswers]:
        """Returns the answers on the run's pictures, for each tag that has any."""
        found: defaultdict[TagKey, TagAnswers] = defaultdict(TagAnswers)
        key, rows = cache(key_of), self._rows
        for entry in self._standing:
            photo, _, tag, _ = entry.verdict
            if photo in rows:
                found[key(tag)].entries[rows[photo]] = entry
                found[key(tag)].spellings.setdefault(rows[photo], set()).add(tag)
        for photo, _, tag, present in self.teaching_verdicts:
            if photo in rows:
                found[key(tag)].teaching[rows[photo]] = bool(present)
        for entry in self._log():
            photo, _, tag, present = entry.verdict
            if present is None and entry.manner == "check" and photo in rows:
                found[key(tag)].passed |= {rows[photo]} - found[key(tag)].entries.keys()
        return dict(found)

    def _log(self) -> list[Entry]:
        """Return the entries of the steps that are not undone."""
        return [
            entry._replace(undone=False) if entry.undone else entry
            for step, entries in self.steps.items()
            if step not in self.undone
            for entry in entries
        ]


def checked_tag(text: str) -> str:
    """Return a tag as it is stored. Raises UsageError if no photo program could hold it."""
    tag = clean_text(text)
    if not tag.strip("| "):
        raise UsageError("a tag needs a name")
    if len(tag) > TAG_CHARACTERS:
        raise UsageError(f"a tag has at most {TAG_CHARACTERS:,} characters")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in tag):
        raise UsageError("a tag cannot hold a control character")
    return tag
