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
from scipy.special import logit

from retag.keywords import fold
from retag.methods.learning.network import log_odds_of
from retag.methods.teaching import asking
from retag.methods.teaching.asking import Questions
from retag.methods.teaching.correction import Posterior, learn
from retag.review.state.rescoring import PLAUSIBLE
from retag.review.state.suggestions import Suggestions
from retag.review.state.tag_state import TagState

ROUND = 12
SITTING = 24
"""The most rounds that the guide asks for before it lets the owner choose whether to go on."""
LEAST_WORTH = 2.0
"""No round is worth the owner's time that removes fewer errors."""
MIXED_COST = 1.25
"""How much longer a round is taken to last if each question has a tag of its own."""
DECAY = 0.75
"""About the share of a round's worth that the next one on the same tag has."""
CANDIDATES = 32
"""So many tags, those with the most errors, are weighed for a round of their own."""
DRIFT = 0.25
"""A tag is weighed again when others' answers have changed its errors by about this share."""


class Round(NamedTuple):
    purpose: Literal["teach", "check", "mixed", "end"]
    tag: TagState | None
    questions: list[tuple[TagState, int]]
    """Each a tag and a picture."""
    worth: float | None = None
    """The errors that the answers should remove; at the end, those of the best round left."""
    least: float = LEAST_WORTH
    """The worth of the last round of the plan. A tag that has nothing as good left is settled."""
    left: int = 0
    """The rounds of the plan, with this one."""


class _Single(NamedTuple):
    """One question, and the errors that its answer should remove."""

    tag: TagState
    row: int
    gain: float


class _Doubts:
    """The decisions that may be wrong and have no answer."""

    def __init__(self, suggestions: Suggestions) -> None:
        self.repair = repair = suggestions.repair
        rows, tags, scores, is_given = repair.open_cells
        may_change = ~(is_given & suggestions.run.work.settings.keep_owner)
        keep = may_change & (scores > PLAUSIBLE) & (scores < 1 - PLAUSIBLE)
        rows, tags, cuts = rows[keep], tags[keep], _cuts(suggestions, is_given[keep])
        chances = asking.error_chances(logit(scores[keep]), cuts)
        self.by_tag = np.bincount(tags, chances, len(repair.vocabulary))
        self._rows, self._tags, self._chances = rows, tags, chances
        self._suggestions = suggestions

    def of(self, columns: Collection[int]) -> Iterator[_Single]:
        """Yield those in some columns, with their chances of error, the likeliest first."""
        names = self.repair.vocabulary.names
        among = np.flatnonzero(np.isin(self._tags, list(columns)))
        for at in among[np.argsort(-self._chances[among], kind="stable")]:
            tag, row = self._suggestions.state(names[self._tags[at]]), int(self._rows[at])
            if row not in tag.fixed and row not in tag.answers.passed:
                yield _Single(tag, row, float(self._chances[at]))


class Guide:
    def __init__(self, suggestions: Suggestions) -> None:
        self._suggestions = suggestions
        self._last_doubts: _Doubts | None = None
        self._questions: dict[str, tuple[object, object, Questions]] = {}

    def next_round(self, tags: list[TagState], goes_on: bool = False) -> Round:
        """Return the next round among these tags, or the end.

        With `goes_on`, the owner has seen the end and wants the best round all the same.
        """
        suggestions = self._suggestions
        tags = [tag for tag in tags if not suggestions.is_settled(tag)]
        if not suggestions.learns:
            ready = filter(suggestions.is_checkable, tags)
            largest = max(ready, key=lambda tag: tag.additions, default=None)
            return self.check(largest) if largest else Round("end", None, [])
        columns = {tag.column: tag for tag in tags if tag.column is not None and tag.is_suggested}
        errors = self._doubts().by_tag
        weighed = sorted(columns, key=lambda column: (-errors[column], column))[:CANDIDATES]
        lessons = {columns[c]: self._ask(columns[c], is_exact=False) for c in weighed if errors[c]}
        worths = {tag: lesson.worth for tag, lesson in lessons.items()}
        singles = [*islice(self._doubts().of(columns.keys() - weighed), SITTING * ROUND)]
        for taught, (pictures, gains) in lessons.items():
            singles += map(_Single, repeat(taught), pictures.tolist(), gains.tolist())
        singles.sort(key=lambda single: -single.gain)
        mixed = [
            sum(single.gain for single in singles[start : start + ROUND]) / MIXED_COST
            for start in range(0, len(singles), ROUND)
        ]
        plan = self._plan(worths.values(), mixed, goes_on)
        best = max([*worths.values(), *mixed], default=0)
        if not plan and not (goes_on and best):
            return Round("end", None, [], best)
        least, tag = min(plan, default=best), self._last_taught()
        if not tag or worths.get(tag, 0) < least:
            tag = max(worths, key=worths.__getitem__) if best in worths.values() else None
        chosen = self.teach(tag) if tag else _together(singles)
        return chosen._replace(least=least, left=len(plan) or 1)

    def _last_taught(self) -> TagState | None:
        """Return the tag of the last round, if that had only one."""
        suggestions = self._suggestions
        entries = suggestions.answers.steps.get(max(suggestions.rounds, default=0), ())
        tags = {suggestions.state(entry.verdict.tag) for entry in entries}
        return tags.pop() if len(tags) == 1 else None

    def _plan(self, worths: Collection[float], mixed: list[float], goes_on: bool) -> list[float]:
        """Return the worths of the best rounds that are left of this sitting."""
        done = len(self._suggestions.rounds)
        room = -done % SITTING or SITTING * (goes_on or not done)
        taught = [worth * DECAY**later for worth in worths for later in range(SITTING)]
        return sorted((w for w in (*taught, *mixed) if w >= LEAST_WORTH), reverse=True)[:room]

    def settles(self, tag: TagState, least: float) -> bool:
        """Return whether a check has passed, or no question on the tag would be in the plan."""
        if tag.check or not (tag.is_suggested and self._suggestions.learns):
            return tag.has_passed_check
        gains = self._ask(tag).gains
        return bool(max(gains.sum(), ROUND * gains.max(initial=0) / MIXED_COST) < least)

    def round_for(self, tag: TagState) -> Round:
        """Return the next round of an owner who stays with one tag. A settled one has none."""
        if tag.check and self._suggestions.is_checkable(tag):
            return self.check(tag)
        return Round("teach", tag, []) if self._suggestions.is_settled(tag) else self.teach(tag)

    def teach(self, tag: TagState) -> Round:
        """Return the round that would teach the tag most, with the likeliest picture first.

        Where the method learns only in a run, that is the least sure suggestions.
        """
        if not self._suggestions.learns:
            return Round("teach", tag, [(tag, row) for row in tag.waiting(tag.add)[-ROUND:]])
        questions, log_odds = self._ask(tag), self._log_odds(tag)
        pictures = sorted(questions.pictures.tolist(), key=lambda row: -log_odds[row])
        return Round("teach", tag, [(tag, row) for row in pictures], questions.worth)

    def check(self, tag: TagState) -> Round:
        return Round("check", tag, [(tag, row) for row in tag.waiting(tag.check_order)[:ROUND]])

    def _doubts(self) -> _Doubts:
        if not self._last_doubts or self._last_doubts.repair is not self._suggestions.repair:
            self._last_doubts = _Doubts(self._suggestions)
        return self._last_doubts

    def _ask(self, tag: TagState, is_exact: bool = True) -> Questions:
        """Return the questions for a tag. Unless `is_exact`, they may be a little out of date."""
        errors = 0 if tag.column is None else self._doubts().by_tag[tag.column]
        roughly = tag.answers, round(math.log1p(errors) / DRIFT)
        exactly = self._suggestions.answers.progress
        known = self._questions.get(tag.name)
        if not known or known[0] != roughly or (is_exact and known[1] != exactly):
            known = self._questions[tag.name] = roughly, exactly, self._choose(tag)
        return known[2]

    def _choose(self, tag: TagState) -> Questions:
        among, rows = np.flatnonzero(self._askable(tag)), self._suggestions.rescorer.rows
        cuts = _cuts(self._suggestions, np.isin(among, list(tag.owned)))
        log_odds = self._log_odds(tag)[among]
        return asking.choose(*self._posterior(tag), rows, among, log_odds, cuts, ROUND)

    def _askable(self, tag: TagState) -> np.ndarray:
        """Return the pictures with no answer on which answers can make the tag come or go."""
        suggestions, repair = self._suggestions, tag.repair
        mask = suggestions.run.readable & (fold(tag.name) not in suggestions.rulings.never)
        if (column := tag.column) is None:
            mask &= suggestions.rescorer.would_join(tag.name)
        else:
            mask &= repair.status.teachable[column] & repair.leads[column]
            mask[repair.covered[:, [column]].nonzero()[0]] = False
        mask[list(tag.owned)] = tag.is_suggested and not suggestions.run.work.settings.keep_owner
        mask[[*tag.fixed, *tag.answers.entries, *tag.answers.passed]] = False
        return mask

    def _posterior(self, tag: TagState) -> tuple[Posterior, np.ndarray]:
        """Return what the tag's answers have taught, and the log odds that this corrects."""
        rescorer, teaching = self._suggestions.rescorer, tag.answers.teaching
        untaught = rescorer.untaught(tag.repair, tag.name)
        asked, present = np.fromiter(teaching, int), np.fromiter(teaching.values(), bool)
        return learn(untaught, rescorer.rows, asked, present), untaught

    def _log_odds(self, tag: TagState) -> np.ndarray:
        if tag.column is not None:
            return log_odds_of(tag.repair.scores[:, tag.column])
        posterior, untaught = self._posterior(tag)
        return posterior.correction.apply(untaught, self._suggestions.rescorer.rows)


def _together(singles: list[_Single]) -> Round:
    """Return a round of the first of these questions, by tag. No picture is in it twice."""
    first: dict[int, _Single] = {}
    for single in singles:
        first.setdefault(single.row, single)
    chosen = sorted(islice(first.values(), ROUND), key=lambda single: (single.tag.name, single.row))
    return Round("mixed", None, [(tag, row) for tag, row, _ in chosen], sum(s.gain for s in chosen))


def _cuts(suggestions: Suggestions, given: np.ndarray) -> np.ndarray:
    """Return the log odds above which a tag is added, or stays where it is `given`."""
    return np.where(given, -1, 1) * logit(suggestions.run.work.settings.confidence)
