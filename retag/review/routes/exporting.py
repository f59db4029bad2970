"""Exports from the page. Each is previewed, and then writes just what its preview showed."""

from pathlib import PurePosixPath
from typing import Literal

from retag.export import Options, taking_back
from retag.export.changes import export_files, pending_photos
from retag.export.desired import check_changes
from retag.pipeline.relearning import catch_up
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.suggestions import Reply
from retag.types import Outcome
from retag.workdir.history.database import read_choices, save_choices

Action = Literal["sidecars", "embed", "retract", "undo"]
FIRST_CHOICES = {"where": "sidecars", "changes": "sure"}


@route("GET", "/api/export")
def export_state(reviewer: Reviewer) -> Reply:
    """Return the owner's last choices, and what has become of the last export."""
    with reviewer.writer.lock:  # which waits for an export that is still going on
        last = taking_back.last_export(reviewer.root)
    about = last and {"kind": last.kind, "files": len(last.files), "finished": last.finished}
    return FIRST_CHOICES | read_choices(reviewer.root) | {"last": about}


@route("GET", "/api/unexported")
def unexported(reviewer: Reviewer) -> bool:
    """Return whether an export would change anything, without a look at any photo."""
    changes = (FIRST_CHOICES | read_choices(reviewer.root))["changes"]
    return any(pending_photos(reviewer.root, changes))


@route("POST", "/api/export")
def export(reviewer: Reviewer, action: Action, changes: str, token: str | None) -> Reply:
    """Return a preview. With the `token` of one, does what it showed or raises PreviewOutdated."""
    check_changes(changes)
    root, options = reviewer.root, Options(dry_run=token is None, token=token)
    with reviewer.writer.lock:
        status = reviewer.status()
        if action == "undo":
            outcome = taking_back.undo_export(root, options, give_up=False)
        elif action == "retract":
            outcome = taking_back.retract(root, options)
        else:
            save_choices(root, where=action, changes=changes)
            with reviewer.writer.holding() as work:
                catch_up(work)
            outcome = export_files(root, changes, options._replace(embed=action == "embed"))
    return (status if token is None else reviewer.status()) | _described(outcome)


def _described(outcome: Outcome) -> Reply:
    return {
        "token": outcome.token,
        "counts": outcome.counts,
        "keywords": outcome.keywords,
        "notes": outcome.notes,
        "files": len(outcome.changed),
        "otherFiles": _other_files(outcome),
        "refused": list(outcome.refused.items()),
    }


def _other_files(outcome: Outcome) -> list[tuple[str, str]]:
    """Return the changed files that no listed keyword accounts for, with what is done to each.

    Such a file gets tags that its photo had in a table or a catalogue, or is put back as it was.
    """
    photos = {change.photo for change in outcome.keywords}
    named = photos | {str(PurePosixPath(photo).with_suffix("")) for photo in photos}
    return [row for row in outcome.changed.items() if row[0].removesuffix(".xmp") not in named]
