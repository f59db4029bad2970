"""The guide: which questions to ask next, when a tag is settled, and when to stop.

A round is worth the errors that its answers are expected to remove from the library. The guide
plans the best rounds that fit into one sitting, and takes them tag by tag. The best questions of
several tags are asked together where that is worth more, as it is for small tags.
"""

import math
from collections.abc import Collection, Iterator
from itertools import islice, repeat
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logit

from retag.methods.learning.network import log_odds_of
from retag.methods.meanings import pooled
from retag.methods.teaching import asking
from retag.methods.teaching.asking import Questions
from retag.review.state.suggestions import Suggestions

ROUND = 12
SITTING = 24
"""The most rounds that the guide asks for before it lets the owner choose whether to go on."""
LEAST_WORTH = 2.0
"""No round is worth the owner's time that removes fewer errors."""
MIXED_COST = 1.25
"""How much longer a round is taken to last if each question has a tag of its own."""
DECAY = 0.75
"""About the share of a round's worth that the next one on the same tag has."""
LEAST_DOUBT = 0.05
"""A decision that is less likely to be wrong is not counted among a tag's errors."""
CANDIDATES = 32
"""So many tags, those with the most errors, are weighed for a round of their own."""
DRIFT = 0.25
"""A tag is weighed again when others' answers have changed its errors by about this share."""


class Round(NamedTuple):
    purpose: Literal["teach", "check", "mixed", "end"]
    tag: str | None
    questions: list[tuple[str, int]]
    """Each a tag and a picture."""
    worth: float | None = None
    """The errors that the answers should remove; at the end, those of the best round left."""
    least: float = LEAST_WORTH
    """The worth of the last round of the plan. A tag that has nothing as good left is settled."""
    left: int = 0
    """The rounds of the plan, with this one."""


class _Doubts:
    """The decisions that may be wrong and have no answer."""

    def __init__(self, suggestions: Suggestions) -> None:
        self.repair = repair = suggestions.repair
        doubtful = np.flatnonzero((repair.scores > LEAST_DOUBT) & (repair.scores < 1 - LEAST_DOUBT))
        rows, tags = np.divmod(doubtful, max(len(repair.vocabulary), 1))
        parts = repair.given, pooled(repair.given, repair.status.leaders), repair.answered
        given, covered, answered = (_cells(part, rows, tags) for part in parts)
        may_add = (repair.status.leaders[tags] == tags) & ~covered
        keep = np.where(given, not suggestions.run.work.settings.keep_owner, may_add)
        keep &= repair.suggested[tags] & suggestions.rescorer.readable[rows] & ~answered
        rows, tags, cuts = rows[keep], tags[keep], _cuts(repair.confidence, given[keep])
        chances = asking.error_chances(logit(repair.scores[rows, tags]), cuts)
        self.by_tag = np.bincount(tags, chances, len(repair.vocabulary))
        self._rows, self._tags, self._chances = rows, tags, chances
        self._suggestions = suggestions

    def of(self, columns: Collection[int]) -> Iterator[tuple[str, int, float]]:
        """Yield the tag, picture and chance of error of those in some columns, likeliest first."""
        names = self.repair.vocabulary.names
        among = np.flatnonzero(np.isin(self._tags, list(columns)))
        for at in among[np.argsort(-self._chances[among], kind="stable")]:
            tag, row = names[self._tags[at]], int(self._rows[at])
            state = self._suggestions.state(tag)
            if row not in state.fixed and row not in state.answers.passed:
                yield tag, row, float(self._chances[at])


class Guide:
    def __init__(self, suggestions: Suggestions) -> None:
        self._suggestions = suggestions
        self._last_doubts: _Doubts | None = None
        self._questions: dict[str, tuple[object, object, Questions]] = {}

    def next_round(self, tags: Collection[str], goes_on: bool = False) -> Round:
        """Return the next round among these tags, or the end.

        With `goes_on`, the owner has seen the end and wants the best round all the same.
        """
        suggestions = self._suggestions
        states = [suggestions.state(tag) for tag in tags if not suggestions.is_settled(tag)]
        if not suggestions.learns:
            ready = (state for state in states if suggestions.is_checkable(state.name))
            largest = max(ready, key=lambda state: state.additions, default=None)
            return self.check(largest.name) if largest else Round("end", None, [])
        columns = {
            s.column for s in states if s.column is not None and suggestions.is_suggested(s.name)
        }
        errors, names = self._doubts().by_tag, suggestions.repair.vocabulary.names
        weighed = sorted(columns, key=lambda column: (-errors[column], column))[:CANDIDATES]
        lessons = {names[c]: self._ask(names[c], is_exact=False) for c in weighed if errors[c]}
        worths = {tag: lesson.worth for tag, lesson in lessons.items()}
        singles = [*islice(self._doubts().of(columns.difference(weighed)), SITTING * ROUND)]
        for name, (pictures, gains) in lessons.items():
            singles += zip(repeat(name), pictures.tolist(), gains.tolist())
        singles.sort(key=lambda question: -question[2])
        mixed = [
            sum(gain for *_, gain in singles[start : start + ROUND]) / MIXED_COST
            for start in range(0, len(singles), ROUND)
        ]
        plan = self._plan(worths.values(), mixed, goes_on)
        best = max([*worths.values(), *mixed], default=0)
        if not plan and not (goes_on and best):
            return Round("end", None, [], best)
        least, tag = min(plan, default=best), suggestions.last_taught()
        if worths.get(tag or "", 0) < least:
            tag = max(worths, key=worths.__getitem__) if best in worths.values() else None
        chosen = self.teach(tag) if tag else _together(singles)
        return chosen._replace(least=least, left=len(plan) or 1)

    def _plan(self, worths: Collection[float], mixed: list[float], goes_on: bool) -> list[float]:
        """Return the worths of the best rounds that are left of this sitting."""
        done = len(self._suggestions.rounds)
        room = -done % SITTING or SITTING * (goes_on or not done)
        taught = [worth * DECAY**later for worth in worths for later in range(SITTING)]
        return sorted((w for w in (*taught, *mixed) if w >= LEAST_WORTH), reverse=True)[:room]

    def settles(self, tag: str, least: float) -> bool:
        """Return whether a check has passed, or no question on the tag would be in the plan."""
        state = self._suggestions.state(tag)
        if state.check or not self._suggestions.is_suggested(tag):
            return bool(state.check and state.check.settled)
        if not self._suggestions.learns:
            return False
        gains = self._ask(tag).gains
        return bool(max(gains.sum(), ROUND * gains.max(initial=0) / MIXED_COST) < least)

    def round_for(self, tag: str) -> Round:
        """Return the next round of an owner who stays with one tag. A settled one has none."""
        suggestions = self._suggestions
        if suggestions.is_settled(tag) and not suggestions.state(tag).check:
            return Round("teach", tag, [])
        if suggestions.state(tag).check and suggestions.is_checkable(tag):
            return self.check(tag)
        return Round("teach", tag, []) if suggestions.is_settled(tag) else self.teach(tag)

    def teach(self, tag: str) -> Round:
        """Return the round that would teach the tag most, with the likeliest picture first.

        Where the method learns only in a run, that is the least sure suggestions.
        """
        if self._suggestions.learns:
            questions, log_odds = self._ask(tag), self._log_odds(tag)
            pictures = sorted(questions.pictures.tolist(), key=lambda row: -log_odds[row])
            return Round("teach", tag, [(tag, row) for row in pictures], questions.worth)
        state = self._suggestions.state(tag)
        return Round("teach", tag, [(tag, row) for row in state.waiting(state.add)[-ROUND:]])

    def check(self, tag: str) -> Round:
        state = self._suggestions.state(tag)
        return Round("check", tag, [(tag, row) for row in state.waiting(state.check_order)[:ROUND]])

    def _doubts(self) -> _Doubts:
        if not self._last_doubts or self._last_doubts.repair is not self._suggestions.repair:
            self._last_doubts = _Doubts(self._suggestions)
        return self._last_doubts

    def _ask(self, tag: str, is_exact: bool = True) -> Questions:
        """Return the questions for a tag. Unless `is_exact`, they may be a little out of date."""
        suggestions = self._suggestions
        state, doubts = suggestions.state(tag), self._doubts()
        errors = 0 if state.column is None else doubts.by_tag[state.column]
        roughly = state.answers, round(math.log1p(errors) / DRIFT)
        exactly = suggestions.answers.progress
        known = self._questions.get(tag)
        if not known or known[0] != roughly or (is_exact and known[1] != exactly):
            known = self._questions[tag] = roughly, exactly, self._choose(tag)
        return known[2]

    def _choose(self, tag: str) -> Questions:
        suggestions = self._suggestions
        among, rows = np.flatnonzero(suggestions.askable(tag)), suggestions.rescorer.rows
        given = np.isin(among, list(suggestions.state(tag).owned))
        log_odds, cuts = self._log_odds(tag)[among], _cuts(suggestions.repair.confidence, given)
        return asking.choose(*suggestions.posterior(tag), rows, among, log_odds, cuts, ROUND)

    def _log_odds(self, tag: str) -> np.ndarray:
        suggestions = self._suggestions
        if (column := suggestions.state(tag).column) is not None:
            return log_odds_of(suggestions.repair.scores[:, column])
        posterior, untaught = suggestions.posterior(tag)
        return posterior.correction.apply(untaught, suggestions.rescorer.rows)


def _together(singles: list[tuple[str, int, float]]) -> Round:
    """Return a round of the first of these questions, by tag. No picture is in it twice."""
    first: dict[int, tuple[str, int, float]] = {}
    for question in singles:
        first.setdefault(question[1], question)
    chosen = sorted(islice(first.values(), ROUND))
    return Round("mixed", None, [(tag, row) for tag, row, _ in chosen], sum(q[2] for q in chosen))


def _cuts(confidence: float, given: np.ndarray) -> np.ndarray:
    """Return the log odds above which a tag is added, or stays where it is `given`."""
    return np.where(given, -1, 1) * logit(confidence)


def _cells(matrix: sparse.csr_array, rows: np.ndarray, tags: np.ndarray) -> np.ndarray:
    return matrix[rows, tags] != 0 if len(rows) else np.zeros(0, bool)
