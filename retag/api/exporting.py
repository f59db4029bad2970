"""The tags for other programs."""

from pathlib import Path

from retag.types import Naming, Outcome, Place

__all__ = ["CHANGES", "NAMING", "export_exiftool", "export_tables", "export_xmp", "undo_export"]

CHANGES = "additions"
NAMING: Naming = "full"


def export_xmp(
    work: Place,
    *,
    to: Place | None = None,
    naming: Naming = NAMING,
    changes: str = CHANGES,
    dry_run: bool = False,
) -> Outcome:
    """Write sidecars. The result names those that changed, and those refused, with the reason."""
    from retag.export import changes as export

    return export.export_sidecars(Path(work), changes, Path(to) if to else None, naming, dry_run)


def undo_export(work: Place, *, dry_run: bool = False) -> Outcome:
    """Put back the sidecars that the last `export_xmp` wrote."""
    from retag.export import changes as export

    return export.undo_export(Path(work), dry_run)


def export_exiftool(
    work: Place, path: Place, *, changes: str = CHANGES, dry_run: bool = False
) -> Outcome:
    """Write the arguments with which ExifTool embeds the changes, and `path`.config for it."""
    from retag.export import changes as export

    return export.export_arguments(Path(work), changes, Path(path), dry_run)


def export_tables(
    work: Place, *, csv: Place | None = None, jsonl: Place | None = None, changes: str = CHANGES
) -> None:
    """Write the final tags, one row a photo."""
    from retag.export import changes as export

    paths = {kind: Path(place) for kind, place in {"csv": csv, "jsonl": jsonl}.items() if place}
    export.export_tables(Path(work), changes, paths)
