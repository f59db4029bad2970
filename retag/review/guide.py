"""The guided round: which tag to ask about next, and on which pictures."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import logit

from retag.methods.teaching import asking
from retag.methods.teaching.asking import Questions
from retag.review.suggestions import Suggestions
from retag.review.tag_state import SETTLED_SAMPLE, TagState

ROUND = 12
CANDIDATES, WEIGHED = 200, 6
"""Of the tags, so many with the most suggestions get a rough worth, and for each round so many
more, the most promising, get an exact one."""
RIPE = 0.03
"""A tag is worth checking once another round would correct under this share of its suggestions."""
LEAST_WORTH = 0.25
SMALL_TAG = 20
"""Tags with far fewer photos than this all count as equally small."""
SHIFTED = 0.5
"""A round is chosen anew when other tags' answers have moved its log odds by about this much."""
LONGEST_CHECK, HOPELESS = 48, 0.75
"""A check that has not settled its tag ends at this length, or when under this share is right."""


class Round(NamedTuple):
    tag: str
    purpose: Literal["teach", "check"]
    pictures: list[int]
    worth: float | None = None
    """The expected number of decisions that the answers correct."""


class Guide:
    def __init__(self, suggestions: Suggestions) -> None:
        self._suggestions = suggestions
        self._cut = float(logit(suggestions.run.work.settings.confidence))
        self._questions: dict[str, tuple[object, Questions]] = {}
        self._rough: dict[str, float] = {}

    def next_round(self, tags: Sequence[str]) -> Round | None:
        """Return the best round among these tags: teaching while that pays, and then checks."""
        states = [self._suggestions.state(tag) for tag in tags]
        states = [state for state in states if not (state.check and state.check.settled)]
        states.sort(key=lambda state: (not state.answers.teaching, -state.additions))
        subjects = [state for state in states if self._suggestions.is_suggested(state.name)]
        if self._suggestions.learns and (tag := self._best_to_teach(subjects[:CANDIDATES])):
            return self.teach(tag)
        states.sort(key=lambda state: -state.additions)
        ready = (state.name for state in states if _checkable(state))
        return self.check(tag) if (tag := next(ready, None)) else None

    def round_for(self, tag: str) -> Round:
        """Return the next round of an owner who stays with one tag.

        A lesson would unsettle a check.
        """
        if (state := self._suggestions.state(tag)).check and state.check.settled:
            return Round(tag, "check", [])
        lesson = self.teach(tag)
        ripe = (lesson.worth or 0) < max(RIPE * len(state.add), LEAST_WORTH)
        return self.check(tag) if (ripe or state.check) and _checkable(state) else lesson

    def teach(self, tag: str) -> Round:
        """Return the round that would teach the tag most.

        Where the method learns only in a run, that is the least sure suggestions.
        """
        if self._suggestions.learns:
            pictures, worth = self._ask(tag)
            return Round(tag, "teach", pictures.tolist(), worth)
        state = self._suggestions.state(tag)
        return Round(tag, "teach", state.waiting(state.add)[-ROUND:])

    def check(self, tag: str) -> Round:
        state = self._suggestions.state(tag)
        waiting = [row for row in state.check_order if row not in state.answers.entries]
        return Round(tag, "check", waiting[:ROUND])

    def _best_to_teach(self, states: Sequence[TagState]) -> str | None:
        weighed = [state for state in states if state.name in self._questions]
        others = [state for state in states if state.name not in self._questions]
        others.sort(key=lambda state: -self._rough_worth(state.name) * _weight(state))
        merits = {
            state.name: worth * _weight(state)
            for state in weighed + others[:WEIGHED]
            if (worth := self._ask(state.name).worth) >= LEAST_WORTH
        }
        return max(merits, key=merits.__getitem__, default=None)

    def _rough_worth(self, tag: str) -> float:
        if tag not in self._rough:
            suggestions = self._suggestions
            log_odds = suggestions.rescorer.untaught(suggestions.repair, tag)[
                suggestions.addable(tag)
            ]
            self._rough[tag] = asking.corrections(log_odds - self._cut, asking.FIRST_MOVE).sum()
        return self._rough[tag]

    def _ask(self, tag: str) -> Questions:
        """Return the questions for a tag, with the likeliest picture first."""
        suggestions = self._suggestions
        state, rows = suggestions.state(tag), suggestions.rescorer.rows
        undecided = suggestions.addable(tag)
        undecided[[*state.answers.entries, *state.answers.passed]] = False
        shift = 0 if state.column is None else float(suggestions.repair.shifts[state.column])
        asked_for = state.answers.teaching, undecided.tobytes(), round(shift / SHIFTED)
        if tag not in self._questions or self._questions[tag][0] != asked_for:
            posterior, untaught = suggestions.posterior(tag)
            among = np.flatnonzero(undecided)
            chosen, worth = asking.choose(posterior, untaught, rows, among, self._cut, ROUND)
            log_odds = posterior.correction.apply(untaught[chosen], rows[chosen])
            order = np.argsort(-log_odds, kind="stable")
            self._questions[tag] = asked_for, Questions(chosen[order], worth)
        return self._questions[tag][1]


def _weight(state: TagState) -> float:
    """Return what one corrected decision counts: halfway between all photos and all tags being
    equal.
    """
    return (len(state.owned) + state.additions + SMALL_TAG) ** -0.5


def _checkable(state: TagState) -> bool:
    if not (check := state.check):
        return bool(state.waiting(state.check_order))
    hopeful = check.asked < SETTLED_SAMPLE / 2 or check.right >= HOPELESS * check.asked
    return hopeful and not check.settled and check.asked < LONGEST_CHECK
