"""What is suggested now: the run's changes, learned again for each tag that has answers."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from retag.keywords.keyword import Role, fold
from retag.methods.teaching.checking import precision_range, sample_size
from retag.methods.teaching.correction import Posterior, learn
from retag.pipeline.answers import learns_at_once
from retag.pipeline.work import Work
from retag.results.beliefs import Beliefs
from retag.results.standings import REASONS
from retag.review.answers import Answers, TagAnswers
from retag.review.run import Confidences, NotFound, Run
from retag.store.rulings import read_rulings

SETTLED_SAMPLE, SETTLED_LOW = 24, 0.7
"""A tag is settled by so many checked suggestions, if their range begins at this share."""


class Check(NamedTuple):
    """A random sample of a tag's additions, and what it says of the rest."""

    asked: int
    right: int
    low: float
    high: float
    settled: bool


@dataclass
class TagState:
    name: str
    answers: TagAnswers
    add: Confidences
    """Answered pictures are among these and the removals, as long as they are suggested."""
    remove: Confidences
    posterior: Posterior | None = field(repr=False)
    """None unless the tag was learned again."""

    def waiting(self, rows: Iterable[int]) -> list[int]:
        return [row for row in rows if row not in self.answers.entries]

    @cached_property
    def check_order(self) -> list[int]:
        """The additions in a random order, which is drawn anew by any answer but a check."""
        entries = self.answers.entries
        since = max(
            (entry.step for entry in entries.values() if entry.manner != "check"), default=0
        )
        pool = [r for r in self.add if r not in entries or entries[r].step > since]
        draws = np.random.default_rng([zlib.crc32(fold(self.name).encode()), since])
        return sorted(pool, key=draws.random(max(pool, default=0) + 1).__getitem__)

    @cached_property
    def check(self) -> Check | None:
        if not self.answers.entries:
            return None
        said = [self.answers.present(row) for row in self.check_order]
        sample = said[: sample_size(np.array([answer is not None for answer in said], bool))]
        right, asked = sample.count(True), len(sample) - sample.count(None)
        if not asked or not (rest := said.count(None)):
            return None
        low, high = precision_range(right, asked, rest)
        return Check(asked, right, low, high, asked >= SETTLED_SAMPLE and low >= SETTLED_LOW)


class Suggestions:
    def __init__(self, work: Work) -> None:
        self.run = Run(work)
        self.learns = learns_at_once(work)
        self.beliefs = Beliefs(work)
        self.answers = Answers(work.root, self.run.rows)
        self.rulings = read_rulings(work.root)
        self._states: dict[str, TagState] = {}

    def sync(self) -> None:
        """Take in what was said since, here or in another program."""
        self.answers.sync()
        if (rulings := read_rulings(self.run.work.root)) != self.rulings:
            self.rulings, self._states = rulings, {}

    def tags(self) -> list[str]:
        """The vocabulary, then the other tags that have answers."""
        vocabulary = self.run.vocabulary
        return vocabulary.names + [t for t in self.answers.tags() if vocabulary.find(t) is None]

    def spelling(self, tag: str) -> str | None:
        """How the owner writes the tag, if there is such a tag."""
        return self.run.spellings.get(fold(tag)) or self.answers.spellings.get(fold(tag))

    def known(self, tag: str) -> str:
        if (name := self.spelling(tag)) is None:
            raise NotFound(f"there is no tag {tag}")
        return name

    def state(self, tag: str) -> TagState:
        if (name := self.spelling(tag)) is None:
            return self._make(tag, None)
        state = self._states.get(name)
        if state is None or state.answers is not self.answers.of(name):
            state = self._states[name] = self._make(name, state)
        return state

    def addable(self, tag: str) -> np.ndarray:
        """Which pictures lack the tag, and may be given it by their looks."""
        mask = self.beliefs.may_add(tag) & (not self._silenced(tag))
        mask[list(self.run.carriers(tag, Role.OWN, Role.ANCESTOR, Role.PROTECTED))] = False
        return mask

    def posterior(self, tag: str) -> Posterior:
        return self.state(tag).posterior or self._learn(tag)

    def likeliest_first(self, tag: str, rows: list[int]) -> list[int]:
        untaught, features = self.beliefs.untaught(tag)[rows], self.beliefs.rows[rows]
        log_odds = self.posterior(tag).correction.apply(untaught, features)
        return [rows[index] for index in np.argsort(-log_odds, kind="stable")]

    def items(self, tag: str) -> list[dict[str, Any]]:
        """The tag's suggestions, surest first, then the answers that no suggestion goes with."""
        state = self.state(tag)
        rows = dict.fromkeys([*state.add, *state.remove, *state.answers.entries])
        return self.cards(tag, rows)

    def cards(self, tag: str, rows: Iterable[int]) -> list[dict[str, Any]]:
        state, owned = self.state(tag), self.run.carriers(tag, Role.OWN)
        return [
            {
                "photo": self.run.photos[row],
                "action": "remove" if row in owned else "add",
                "confidence": (state.remove if row in owned else state.add).get(row),
                "present": state.answers.present(row),
            }
            for row in rows
        ]

    def summary(self, tag: str) -> dict[str, Any]:
        """`add` and `remove` count the suggestions that have no answer yet."""
        state, key = self.state(tag), fold(tag)
        additions = state.waiting(state.add)
        sure = [state.add[row] for row in additions if state.add[row] is not None]
        return {
            "name": state.name,
            "uses": len(self.run.carriers(tag, Role.OWN)),
            "skill": self.run.skill(tag),
            "visible": self.run.visible(tag),
            "reviewed": len(state.answers.entries),
            "add": len(additions),
            "remove": len(state.waiting(state.remove)),
            "sure": float(np.mean(np.array(sure))) if sure and self.learns else None,
            "check": state.check and state.check._asdict(),
            "kind": self.rulings.kinds.get(key, self.beliefs.kind(tag)),
            "reason": self.beliefs.reason(tag),
            "same": [other for other in self.beliefs.group(tag) if fold(other) != key],
            "leads": fold(next(iter(self.beliefs.group(tag)), tag)) == key,
            "barred": not self.run.may_learn(tag),
            "never": key in self.rulings.never,
        }

    def summaries(self) -> list[dict[str, Any]]:
        return [self.summary(tag) for tag in self.tags()]

    def _make(self, tag: str, before: TagState | None) -> TagState:
        run, answers, posterior = self.run, self.answers.of(tag), None
        add, remove = run.suggested("add", tag), run.suggested("remove", tag)
        if self._silenced(tag):
            add, remove = {}, {}
        elif self.learns and fold(tag) in self.answers.spellings:
            same = before and before.answers.teaching == answers.teaching
            posterior = (before.posterior if before and same else None) or self._learn(tag)
            add, remove = self._changes(tag, posterior)
        for row in run.carriers(tag, Role.ANCESTOR):
            add.pop(row, None)
        return TagState(tag, answers, add, remove, posterior)

    def _learn(self, tag: str) -> Posterior:
        teaching = self.answers.of(tag).teaching
        asked, present = np.fromiter(teaching, int), np.fromiter(teaching.values(), bool)
        return learn(self.beliefs.untaught(tag), self.beliefs.rows, asked, present)

    def _changes(self, tag: str, posterior: Posterior) -> tuple[Confidences, Confidences]:
        """The additions and removals, by the rule of `decide_likely`."""
        run, answers, settings = self.run, self.answers.of(tag), self.run.work.settings
        log_odds = posterior.correction.apply(self.beliefs.untaught(tag), self.beliefs.rows)
        chances = expit(log_odds.astype(float))
        add, owned = self.addable(tag), np.zeros(len(chances), bool)
        add[list(answers.entries)] = True  # a run takes an accepted picture to have the tag
        owned[list(run.carriers(tag, Role.OWN))] = True
        known = run.visible(tag) and self.beliefs.reason(tag) != REASONS["answers"]
        learned = known or (any(answers.teaching.values()) and self.beliefs.may_add(tag).any())
        if not learned:
            add &= np.isin(np.arange(len(add)), list(run.suggested("add", tag)))
        removable = owned & (learned and not settings.keep_owner)
        return (
            _surest_first(chances, add & ~owned & (chances > settings.confidence)),
            _surest_first(1 - chances, removable & (1 - chances > settings.confidence)),
        )

    def _silenced(self, tag: str) -> bool:
        """By a ruling that the run may not know yet, or since no run would learn the tag."""
        kind = self.rulings.kinds.get(fold(tag), "subject")
        ruled = fold(tag) in self.rulings.never or kind not in ("subject", self.beliefs.kind(tag))
        return ruled or not self.run.may_learn(tag)


def _surest_first(confidences: np.ndarray, chosen: np.ndarray) -> Confidences:
    rows = np.flatnonzero(chosen)
    rows = rows[np.argsort(-confidences[rows], kind="stable")]
    return dict(zip(rows.tolist(), confidences[rows].round(4).tolist(), strict=True))
