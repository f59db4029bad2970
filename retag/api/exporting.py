"""The tags for other programs.

The functions that change files share some arguments. `only` limits them to these folders of the
collection. `dry_run` gives a preview, and writes nothing. With the `token` of that preview, they
raise `retag.types.PreviewOutdated` rather than do anything else than it showed. `ignore` names
photo programs whose catalogues need no protection.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from retag.types import LastExport, Lost, Naming, Outcome, Pending, StrPath

if TYPE_CHECKING:
    from retag.export.job import Options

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
NAMING: Naming = "full"
Folders = StrPath | Sequence[StrPath]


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

    options = _options(dry_run, token, to, only, lost, ignore)
    return export_files(Path(work), changes, options, branch, naming, embed=False)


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

    options = _options(dry_run, token, None, only, lost, ignore)
    return export_files(Path(work), changes, options, branch, naming, embed=True)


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

    return taking_back.undo_export(Path(work), _options(dry_run, token), give_up)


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

    tags = [tags] if isinstance(tags, str) else tags
    options = _options(dry_run, token, to, only, None, ignore)
    arguments = Path(exiftool) if exiftool else None
    return taking_back.retract(Path(work), tags, below, options, embed, arguments)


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
    from retag.export.changes import export_arguments

    options = _options(dry_run, None, None, only, lost, ignore)
    return export_arguments(Path(work), changes, Path(path), options, branch)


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
    export.export_tables(Path(work), changes, paths, _options(only=only, lost=lost))


def _options(
    dry_run: bool = False,
    token: str | None = None,
    to: StrPath | None = None,
    only: Folders = (),
    lost: Lost | None = None,
    ignore: Sequence[str] = (),
) -> "Options":
    from retag.export.job import Options

    folders = only if isinstance(only, Sequence) and not isinstance(only, str) else [only]
    programs = [ignore] if isinstance(ignore, str) else ignore
    return Options(dry_run, token, Path(to) if to else None, [*map(Path, folders)], lost, programs)
