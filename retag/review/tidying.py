"""The plan of `retag tidy` in the page, and the owner's changes to the keyword list."""

import threading
from collections.abc import Sequence

from retag.pipeline.relearning import catch_up
from retag.pipeline.table import write_table
from retag.review.reviewer import Reply, Reviewer
from retag.review.state.run import OutOfDate
from retag.tidy.applying import apply_changes
from retag.tidy.changes import Change
from retag.tidy.proposals import Proposal, mark_proposed, propose
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.steps import list_steps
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
            made_of = self._reviewer.status()["run"], state["revision"]
            if self._proposed[0] != made_of:
                self._proposed = made_of, propose(Work.reading(self._root))
            return state | {"keywords": [row._asdict() for row in self._proposed[1]]}

    def apply(self, changes: Sequence[Change], revision: str) -> Reply:
        """Makes the changes as one step, if keywords and refusals are still those of `revision`."""
        with self._reviewer.writer.holding() as work:
            if revision != self._state()["revision"]:
                raise OutOfDate("keywords have been changed or refused in the meantime")
            applied = apply_changes(work, mark_proposed(changes, self._proposed[1]))
            if applied.changes and not catch_up(work):
                write_table(work)
            return self._state() | applied._asdict()

    def _state(self) -> Reply:
        """Returns the `last` step of changes or refusals that stands, and a `revision` of all."""
        steps = [s for s in list_steps(self._root) if (s.keywords or s.refusals) and not s.undone]
        last = steps[-1]._asdict() if steps else None
        return {"revision": digest([step.number for step in steps]), "last": last}
