"""What is suggested now: what a run would decide, given all answers and rulings so far."""

from typing import Any

import numpy as np

from retag.keywords import Role, fold
from retag.pipeline.queries.descriptions import REASONS
from retag.review.state.answers import Answers, TagAnswers, checked_tag
from retag.review.state.rescoring import Rescorer
from retag.review.state.run import NotFound, OutOfDate, Run, TagIndex, TagKey, leaf_of
from retag.review.state.tag_state import SETTLED_LOW, TagState
from retag.workdir.history.rounds import read_rounds
from retag.workdir.history.rulings import grouped, list_rulings
from retag.workdir.history.steps import Naming
from retag.workdir.work import Work

Reply = dict[str, Any]
"""An object of JSON, for the page."""
_NO_ANSWERS = TagAnswers()


class Suggestions:
    """One finished run with all answers and rulings, tag by tag as the page shows it."""

    def __init__(self, work: Work) -> None:
        self.run = Run(work)
        self.rescorer, self.answers = Rescorer(self.run), Answers(self.run)
        self.learns = self.rescorer.learns
        self.answers.sync()
        self._rescore(None)

    def sync(self) -> None:
        """Take in what was said since, here or in another program."""
        if self.answers.sync():
            self._rescore(self.index)

    def _rescore(self, index: TagIndex | None) -> None:
        self.listed_rulings = list_rulings(self.run.work.root, self.run.basis)
        self.rulings = grouped(self.listed_rulings)
        self.repair = self.rescorer.rescore(self.answers, self.rulings)
        if index is None or index.vocabulary is not self.repair.vocabulary:
            index = TagIndex(self.run, self.repair.vocabulary)
        self.index: TagIndex = index
        self._answers = self.answers.by_tag(index.key)
        self._states: dict[TagKey, TagState] = {}
        self.read_rounds()

    def read_rounds(self) -> None:
        self.rounds = read_rounds(self.run.work.root, self.run.features, self.run.basis)
        """The guide's rounds, by step."""
        self._settled = {self.index.key(tag) for tags in self.rounds.values() for tag in tags}

    def tags(self) -> list[TagState]:
        """Return the vocabulary, then the other tags that have answers."""
        others = [k for k, said in self._answers.items() if isinstance(k, str) and said.entries]
        return [self.state(tag) for tag in self.repair.vocabulary.names + others]

    def spelling(self, tag: str) -> str | None:
        """Return how the owner writes the tag, if there is such a tag."""
        key = self.index.key(tag)
        answered = self._answers.get(key, _NO_ANSWERS).spelling
        return self.index.names.get(key) or (answered and leaf_of(answered))

    def state(self, tag: str) -> TagState:
        """Return the state of any tag, even of one that nothing has named yet."""
        if (key := self.index.key(tag)) in self._states:
            return self._states[key]
        name, column = self.spelling(tag), key if isinstance(key, int) else None
        answers = self._answers.get(key, _NO_ANSWERS)
        state = TagState(name or tag, column, answers, *self.index.holders(key), self.repair)
        return self._states.setdefault(key, state) if name else state

    def known(self, tag: str) -> TagState:
        if self.spelling(tag) is None:
            raise NotFound(f"there is no tag {tag}")
        return self.state(tag)

    def typed(self, tag: str, basis: int | None = None) -> TagState:
        """Return the state of a tag that may be new, named as it was at `basis`."""
        name = checked_tag(tag)
        if basis is None or basis == self.run.basis:
            return self.state(name)
        if (renamed := Naming(self.run.work.root, self.run.basis).name(name, basis)) is None:
            raise OutOfDate(f"“{name}” has been deleted in the meantime")
        return self.state(renamed)

    def is_rare(self, tag: TagState) -> bool:
        return tag.column is None or tag.column >= self.rescorer.scored

    def is_settled(self, tag: TagState) -> bool:
        return self.index.key(tag.name) in self._settled or tag.has_passed_check

    def is_checkable(self, tag: TagState) -> bool:
        """Return whether a check is worth offering: it can settle the tag, and is likely to."""
        sure = tag.open_changes(self.repair.add)[1]
        return tag.can_settle and bool(tag.check or not self.learns or sure.mean() >= SETTLED_LOW)

    def card(self, tag: TagState, row: int) -> Reply:
        """Return how a picture stands to the tag: the change, its confidence, the answer."""
        return {
            "photo": self.run.photos[row],
            "tag": tag.name,
            "action": "remove" if row in tag.owned else "add",
            "confidence": (tag.remove if row in tag.owned else tag.add).get(row),
            "present": tag.answers.present(row),
            "fixed": row in tag.fixed,
        }

    def question(self, tag: TagState, row: int) -> Reply:
        """Return a card with a `guess`: the likelier answer, even if too unsure to suggest."""
        is_scored = self.learns and tag.column is not None
        guess = self.repair.scores[row, tag.column] > 0.5 if is_scored else row in tag.add
        return self.card(tag, row) | {"guess": bool(guess)}

    def summary(self, tag: TagState) -> Reply:
        """Return what the page shows of a tag.

        `add` and `remove` count the suggestions that have no answer yet. `exported` are those
        of `add` that are in the files already, which no total counts as still to add.
        """
        key, status, group = fold(tag.name), self.repair.status, tag.synonyms()
        kind, reason, auc = "subject", tag.reason, np.nan
        if tag.column is not None:
            kind, auc = status.kinds[tag.column], status.aucs[tag.column]
        if self.rulings.kinds.get(key, kind) != kind:
            kind, reason = self.rulings.kinds[key], "owner"
        additions, sure = tag.open_changes(self.repair.add)
        guessed = self.index.carriers(self.index.key(tag.name), [Role.MACHINE])
        return {
            "name": tag.name,
            "add": len(sure),
            "exported": len(guessed.intersection(additions.tolist())) if guessed else 0,
            "remove": len(tag.open_changes(self.repair.remove)[1]),
            "sure": round(float(sure.mean()), 4) if len(sure) and self.learns else None,
            "check": tag.check and tag.check._asdict(),
            "checkable": self.is_checkable(tag),
            "settled": self.is_settled(tag),
            "uses": len(tag.owned),
            "auc": None if np.isnan(auc) else float(auc),
            "visible": tag.is_suggested,
            "reviewed": len(tag.answers.entries),
            "kind": str(kind),
            "reason": REASONS["barred" if key in self.rulings.never else reason],
            "same": [other for other in group if other != tag.name],
            "leads": not group or group[0] == tag.name,
            "rare": self.is_rare(tag),
            "judges": reason == "judgement",
            "barred": tag.column is None and not self.rescorer.would_join(tag.name),
            "never": key in self.rulings.never,
        }
