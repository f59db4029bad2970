"""Questions to a finished run."""

from typing import Any

from retag.api.folders import reading
from retag.errors import UsageError
from retag.types import ArtifactState, Ranked, StrPath, Summary

__all__ = ["QUICK_TO_LIST", "RANKED", "inspect", "rank", "status", "summary"]

QUICK_TO_LIST = 5000
"""`status` looks at the files of a collection of up to this many photos without being asked."""
RANKED = 20


def summary(work: StrPath) -> Summary:
    """Return what the last run suggests, tag by tag."""
    from retag.pipeline.queries.summary import summarise
    from retag.pipeline.runner import require_consistent

    folder = reading(work)
    require_consistent(folder, "decisions")
    return summarise(folder)


def rank(tag: StrPath, work: StrPath, *, top: int = RANKED) -> list[Ranked]:
    """Return the `top` photos for a tag, any words or a similar photo, the best first."""
    from retag.pipeline.queries import rank

    return rank.rank(reading(work), str(tag), top)


def status(work: StrPath, *, scan: bool = False) -> list[ArtifactState]:
    """Return each artifact's state. A large source is checked for changes only with `scan`."""
    from retag.pipeline import runner

    return runner.status(reading(work), None if scan else QUICK_TO_LIST)


def inspect(
    work: StrPath, artifact: str | None = None, *, tag: str | None = None, photo: str | None = None
) -> dict[str, Any]:
    """Return the details of an artifact, a tag, a photo, or a tag on a photo.

    With none of them, return the work folder's settings.
    """
    from retag.pipeline.queries import inspect

    folder = reading(work)
    if artifact and (tag or photo):
        raise UsageError("inspect an artifact, or a tag and a photo, but not both")
    if photo:
        return inspect.inspect_photo(folder, photo, tag)
    if tag:
        return inspect.inspect_tag(folder, tag)
    return inspect.inspect_artifact(folder, artifact) if artifact else dict(vars(folder.settings))
