"""`export`: the tags, for other programs."""

import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from retag import api
from retag.commands.datasets import dataset_option, leave_out_option, write_dataset
from retag.commands.options import work_option
from retag.commands.output import command_line, printable
from retag.errors import RetagError, UsageError, counted
from retag.settings import flag

if TYPE_CHECKING:
    from retag.types import Outcome

OUTPUT = click.Path(dir_okay=False, path_type=Path)
REFUSALS_NAMED = 20
GOES_WITH = {
    "undo": {"xmp", "embed", "give_up"},
    "retract": {"xmp", "embed", "to", "exiftool", "tag", "below", "only", "ignore"},
    "embed": {"undo", "retract", "tag", "below", "give_up", "csv", "jsonl"}
    | {"naming", "changes", "branch", "lost", "only", "ignore"},
}
NEEDS = {
    "to": ("xmp", "retract"),
    "naming": ("xmp", "embed"),
    "branch": ("xmp", "embed", "exiftool"),
    "give_up": ("undo",),
    "leave_out": ("dataset",),
    "tag": ("retract",),
    "below": ("retract",),
}
changes_option = click.option(
    "--changes",
    type=click.Choice(["reviewed", "sure", "additions", "all"]),
    default=api.CHANGES,
    show_default=True,
    help="What you accepted; that and the additions of 0.9 or more; all additions; or all "
    "removals too.",
)
only_option = click.option(
    "--only",
    metavar="FOLDER",
    multiple=True,
    type=click.Path(path_type=Path),
    help="Only the photos in this folder of the collection. May be repeated.",
)
ignore_option = click.option(
    "--ignore",
    multiple=True,
    type=click.Choice(["darktable", "digiKam", "Lightroom"], case_sensitive=False),
    help="A program that you no longer use, so that its catalogue holds nothing back.",
)


@click.command()
@work_option
@click.option("--xmp", is_flag=True, help="Write XMP sidecars.")
@click.option("--embed", is_flag=True, help="Write the keywords into the photos themselves.")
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
@dataset_option
@leave_out_option
@changes_option
@only_option
@ignore_option
@click.option(
    "--branch",
    metavar="NAME",
    help="Put unconfirmed keywords under this one, to filter on. Remembered; '' ends it.",
)
@click.option(
    "--lost",
    type=click.Choice(["write", "reject"]),
    help="Keywords that a program may have overwritten: write them again, or take them as deleted.",
)
@click.option("--dry-run", is_flag=True, help="List the changes, and write nothing.")
@click.option("--undo", is_flag=True, help="Take back the last export.")
@click.option("--give-up", is_flag=True, help="With --undo: pass over files that are out of reach.")
@click.option("--retract", is_flag=True, help="Take retag's unconfirmed keywords out of the files.")
@click.option("--tag", multiple=True, help="With --retract: only this tag. May be repeated.")
@click.option("--below", type=float, help="With --retract: only those of a lower confidence.")
def export(work: Path, dry_run: bool, **options: Any) -> None:
    """Write the tags for other programs. Only --embed changes photos."""
    _check(dry_run, options)
    if options["undo"]:
        outcomes = [api.undo_export(work, dry_run=dry_run, give_up=options["give_up"])]
        tell(outcomes[0], dry_run, "put back", _unit(outcomes[0]))
    else:
        outcomes = _write(work, dry_run, options)
    finish(outcomes)


def finish(outcomes: list["Outcome"]) -> None:
    """Print what the owner should do next, and fail if a file was left alone."""
    for note in dict.fromkeys(note for outcome in outcomes for note in outcome.notes):
        click.echo(note, err=True)
    if refused := sum(len(outcome.refused) for outcome in outcomes):
        raise RetagError(f"{counted(refused, 'file')} left alone")


def _write(work: Path, dry_run: bool, options: dict[str, Any]) -> list["Outcome"]:
    path = options["exiftool"]
    if options["retract"]:
        chosen = {"tags": options["tag"], "below": options["below"], "dry_run": dry_run}
        chosen |= {"only": options["only"], "ignore": options["ignore"]}
        write = partial(api.retract, work, to=options["to"], embed=options["embed"], **chosen)
        list_arguments = partial(api.retract, work, exiftool=path, **chosen)
    else:
        chosen = {"changes": options["changes"], "lost": options["lost"], "only": options["only"]}
        if options["dataset"]:
            write_dataset(work, options["dataset"], options["changes"], options["leave_out"])
        if options["csv"] or options["jsonl"]:
            api.export_tables(work, csv=options["csv"], jsonl=options["jsonl"], **chosen)
        chosen |= {"branch": options["branch"], "ignore": options["ignore"], "dry_run": dry_run}
        list_arguments = partial(api.export_exiftool, work, path, **chosen)
        to_sidecars = partial(api.export_xmp, to=options["to"])
        to_files: Callable[..., Outcome] = api.export_embedded if options["embed"] else to_sidecars
        write = partial(to_files, work, naming=options["naming"], **chosen)
    outcomes = []
    if path:
        outcomes.append(list_arguments())
        tell(outcomes[-1], dry_run, "listed for ExifTool", "photo")
    if options["xmp"] or options["embed"] or (options["retract"] and not path):
        outcomes.append(write())
        tell(outcomes[-1], dry_run, "written", _unit(outcomes[-1]))
        if outcomes[-1].changed and not dry_run:
            click.echo(f"To take that back: {command_line('export', work, '--undo')}", err=True)
    if path and outcomes[0].changed and not dry_run:
        outcomes[-1].notes.append(_how_to_apply(work, path.absolute()))
    return outcomes


def _check(dry_run: bool, options: dict[str, Any]) -> None:
    source = click.get_current_context().get_parameter_source
    typed = {name for name in options if source(name) != ParameterSource.DEFAULT}
    for mode, allowed in GOES_WITH.items():
        if mode in typed and (stray := typed - allowed - {mode}):
            raise UsageError(f"{flag(mode)} does not go with {flag(min(stray))}")
    for name, needed in NEEDS.items():
        if name in typed and typed.isdisjoint(needed):
            raise UsageError(f"{flag(name)} needs {flag(needed[0])}")
    if typed <= {"changes", "lost", "only", "ignore"}:
        raise UsageError(
            "say what to write: --xmp, --embed, --exiftool, --csv, --jsonl or --dataset"
        )
    if {"only", "dataset"} <= typed:
        raise UsageError("--only does not go with --dataset, which writes a whole data set")
    if dry_run and typed & {"csv", "jsonl", "dataset"}:
        raise UsageError("--dry-run goes with --xmp, --embed, --exiftool, --retract or --undo")


def tell(outcome: "Outcome", dry_run: bool, done: str, unit: str) -> None:
    """Print how many files were `done`, and which were refused. A dry run lists each change."""
    for name, change in outcome.changed.items() if dry_run else ():
        click.echo(printable(f"{name}: {change}"))
    for name, reason in list(outcome.refused.items())[: None if dry_run else REFUSALS_NAMED]:
        click.echo(printable(f"Left {name} alone: {reason}"), err=True)
    would = "would be " if dry_run else ""
    click.echo(f"{counted(len(outcome.changed), unit)} {would}{done}.", err=True)
    if outcome.retracted:
        taken = counted(outcome.retracted, "unconfirmed keyword")
        click.echo(f"That takes back {taken} of retag's own.", err=True)
    for kind, count in outcome.counts.items():
        if count and kind in ("rename", "move"):
            click.echo(f"That {kind}s {counted(count, 'keyword')} in them.", err=True)
    if outcome.unreviewed:
        click.echo(f"Nobody reviewed {outcome.unreviewed:,} of the changes in them.", err=True)
    if outcome.unsure:
        left_out = counted(outcome.unsure, "unsure suggestion")
        click.echo(f"Left out {left_out}: review them, or add --changes additions.", err=True)


def _how_to_apply(work: Path, path: Path) -> str:
    from retag.sync.exiftool import config_path

    go = shlex.join(["cd", api.inspect(work)["source"]])
    apply = shlex.join(["exiftool", "-config", str(config_path(path)), "-@", str(path)])
    return f"To change the photos themselves (try a copy first): {go} && {apply}"


def _unit(outcome: "Outcome") -> str:
    names = (*outcome.changed, *outcome.refused)
    return "sidecar" if all(name.lower().endswith(".xmp") for name in names) else "file"
