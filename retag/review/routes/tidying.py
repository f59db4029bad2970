"""The plan of `retag tidy` in the page, and the owner's changes to the keyword list."""

import threading

from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.background import update_results
from retag.review.state.run import OutOfDate
from retag.review.state.suggestions import Reply
from retag.tidy.applying import apply_changes
from retag.tidy.changes import Change
from retag.tidy.proposals import mark_proposed, propose
from retag.workdir.artifacts.artifact import digest
from retag.workdir.history.steps import list_steps
from retag.workdir.work import Work

_proposing = threading.Lock()


@route("GET", "/api/keywords")
def plan(reviewer: Reviewer) -> Reply:
    """Return a row for every keyword. No answer waits while their names are read."""
    with _proposing:
        state = _state(reviewer)
        made_of = reviewer.status()["run"], state["revision"]
        if reviewer.proposals[0] != made_of:
            reviewer.proposals = made_of, propose(Work.reading(reviewer.root))
        return state | {"keywords": [row._asdict() for row in reviewer.proposals[1]]}


@route("POST", "/api/keywords")
def apply(reviewer: Reviewer, changes: list[tuple[str, str, str]], revision: str) -> Reply:
    """Make the changes as one step, if keywords and refusals are still those of `revision`."""
    with reviewer.writer.holding() as work:
        if revision != _state(reviewer)["revision"]:
            raise OutOfDate("keywords have been changed or refused in the meantime")
        asked = [Change(*change) for change in changes]
        applied = apply_changes(work, mark_proposed(asked, reviewer.proposals[1]))
        if applied.changes:
            update_results(work)
        return _state(reviewer) | applied._asdict()


def _state(reviewer: Reviewer) -> Reply:
    """Return the `last` step of changes or refusals that stands, and a `revision` of all."""
    steps = [s for s in list_steps(reviewer.root) if (s.keywords or s.refusals) and not s.undone]
    last = steps[-1]._asdict() if steps else None
    return {"revision": digest([step.number for step in steps]), "last": last}
