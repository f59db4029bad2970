"""`export`: the tags, for other programs."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from retag import api
from retag.commands.options import work_option
from retag.errors import RetagError, UsageError

if TYPE_CHECKING:
    from retag.types import Outcome

OUTPUT = click.Path(dir_okay=False, path_type=Path)
REFUSALS_NAMED = 20


@click.command()
@work_option
@click.option("--xmp", is_flag=True, help="Write XMP sidecars.")
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    help="Put the sidecars under this folder, not beside the photos.",
)
@click.option(
    "--naming",
    type=click.Choice(["full", "short"]),
    default=api.NAMING,
    show_default=True,
    help="Name a new sidecar a.jpg.xmp (digiKam, darktable) or a.xmp (Lightroom).",
)
@click.option("--exiftool", type=OUTPUT, help="Write arguments for ExifTool to embed the changes.")
@click.option("--csv", type=OUTPUT, help="Write a table for spreadsheets, one row a photo.")
@click.option("--jsonl", type=OUTPUT, help="Write JSON Lines, one line a photo.")
@click.option(
    "--changes",
    type=click.Choice(["reviewed", "additions", "all"]),
    default=api.CHANGES,
    show_default=True,
    help="Only what was accepted in review; that and all other additions; or the removals too.",
)
@click.option("--dry-run", is_flag=True, help="List the changes, and write nothing.")
@click.option("--undo", is_flag=True, help="Put back the sidecars of the last export.")
def export(work: Path, xmp: bool, undo: bool, dry_run: bool, changes: str, **options: Any) -> None:
    """Write the tags for other programs. Original photos are never changed."""
    _check(xmp, undo, dry_run, options)
    outcomes = []
    if undo:
        outcomes.append(api.undo_export(work, dry_run=dry_run))
        _tell(outcomes[-1], dry_run, "put back", "sidecar")
    if options["csv"] or options["jsonl"]:
        api.export_tables(work, csv=options["csv"], jsonl=options["jsonl"], changes=changes)
    if path := options["exiftool"]:
        outcomes.append(api.export_exiftool(work, path, changes=changes, dry_run=dry_run))
        _tell(outcomes[-1], dry_run, "listed for ExifTool", "photo")
        if outcomes[-1].changed and not dry_run:
            _say_how_to_apply(work, path.absolute())
    if xmp and not undo:
        place = {"to": options["to"], "naming": options["naming"]}
        outcomes.append(api.export_xmp(work, **place, changes=changes, dry_run=dry_run))
        _tell(outcomes[-1], dry_run, "written", "sidecar")
        if outcomes[-1].changed and not dry_run:
            again = shlex.join(["retag", "export", "--work", str(work), "--undo"])
            click.echo(f"To take that back: {again}", err=True)
    if refused := sum(len(outcome.refused) for outcome in outcomes):
        advice = "" if undo else "; `retag run` reads changed files again"
        raise RetagError(f"{_count(refused, 'file')} left alone{advice}")


def _check(xmp: bool, undo: bool, dry_run: bool, options: dict[str, Any]) -> None:
    source = click.get_current_context().get_parameter_source
    typed = {name for name in (*options, "changes") if source(name) != ParameterSource.DEFAULT}
    if undo and typed:
        raise UsageError(f"--undo does not go with --{min(typed)}")
    if not xmp and (stray := typed & {"to", "naming"}):
        raise UsageError(f"--{min(stray)} needs --xmp")
    if not (xmp or undo or typed - {"changes"}):
        raise UsageError("say what to write: --xmp, --exiftool, --csv or --jsonl")
    if dry_run and typed & {"csv", "jsonl"}:
        raise UsageError("--dry-run goes with --xmp, --exiftool or --undo")


def _tell(outcome: "Outcome", dry_run: bool, done: str, unit: str) -> None:
    for name, change in outcome.changed.items() if dry_run else ():
        click.echo(f"{name}: {change}")
    for name, reason in list(outcome.refused.items())[: None if dry_run else REFUSALS_NAMED]:
        click.echo(f"Left {name} alone: {reason}", err=True)
    would = "would be " if dry_run else ""
    click.echo(f"{_count(len(outcome.changed), unit)} {would}{done}.", err=True)


def _say_how_to_apply(work: Path, path: Path) -> None:
    from retag.export.exiftool import config_path

    go = shlex.join(["cd", api.inspect(work)["source"]])
    apply = shlex.join(["exiftool", "-config", str(config_path(path)), "-@", str(path)])
    click.echo(f"To change the photos themselves (try a copy first): {go} && {apply}", err=True)


def _count(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'' if number == 1 else 's'}"
