"""What is suggested now: what a run would decide, given all answers and rulings so far."""

from typing import Any

import numpy as np

from retag.keywords import Role, fold
from retag.methods.teaching.correction import Posterior, learn
from retag.pipeline.queries.descriptions import REASONS
from retag.pipeline.queries.rescoring import Rescorer
from retag.review.state.answers import Answers, TagAnswers
from retag.review.state.run import NotFound, Run, TagIndex, TagKey, leaf_of
from retag.review.state.tag_state import SETTLED_LOW, TagState
from retag.workdir.history.rounds import read_rounds
from retag.workdir.history.rulings import grouped, list_rulings
from retag.workdir.work import Work

_NO_ANSWERS = TagAnswers()


class Suggestions:
    """One finished run with all answers and rulings, tag by tag as the page shows it."""

    def __init__(self, work: Work) -> None:
        self.run = Run(work)
        self.rescorer = Rescorer(work, self.run.keywords, self.run.rows)
        self.learns = self.rescorer.learns
        self.answers = Answers(self.run)
        self.answers.sync()
        self._rescore(None)

    def sync(self) -> None:
        """Take in what was said since, here or in another program."""
        if self.answers.sync():
            self._rescore(self.index)

    def _rescore(self, index: TagIndex | None) -> None:
        self.listed_rulings = list_rulings(self.run.work.root, self.run.basis)
        self.rulings = grouped(self.listed_rulings)
        answers = self.answers
        self.repair = self.rescorer.rescore(
            answers.verdicts, answers.teaching_verdicts, self.rulings
        )
        if index is None or index.vocabulary is not self.repair.vocabulary:
            index = TagIndex(self.run, self.repair.vocabulary)
        self.index: TagIndex = index
        self._answers = answers.by_tag(index.key)
        self._states: dict[TagKey, TagState] = {}
        self.read_rounds()

    def read_rounds(self) -> None:
        self.rounds = read_rounds(self.run.work.root, self.run.features, self.run.basis)
        """The guide's rounds, by step."""
        self._settled = {self.index.key(tag) for tags in self.rounds.values() for tag in tags}

    def last_taught(self) -> str | None:
        """Return the tag of the last round, if that had only one."""
        entries = self.answers.steps.get(max(self.rounds, default=0), ())
        tags = {self.spelling(entry.verdict.tag) for entry in entries}
        return tags.pop() if len(tags) == 1 else None

    def is_settled(self, tag: str) -> bool:
        check = self.state(tag).check
        return self.index.key(tag) in self._settled or bool(check and check.settled)

    def is_checkable(self, tag: str) -> bool:
        """Return whether a check is worth offering: it can settle the tag, and is likely to."""
        state = self.state(tag)
        if not state.can_settle:
            return False
        sure = state.open_changes(self.repair.add)[1]
        return bool(state.check or not self.learns or sure.mean() >= SETTLED_LOW)

    def tags(self) -> list[str]:
        """Returns the vocabulary, then the other tags that have answers."""
        others = (
            k for k, answers in self._answers.items() if isinstance(k, str) and answers.entries
        )
        return self.repair.vocabulary.names + [self.known(key) for key in others]

    def spelling(self, tag: str) -> str | None:
        """Returns how the owner writes the tag, if there is such a tag."""
        key = self.index.key(tag)
        answered = self._answers.get(key, _NO_ANSWERS).spelling
        return self.index.names.get(key) or (answered and leaf_of(answered))

    def known(self, tag: str) -> str:
        if (name := self.spelling(tag)) is None:
            raise NotFound(f"there is no tag {tag}")
        return name

    def state(self, tag: str) -> TagState:
        """Returns the state of any tag, even of one that nothing has named yet."""
        if (key := self.index.key(tag)) in self._states:
            return self._states[key]
        name, column = self.spelling(tag), key if isinstance(key, int) else None
        answers = self._answers.get(key, _NO_ANSWERS)
        state = TagState(name or tag, column, answers, *self.index.holders(key), self.repair)
        return self._states.setdefault(key, state) if name else state

    def is_suggested(self, tag: str) -> bool:
        """Return whether the tag is added and removed by what the pictures show."""
        column = self.state(tag).column
        return column is not None and bool(self.repair.suggested[column])

    def is_known_by_name(self, tag: str) -> bool:
        """Return whether the tag is suggested where the pictures show what its name says."""
        column = self.state(tag).column
        reason = None if column is None else self.repair.status.reasons[column]
        return reason in ("name", "name and examples")

    def askable(self, tag: str) -> np.ndarray:
        """Return the pictures with no answer on which answers can make the tag come or go."""
        state, teachable = self.state(tag), self.repair.status.teachable
        mask = self.rescorer.readable & (fold(tag) not in self.rulings.never)
        if (column := state.column) is None:
            mask &= self.rescorer.would_join(tag)
        else:
            by_rule = self.repair.rule.may_add(slice(None), slice(column, column + 1), teachable)
            mask &= by_rule[:, 0] & teachable[column]
        mask[list(state.owned)] = self.is_suggested(tag) and not self.run.work.settings.keep_owner
        mask[[*state.fixed, *state.answers.entries, *state.answers.passed]] = False
        return mask

    def posterior(self, tag: str) -> tuple[Posterior, np.ndarray]:
        """Returns what the tag's answers have taught, and the log odds that this corrects."""
        teaching = self.state(tag).answers.teaching
        untaught = self.rescorer.untaught(self.repair, tag)
        asked, present = np.fromiter(teaching, int), np.fromiter(teaching.values(), bool)
        return learn(untaught, self.rescorer.rows, asked, present), untaught

    def group(self, tag: str) -> list[str]:
        """Returns the tags that mean the same, itself among them and the leader first; or none."""
        if (column := self.state(tag).column) is None:
            return []
        leaders, names = self.repair.status.leaders, self.repair.vocabulary.names
        members = np.flatnonzero(leaders == leaders[column]).tolist()
        members.sort(key=lambda member: member != leaders[column])
        return [names[member] for member in members] if len(members) > 1 else []

    def items(self, tag: str) -> list[dict[str, Any]]:
        """Returns the tag's suggestions, surest first, then the answers that go with none."""
        state = self.state(tag)
        rows = dict.fromkeys([*state.add, *state.remove, *state.answers.entries])
        return [self.card(tag, row, state) for row in rows]

    def card(self, tag: str, row: int, state: TagState | None = None) -> dict[str, Any]:
        """Return how a picture stands to the tag: the change, its confidence, the answer."""
        state = state or self.state(tag)
        return {
            "photo": self.run.photos[row],
            "tag": state.name,
            "action": "remove" if row in state.owned else "add",
            "confidence": (state.remove if row in state.owned else state.add).get(row),
            "present": state.answers.present(row),
            "fixed": row in state.fixed,
        }

    def question(self, tag: str, row: int) -> dict[str, Any]:
        """Return a card with a `guess`: the likelier answer, even if too unsure to suggest."""
        state = self.state(tag)
        is_scored = self.learns and state.column is not None
        guess = self.repair.scores[row, state.column] > 0.5 if is_scored else row in state.add
        return self.card(tag, row) | {"guess": bool(guess)}

    def summary(self, tag: str) -> dict[str, Any]:
        """Return what the page shows of a tag.

        `add` and `remove` count the suggestions that have no answer yet. `exported` are those
        of `add` that are in the files already, which no total counts as still to add.
        """
        state, status = self.state(tag), self.repair.status
        key, column, group = fold(state.name), state.column, self.group(tag)
        kind, reason, auc = "subject", "", np.nan
        if column is not None:
            kind, reason, auc = status.kinds[column], status.reasons[column], status.aucs[column]
        if self.rulings.kinds.get(key, kind) != kind:
            kind, reason = self.rulings.kinds[key], "owner"
        additions, sure = state.open_changes(self.repair.add)
        guessed = self.index.carriers(self.index.key(tag), [Role.MACHINE])
        return {
            "name": state.name,
            "add": len(sure),
            "exported": len(guessed.intersection(additions.tolist())) if guessed else 0,
            "remove": len(state.open_changes(self.repair.remove)[1]),
            "sure": round(float(sure.mean()), 4) if len(sure) and self.learns else None,
            "check": state.check and state.check._asdict(),
            "checkable": self.is_checkable(tag),
            "settled": self.is_settled(tag),
            "uses": len(state.owned),
            "auc": None if np.isnan(auc) else float(auc),
            "visible": self.is_suggested(tag),
            "reviewed": len(state.answers.entries),
            "kind": str(kind),
            "reason": REASONS["barred" if key in self.rulings.never else reason],
            "same": [other for other in group if other != state.name],
            "leads": not group or group[0] == state.name,
            "rare": column is None or column >= self.rescorer.scored,
            "judges": reason == "judgement",
            "barred": column is None and not self.rescorer.would_join(state.name),
            "never": key in self.rulings.never,
        }

    def summaries(self) -> list[dict[str, Any]]:
        return [self.summary(tag) for tag in self.tags()]
