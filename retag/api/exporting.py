"""The tags for other programs."""

from collections.abc import Sequence
from pathlib import Path

from retag.types import Lost, Naming, Outcome, Pending, Place

__all__ = [
    "CHANGES",
    "NAMING",
    "export_exiftool",
    "export_tables",
    "export_xmp",
    "pending_export",
    "retract",
    "undo_export",
]

CHANGES = "sure"
NAMING: Naming = "full"


def export_xmp(
    work: Place,
    *,
    to: Place | None = None,
    naming: Naming = NAMING,
    changes: str = CHANGES,
    dry_run: bool = False,
    branch: str | None = None,
    lost: Lost | None = None,
) -> Outcome:
    """Write sidecars. The result names those that changed, and those refused, with the reason.

    Unconfirmed keywords go under `branch`: by default the last one given, and for "" none.
    """
    from retag.export import changes as export

    folder = Path(to) if to else None
    return export.export_sidecars(
        Path(work), changes, folder, naming, dry_run, branch=branch, lost=lost
    )


def pending_export(work: Place, *, changes: str = CHANGES) -> Pending:
    """How much `export_xmp` would still change. Reads no photo or sidecar."""
    from retag.export import changes as export

    return export.preview(Path(work), changes)


def undo_export(work: Place, *, dry_run: bool = False, give_up: bool = False) -> Outcome:
    """Take back the last `export_xmp` or `retract`.

    A sidecar that cannot be put back is refused and stays to be undone, unless one gives up on it.
    """
    from retag.export import changes as export

    return export.undo_export(Path(work), dry_run, give_up=give_up)


def retract(
    work: Place,
    *,
    tags: Sequence[str] = (),
    below: float | None = None,
    to: Place | None = None,
    exiftool: Place | None = None,
    dry_run: bool = False,
) -> Outcome:
    """Take unconfirmed keywords out of the sidecars: all, or only these tags, or the less sure.

    With `exiftool`, write the arguments that take them out of the photos instead.
    """
    from retag.export import changes as export

    folder, arguments = (Path(place) if place else None for place in (to, exiftool))
    tags = [tags] if isinstance(tags, str) else tags
    return export.retract(Path(work), tags, below, folder, arguments, dry_run)


def export_exiftool(
    work: Place,
    path: Place,
    *,
    changes: str = CHANGES,
    dry_run: bool = False,
    branch: str | None = None,
    lost: Lost | None = None,
) -> Outcome:
    """Write the arguments with which ExifTool embeds the changes, and `path`.config for it."""
    from retag.export import changes as export

    return export.export_arguments(
        Path(work), changes, Path(path), dry_run, branch=branch, lost=lost
    )


def export_tables(
    work: Place,
    *,
    csv: Place | None = None,
    jsonl: Place | None = None,
    changes: str = CHANGES,
    lost: Lost | None = None,
) -> None:
    """Write the final tags, one row a photo."""
    from retag.export import changes as export

    paths = {kind: Path(place) for kind, place in {"csv": csv, "jsonl": jsonl}.items() if place}
    export.export_tables(Path(work), changes, paths, lost=lost)
