"""The commands around a run's suggestions: `review`, `answers` and `report`."""

import signal
from contextlib import suppress
from pathlib import Path

import click

from retag import api
from retag.commands.options import FILE, NEW_FILE, work_option
from retag.commands.output import command_line
from retag.errors import UsageError, some_of


@click.command()
@work_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="The page's port; 0 is any free one.  [default: the work folder's own]",
)
@click.option("--open", "browse", is_flag=True, help="Open the page in your browser.")
def review(work: Path, port: int | None, browse: bool) -> None:
    """Accept or reject the suggestions in your browser.

    The page is served to this computer only. Each answer is saved at once, decides that tag in
    tags.csv and in exports, and improves the other suggestions.
    """

    def ready(address: str) -> None:
        click.echo(address)
        click.echo("Open that address in your browser. Ctrl-C ends the review.", err=True)
        if browse:
            click.launch(address)

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that tags.csv is written
    with suppress(KeyboardInterrupt):
        api.review(work, port=port, ready=ready)
    click.echo("Your answers are saved. `retag export` writes the changes to your files.", err=True)


@click.command()
@work_option
@click.option("--out", type=NEW_FILE, help="The table to write.")
@click.option(
    "--read", "table", type=FILE, help="A table to read, with the columns photo, tag and answer."
)
@click.option(
    "--overwrite", is_flag=True, help="With --out: replace a table that has other answers too."
)
def answers(work: Path, out: Path | None, table: Path | None, overwrite: bool) -> None:
    """Save your answers as a table, or read such a table.

    Answers are the one thing that retag cannot compute again. Their photos are found by content,
    so a table can be read into any work folder.
    """
    if out and not table:
        written = api.write_answers(work, out, overwrite=overwrite)
        click.echo(f"Wrote {written:,} answers and rulings to {out}")
    elif table and not out:
        read = api.read_answers(work, table)
        reversed_ = f", of which {read.reversed:,} reverse earlier ones" if read.reversed else ""
        click.echo(f"New answers: {read.answers:,}{reversed_}. New rulings: {read.rulings:,}.")
        if read.absent:
            click.echo(f"Kept for photos that are not here: {some_of(read.absent)}", err=True)
        click.echo(f"Next, learn from them: {command_line('run', work)}", err=True)
    else:
        raise UsageError("give either --out or --read")


@click.command()
@work_option
@click.option(
    "--out", type=NEW_FILE, help="The file to write.  [default: report.html in the work folder]"
)
def report(work: Path, out: Path | None) -> None:
    """Write the findings, with their photos, as one HTML file."""
    click.echo(api.report(work, out=out))
