"""Brings a finished run up to date with the owner's answers and rulings, and nothing else."""

from retag.pipeline import runner
from retag.work import Work, plan

SAID = {"verdicts", "rulings", "knowledge", "tidying"}
"""The fingerprints that answers, rulings and `retag tidy` change."""


def learns_at_once(work: Work) -> bool:
    """Whether the review page learns from each answer, as a run would."""
    return plan.rule(work.settings) == "likely"


def catch_up(work: Work) -> list[str]:
    """Make the run that the review page has been showing. Returns the artifacts that were made.

    Reads no photo. A folder that is stale for another reason is left to `retag run`. The caller
    holds the folder's lock.
    """
    if _behind(work, set()) or not (behind := _behind(work, SAID)):
        return []
    if not learns_at_once(work):
        behind = ["decisions"]
    return [name for name in behind if runner.refresh(work, name)]


def _behind(work: Work, look_at: set[str]) -> list[str]:
    states = runner.states(work, look_at)
    return [state.artifact for state in states if state.state in ("stale", "missing")]
