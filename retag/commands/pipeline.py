"""The commands that make artifacts: `run`, each stage by itself, and `predict`."""

from itertools import chain
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import (
    FOLDER,
    NEW_FOLDER,
    OF_STAGE,
    Decorator,
    forget_option,
    given,
    jobs_option,
    scheduler_option,
    setting_options,
    stacked,
    verbose_option,
    work_option,
)
from retag.commands.run_help import RunCommand, help_all_option
from retag.commands.summary import print_summary
from retag.errors import counted, some_of


def stage_options(*settings: str, on_cluster: bool = False) -> Decorator:
    """Return a decorator that adds an option for each setting, and those that all stages take."""
    cores = [jobs_option, scheduler_option] if on_cluster else [jobs_option]
    return stacked(
        work_option, setting_options(*settings), forget_option(*settings), *cores, verbose_option
    )


@click.command(cls=RunCommand)
@click.argument("source", type=FOLDER, required=False)
@stage_options(*dict.fromkeys(chain(*OF_STAGE.values())), on_cluster=True)
@help_all_option
def run(source: Path | None, work: Path, **options: Any) -> None:
    """Learn from your photos, and find the missing and wrong tags.

    SOURCE is the folder of photos. The work folder remembers it and every option, so later runs
    need only --work, and redo only what has changed. No file of yours is changed.
    """
    print_summary(api.run(source, work, **given(options)), work)


def _stage(name: str, purpose: str, on_cluster: bool = False) -> click.Command:
    @click.command(name, help=purpose)
    @stage_options(*OF_STAGE[name], on_cluster=on_cluster)
    def run_stage(work: Path, **options: Any) -> None:
        api.stage(name, work, **given(options))
        if name == "decide":
            print_summary(api.summary(work), work)

    return run_stage


extract = _stage(
    "extract", "Read the photos' tags and features, and choose the vocabulary.", on_cluster=True
)
extract.params.append(click.Argument(["source"], type=FOLDER, required=False))
codebook = _stage("codebook", "Cluster local descriptors into visual words, and count them.")
subvocab = _stage("subvocab", "Pick the visual words that describe each tag.", on_cluster=True)
build_graphs = _stage(
    "build-graphs", "Find each photo's nearest photos, for each tag.", on_cluster=True
)
tagsim = _stage("tagsim", "Measure how related the tags are.")
solve = _stage("solve", "Score every photo for every tag.", on_cluster=True)
decide = _stage("decide", "Turn the scores into tags to keep, add and remove.")


@click.command()
@click.argument("source", type=FOLDER)
@work_option
@click.option(
    "--out",
    required=True,
    type=NEW_FOLDER,
    help="The folder for the new photos' scores.h5 and tags.csv.",
)
@setting_options("tags", "tags_from", "catalog", "features", *OF_STAGE["decide"])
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
