"""`export --dataset`: the corrected labels, in the form in which they came."""

from collections.abc import Sequence
from pathlib import Path

import click

from retag import api

dataset_option = click.option(
    "--dataset",
    type=click.Path(path_type=Path),
    help="Write the labels to this new file or folder, in the form that the run read.",
)
leave_out_option = click.option(
    "--leave-out",
    multiple=True,
    type=click.Choice(["outliers", "twins", "unreadable"]),
    help="With --dataset: also likely outliers, training copies of validation and test photos, "
    "or unreadable files. May be repeated.",
)


def write_dataset(work: Path, out: Path, changes: str, leave_out: Sequence[str]) -> None:
    done = api.export_dataset(work, out, changes=changes, leave_out=leave_out)
    counts = f"{done.swapped:,} swapped, {done.removed:,} removed, {done.added:,} added"
    click.echo(f"Wrote {done.path}. Labels: {counts}.")
    if done.left_out_list:
        click.echo(f"Left out of the copy: {done.left_out:,}, listed in {done.left_out_list}")
    if done.task_list:
        click.echo(f"Left for a person to draw or check: {done.tasks:,}, in {done.task_list}")
    if done.waiting:
        click.echo(
            f"Photos with suggestions that were left out: {done.waiting:,}. "
            "Accept them in `retag review`, or add --changes all.",
            err=True,
        )
