"""The tags for other programs.

The functions that change files share some arguments. `only` limits them to these folders of the
collection. `dry_run` gives a preview, and writes nothing. With the `token` of that preview, they
raise `retag.types.PreviewOutdated` rather than do anything else than it showed. `ignore` names
photo programs whose catalogues need no protection.
"""

from collections.abc import Sequence
from pathlib import Path

from retag.export import Folders, Options
from retag.types import LastExport, Lost, Naming, Outcome, Pending, StrPath

__all__ = [
    "CHANGES",
    "NAMING",
    "export_embedded",
    "export_exiftool",
    "export_tables",
    "export_xmp",
    "last_export",
    "pending_export",
    "retract",
    "undo_export",
]

CHANGES = "sure"
NAMING: Naming = Options().naming


def export_xmp(
    work: StrPath,
    *,
    to: StrPath | None = None,
    naming: Naming = NAMING,
    changes: str = CHANGES,
    dry_run: bool = False,
    branch: str | None = None,
    lost: Lost | None = None,
    only: Folders = (),
    token: str | None = None,
    ignore: Sequence[str] = (),
) -> Outcome:
    """Write sidecars. The result names those that changed, and those refused, with the reason.

    Unconfirmed keywords go under `branch`: by default the last one given, and for "" none.
    """
    from retag.export.changes import export_files

    options = Options(dry_run, token, only, ignore, lost, branch, naming, to=to)
    return export_files(Path(work), changes, options)


def export_embedded(
    work: StrPath,
    *,
    naming: Naming = NAMING,
    changes: str = CHANGES,
    dry_run: bool = False,
    branch: str | None = None,
    lost: Lost | None = None,
    only: Folders = (),
    token: str | None = None,
    ignore: Sequence[str] = (),
) -> Outcome:
    """Write the keywords into the photos, and into the sidecars that they have. A RAW gets one."""
    from retag.export.changes import export_files

    options = Options(dry_run, token, only, ignore, lost, branch, naming, embed=True)
    return export_files(Path(work), changes, options)


def pending_export(work: StrPath, *, changes: str = CHANGES) -> Pending:
    """Count what `export_xmp` would still change. Reads no photo or sidecar."""
    from retag.export.changes import pending

    return pending(Path(work), changes)


def last_export(work: StrPath) -> LastExport | None:
    """Return what `undo_export` would take back, or None if there is nothing."""
    from retag.export import taking_back

    return taking_back.last_export(Path(work))


def undo_export(
    work: StrPath, *, dry_run: bool = False, give_up: bool = False, token: str | None = None
) -> Outcome:
    """Take back the last `export_xmp`, `export_embedded` or `retract`.

    A file that cannot be put back is refused and stays to be undone, unless one gives up on it.
    """
    from retag.export import taking_back

    return taking_back.undo_export(Path(work), Options(dry_run, token), give_up)


def retract(
    work: StrPath,
    *,
    tags: Sequence[str] = (),
    below: float | None = None,
    to: StrPath | None = None,
    exiftool: StrPath | None = None,
    dry_run: bool = False,
    embed: bool = False,
    only: Folders = (),
    token: str | None = None,
    ignore: Sequence[str] = (),
) -> Outcome:
    """Take unconfirmed keywords out of the files: all, or only these tags, or the less sure.

    Of the photos themselves it changes those that this work folder has written, or with `embed`
    any. With `exiftool`, it writes the arguments that take them out of the photos instead.
    """
    from retag.export import taking_back

    arguments = Path(exiftool) if exiftool else None
    options = Options(dry_run, token, only, ignore, to=to, embed=embed, exiftool=arguments)
    chosen = [tags] if isinstance(tags, str) else tags
    return taking_back.retract(Path(work), options, chosen, below)


def export_exiftool(
    work: StrPath,
    path: StrPath,
    *,
    changes: str = CHANGES,
    dry_run: bool = False,
    branch: str | None = None,
    lost: Lost | None = None,
    only: Folders = (),
    ignore: Sequence[str] = (),
) -> Outcome:
    """Write the arguments with which ExifTool embeds the changes, and `path`.config for it."""
    from retag.export.changes import export_files

    options = Options(dry_run, None, only, ignore, lost, branch, exiftool=Path(path))
    return export_files(Path(work), changes, options)


def export_tables(
    work: StrPath,
    *,
    csv: StrPath | None = None,
    jsonl: StrPath | None = None,
    changes: str = CHANGES,
    lost: Lost | None = None,
    only: Folders = (),
) -> None:
    """Write the final tags, one row a photo."""
    from retag.export import changes as export

    paths = {kind: Path(path) for kind, path in {"csv": csv, "jsonl": jsonl}.items() if path}
    export.export_tables(Path(work), changes, paths, Options(only=only, lost=lost))
