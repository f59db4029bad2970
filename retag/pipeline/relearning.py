"""Brings a finished run up to date with the owner's answers and rulings, and nothing else."""

from retag.pipeline import runner
from retag.workdir import plan
from retag.workdir.work import Work

OWNER_INPUTS = ("verdicts", "rulings", "knowledge", "tidying")
"""The fingerprints that answers, rulings and `retag tidy` change."""


def learns_at_once(work: Work) -> bool:
    """Return whether the review page learns from each answer, as a run would."""
    return plan.rule(work.settings) == "likely"


def catch_up(work: Work) -> list[str]:
    """Make the run that the review page has been showing. Returns the artifacts that were made.

    Reads no photo. A folder that is stale for another reason is left to `retag run`. The caller
    holds the folder's lock.
    """
    if runner.stale(work):
        return []
    stale = [state.artifact for state in runner.stale(work, *OWNER_INPUTS)]
    if stale and not learns_at_once(work):
        stale = ["decisions"]
    return [name for name in stale if runner.refresh(work, name)]
