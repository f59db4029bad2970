"""The commands that make artifacts: `run`, each stage by itself, and `predict`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import (
    CODEBOOK,
    DECIDE,
    EVERY,
    EXTRACT,
    FOLDER,
    GRAPHS,
    SOLVE,
    SUBVOCAB,
    TAGSIM,
    Decorator,
    forget_option,
    given,
    jobs_option,
    scheduler_option,
    setting_options,
    verbose_option,
    work_option,
)
from retag.commands.run_help import RunCommand
from retag.commands.summary import print_summary
from retag.errors import counted, some_of


def stage_command(
    settings: tuple[str, ...], on_cluster: bool = False, cls: type[click.Command] = click.Command
) -> Decorator:
    """Return a decorator that makes a command with an option for each of `settings`."""

    def decorate(function: Callable[..., Any]) -> click.Command:
        options = [work_option, setting_options(*settings), forget_option(*settings), jobs_option]
        for option in reversed(options + [scheduler_option] * on_cluster + [verbose_option]):
            function = option(function)
        return click.command(cls=cls)(function)

    return decorate


@stage_command(EVERY, on_cluster=True, cls=RunCommand)
@click.argument("source", type=FOLDER, required=False)
def run(source: Path | None, work: Path, **options: Any) -> None:
    """Learn from your photos, and find the missing and wrong tags.

    SOURCE is the folder of photos. The work folder remembers it and every option, so later runs
    need only --work, and redo only what has changed. No file of yours is changed.
    """
    print_summary(api.run(source, work, **given(options)), work)


@stage_command(EXTRACT, on_cluster=True)
@click.argument("source", type=FOLDER, required=False)
def extract(work: Path, **options: Any) -> None:
    """Read the photos' tags and features, and choose the vocabulary."""
    api.stage("extract", work, **given(options))


@stage_command(CODEBOOK)
def codebook(work: Path, **options: Any) -> None:
    """Cluster local descriptors into visual words, and count them."""
    api.stage("codebook", work, **given(options))


@stage_command(SUBVOCAB, on_cluster=True)
def subvocab(work: Path, **options: Any) -> None:
    """Pick the visual words that describe each tag."""
    api.stage("subvocab", work, **given(options))


@stage_command(GRAPHS, on_cluster=True)
def build_graphs(work: Path, **options: Any) -> None:
    """Find each photo's nearest photos, for each tag."""
    api.stage("build-graphs", work, **given(options))


@stage_command(TAGSIM)
def tagsim(work: Path, **options: Any) -> None:
    """Measure how related the tags are."""
    api.stage("tagsim", work, **given(options))


@stage_command(SOLVE, on_cluster=True)
def solve(work: Path, **options: Any) -> None:
    """Score every photo for every tag."""
    api.stage("solve", work, **given(options))


@stage_command(DECIDE)
def decide(work: Path, **options: Any) -> None:
    """Turn the scores into tags to keep, add and remove."""
    api.stage("decide", work, **given(options))
    print_summary(api.summary(work), work)


@click.command()
@click.argument("source", type=FOLDER)
@work_option
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the new photos' scores.h5 and tags.csv.",
)
@setting_options("tags", "tags_from", "catalog", "features", *DECIDE)
@jobs_option
@verbose_option
def predict(source: Path, work: Path, out: Path, **options: Any) -> None:
    """Tag new photos with what a run has learned."""
    print_summary(api.predict(source, work, out, **given(options)), out, is_prediction=True)


@click.command()
@work_option
def prune(work: Path) -> None:
    """Free the space of photos that the last run did not find."""
    dropped = api.prune(work)
    listed = f": {some_of(dropped)}" if dropped else ""
    click.echo(f"Dropped the features of {counted(len(dropped), 'missing photo')}{listed}")
