"""One tag at one moment: its answers, its suggestions, and what a check says of those."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import fold
from retag.methods.teaching.checking import precision_range, sample_size
from retag.review.state.answers import TagAnswers
from retag.review.state.rescoring import Repair

SETTLED_SAMPLE, SETTLED_LOW = 24, 0.7
"""A tag is settled by so many checked suggestions, if their range begins at this share."""
LONGEST_CHECK, HOPELESS = 48, 0.75
"""A check that has not settled its tag ends at this length, or when under this share is right."""

Confidences = dict[int, float]
"""Of the pictures for which a change is suggested, the surest first."""


class Check(NamedTuple):
    """A random sample of a tag's additions, and what it says of the `rest`."""

    asked: int
    right: int
    rest: int
    low: float
    high: float
    settled: bool


@dataclass(eq=False)
class TagState:
    name: str
    column: int | None
    answers: TagAnswers
    owned: set[int]
    """The pictures that have the tag as a keyword."""
    fixed: set[int]
    """Those that have it as a person or as the heading of another keyword, and always keep it."""
    repair: Repair

    @property
    def is_suggested(self) -> bool:
        """Whether the tag is added and removed by what the pictures show."""
        return self.column is not None and bool(self.repair.suggested[self.column])

    @property
    def reason(self) -> str:
        """What the tag was learned from, or why it is left alone: a key of `REASONS`."""
        return "" if self.column is None else self.repair.status.reasons[self.column]

    def synonyms(self) -> list[str]:
        """Return the tags that mean the same, itself among them and the leader first; or none."""
        if self.column is None:
            return []
        leaders, names = self.repair.status.leaders, self.repair.vocabulary.names
        members = np.flatnonzero(leaders == leaders[self.column]).tolist()
        members.sort(key=lambda member: member != leaders[self.column])
        return [names[member] for member in members] if len(members) > 1 else []

    def open_changes(self, changes: sparse.csc_array) -> tuple[np.ndarray, np.ndarray]:
        """Return this tag's pictures and confidences in one of the repair's matrices."""
        if self.column is None:
            return np.zeros(0, int), np.zeros(0)
        span = slice(*changes.indptr[self.column : self.column + 2])
        return changes.indices[span], changes.data[span]

    @cached_property
    def add(self) -> Confidences:
        """Answered pictures are among these and the removals, if they would be suggested."""
        return self._surest_first(self.repair.add, removes=False)

    @cached_property
    def remove(self) -> Confidences:
        return self._surest_first(self.repair.remove, removes=True)

    @property
    def additions(self) -> int:
        """The number of additions that have no answer."""
        return len(self.open_changes(self.repair.add)[0])

    def waiting(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if row not in self.answers.entries]

    def is_open(self, row: int) -> bool:
        return row not in self.answers.entries and (row in self.add or row in self.remove)

    @property
    def has_passed_check(self) -> bool:
        return bool(self.check and self.check.settled)

    @property
    def can_settle(self) -> bool:
        """Whether a check, or more of the one that was begun, could still settle the tag."""
        asked, right, rest, *_ = self.check or (0, 0, self.additions)
        is_hopeless = asked >= SETTLED_SAMPLE / 2 and right < HOPELESS * asked
        is_over = is_hopeless or self.has_passed_check
        return not is_over and could_settle(asked, right, min(rest, 1000))

    @cached_property
    def check_order(self) -> list[int]:
        """The additions in a random order, which is drawn anew by any answer but a check.

        Those of which the owner could not tell are neither in the sample nor among the rest.
        """
        entries, passed = self.answers.entries, self.answers.passed
        since = max((e.step for e in entries.values() if e.manner != "check"), default=0)
        pool = [r for r in self.add if r not in entries or entries[r].step > since]
        draws = np.random.default_rng([zlib.crc32(fold(self.name).encode()), since])
        order = sorted(pool, key=draws.random(max(pool, default=0) + 1).__getitem__)
        return [row for row in order if row not in passed]

    @cached_property
    def check(self) -> Check | None:
        if all(entry.manner != "check" for entry in self.answers.entries.values()):
            return None
        said = [self.answers.present(row) for row in self.check_order]
        sample = said[: sample_size(np.array([answer is not None for answer in said], bool))]
        right, asked = sample.count(True), len(sample) - sample.count(None)
        if not asked or not (rest := said.count(None)):
            return None
        low, high = precision_range(right, asked, rest)
        return Check(asked, right, rest, low, high, asked >= SETTLED_SAMPLE and low >= SETTLED_LOW)

    def _surest_first(self, changes: sparse.csc_array, removes: bool) -> Confidences:
        """Return the confidence of each picture's change, the surest first.

        Many changes may share one confidence, and those go by score.
        """
        if self.column is None:
            return {}
        answered, before = self.open_changes(self.repair.before_answer)
        alike = np.array([(row in self.owned) == removes for row in answered.tolist()], bool)
        rows, sure = self.open_changes(changes)
        rows, sure = np.append(rows, answered[alike]), np.append(sure, before[alike]).astype(float)
        scores = self.repair.scores[rows, self.column]
        order = np.lexsort((rows, scores if removes else -scores, -sure))
        return dict(zip(rows[order].tolist(), sure[order].round(4).tolist(), strict=True))


@lru_cache(4096)
def could_settle(asked: int, right: int, rest: int) -> bool:
    """Return whether a check would settle its tag if all further answers were yes."""
    lengths = range(max(asked + 1, SETTLED_SAMPLE), min(LONGEST_CHECK + 1, asked + rest))
    ranges = (precision_range(right + n - asked, n, rest + asked - n) for n in lengths)
    return any(low >= SETTLED_LOW for low, _ in ranges)
