"""The answers that stand, tag by tag, kept in step with the log that other programs share."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from retag.errors import UsageError
from retag.keywords import clean_text
from retag.review.state.run import Run, TagKey
from retag.system.limits import TAG_CHARACTERS
from retag.workdir.history.steps import Progress, read_progress
from retag.workdir.history.verdicts import (
    Entry,
    Manner,
    Verdict,
    current_entries,
    read_log,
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
    spelling: str | None = None
    """The name in the oldest answer that stands."""

    def present(self, row: int) -> bool | None:
        return self.entries[row].verdict.present if row in self.entries else None


class Answers:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.steps: dict[int, list[Entry]] = {}
        self.progress = Progress(0, frozenset(), "")
        self.verdicts: list[Verdict] = []
        """Those that stand, as a run reads them."""
        self.teaching_verdicts: list[Verdict] = []
        """Those of them that teach."""
        self._standing: list[Entry] = []

    def sync(self) -> bool:
        """Read what has changed in the history. Returns whether any step has come or gone."""
        root, before = self._run.work.root, self.progress
        self.progress = read_progress(root)
        if (self.progress.last, self.progress.undone) == (before.last, before.undone):
            return False
        for entry in read_log(root, max(self.steps, default=0), self._run.basis):
            self.steps.setdefault(entry.step, []).append(entry)
        self._standing = sorted(current_entries(self._log()), key=lambda entry: entry.verdict)
        self.verdicts = [entry.verdict for entry in self._standing]
        self.teaching_verdicts = sorted(entry.verdict for entry in teaching_entries(self._standing))
        return True

    def by_tag(self, key_of: Callable[[str], TagKey]) -> dict[TagKey, TagAnswers]:
        """Return the answers on the run's pictures, for each tag that has any."""
        found: defaultdict[TagKey, TagAnswers] = defaultdict(TagAnswers)
        key, rows = cache(key_of), self._run.rows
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
        for answers in found.values():
            oldest = min(answers.entries.values(), key=lambda entry: entry.step, default=None)
            answers.spelling = oldest and oldest.verdict.tag
        return dict(found)

    def saved_as(self, step: list[tuple[Verdict, Manner]]) -> int | None:
        """Return the step that has already said just this, if it is the last word on its cells."""
        cells = {verdict[:3] for verdict, _ in step}
        for number, entries in reversed(self.steps.items()):
            stands = number not in self.progress.undone
            if stands and any(entry.verdict[:3] in cells for entry in entries):
                return number if {(e.verdict, e.manner) for e in entries} == set(step) else None
        return None

    def _log(self) -> list[Entry]:
        """Return the entries of the steps that are not undone."""
        return [
            entry._replace(undone=False) if entry.undone else entry
            for step, entries in self.steps.items()
            if step not in self.progress.undone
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
