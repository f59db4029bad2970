"""The plan of `retag tidy` in the page, and the owner's changes to the keyword list."""

import threading
from collections.abc import Callable, Sequence

from retag.pipeline.relearning import catch_up
from retag.pipeline.table import write_table
from retag.review.reviewer import Reply, Reviewer
from retag.review.run import OutOfDate
from retag.tidy.applying import Applied, apply_changes, undo_changes
from retag.tidy.changes import Change
from retag.tidy.proposals import Proposal, propose
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.tidy_steps import read_declined, read_steps
from retag.workdir.work import Work


class Tidying:
    def __init__(self, reviewer: Reviewer) -> None:
        self._reviewer, self._root = reviewer, reviewer.root
        self._proposing = threading.Lock()
        self._proposed: tuple[object, list[Proposal]] = None, []

    def plan(self) -> Reply:
        """Returns a row for every keyword. No answer waits while their names are read."""
        with self._proposing:
            state = self._state()
            made_of = self._reviewer.status()["run"], state["revision"], read_declined(self._root)
            if self._proposed[0] != made_of:
                self._proposed = made_of, propose(Work.reading(self._root))
            return state | {"keywords": [own._asdict() for own in self._proposed[1]]}

    def apply(self, changes: Sequence[Change], revision: str) -> Reply:
        """Makes the changes as one step, if the keywords are still those of `revision`."""
        return self._change(revision, lambda work: apply_changes(work, changes))

    def undo(self, revision: str) -> Reply:
        """Takes back the last step, if it is still that of `revision`."""
        return self._change(revision, undo_changes)

    def _change(self, revision: str, change: Callable[[Work], Applied]) -> Reply:
        with self._reviewer.writer.holding() as work:
            if revision != self._state()["revision"]:
                raise OutOfDate("the keywords have been changed in the meantime")
            applied = change(work)
            if applied.changes and not catch_up(work):
                write_table(work)
            return self._state() | applied._asdict()

    def _state(self) -> Reply:
        steps = [step.keywords for step in read_steps(self._root)]
        return {"revision": digest(steps), "last": steps[-1] if steps else None}
