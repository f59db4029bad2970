"""Cleaning the keyword list itself: merges, new names and a hierarchy."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from retag.api.folders import reading
from retag.types import StrPath

if TYPE_CHECKING:
    from retag.tidy.applying import Applied
    from retag.tidy.proposals import Proposal
    from retag.workdir.work import Work

__all__ = [
    "apply_tidy_plan",
    "propose_tidying",
    "tidy_keywords",
    "undo_tidying",
    "write_keyword_list",
]


def propose_tidying(
    work: StrPath, *, plan: StrPath | None = None, hierarchy: StrPath | None = None
) -> "list[Proposal]":
    """Return a proposal for every keyword, and write them to `plan` if it is given.

    `hierarchy` is a keyword list under which to file them; by default, the run's vocabulary.
    """
    from retag.tidy.plan_table import write_plan
    from retag.tidy.proposals import propose

    folder = _open(work, plan)
    proposals = propose(folder, Path(hierarchy) if hierarchy else None)
    if plan:
        write_plan(folder, Path(plan), proposals)
    return proposals


def apply_tidy_plan(work: StrPath, plan: StrPath, *, dry_run: bool = False) -> "Applied":
    """Make all of a plan's changes as one step, or none. Returns what changed."""
    from retag.tidy.applying import apply_changes
    from retag.tidy.plan_table import read_plan
    from retag.tidy.proposals import mark_proposed, propose

    with _changing(work) as folder:
        changes = read_plan(Path(plan))
        if not dry_run and any(change.action.strip().lower() == "move" for change in changes):
            changes = mark_proposed(changes, propose(folder))
        return apply_changes(folder, changes, dry_run)


def tidy_keywords(
    work: StrPath, changes: Iterable[tuple[Any, ...]], *, dry_run: bool = False
) -> "Applied":
    """Make changes such as `("ocan", "merge", "ocean")` as one step. Returns what changed."""
    from retag.tidy.applying import apply_changes
    from retag.tidy.changes import Change

    with _changing(work) as folder:
        return apply_changes(folder, [Change(*change) for change in changes], dry_run)


def undo_tidying(work: StrPath) -> "Applied":
    """Take back the last step of tidying. Returns what it had changed."""
    from retag.tidy.applying import undo_changes

    with _changing(work) as folder:
        return undo_changes(folder)


def write_keyword_list(work: StrPath, path: StrPath, *, hierarchy: StrPath | None = None) -> int:
    """Write the tidied keywords as a list that photo programs import. Returns their number.

    They are added to the list `hierarchy`; by default, to the run's vocabulary.
    """
    from retag.tidy.listing import write_list

    return write_list(_open(work, path), Path(path), Path(hierarchy) if hierarchy else None)


def _open(work: StrPath, output: StrPath | None = None) -> "Work":
    """Return the work folder, after checking that `output` may be written."""
    from retag.export.outputs import check_output

    folder = reading(work, jobs=None)
    if output:
        check_output(folder, Path(output))
    return folder


@contextmanager
def _changing(work: StrPath) -> Iterator["Work"]:
    """Hold a work folder for a change, and then bring its run and tags.csv up to date."""
    from retag.pipeline import runner
    from retag.pipeline.relearning import catch_up
    from retag.pipeline.table import write_table
    from retag.workdir.folder import locked
    from retag.workdir.history.tidy_steps import steps_fingerprint

    folder = _open(work)
    with locked(folder.root):
        before = steps_fingerprint(folder.root)
        yield folder
        is_changed = steps_fingerprint(folder.root) != before
        if is_changed and not catch_up(folder) and runner.is_consistent(folder, "decisions"):
            write_table(folder)
