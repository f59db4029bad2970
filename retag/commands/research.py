"""The commands that use ground truth, `evaluate`, `compare` and `reproduce`; and `download`."""

import json
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import (
    FILE,
    FOLDER,
    INPUT,
    forget_option,
    given,
    jobs_option,
    json_option,
    setting_options,
    work_option,
)
from retag.research.markdown import comparison_text, evaluation_text

WORDS = ("backbone", "words", "subvocab_size", "c1", "c2", "search")
REPRODUCE = (*INPUT, *WORDS, "neighbours", "tag_counts", "seed")


def _named_files(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> dict:
    files = {}
    for value in values:
        name, equals, path = value.partition("=")
        if not equals or Path(value).is_file():
            name, path = Path(value).stem, value
        if name in files:
            raise click.BadParameter(f"two files are called {name}; name them with NAME=FILE")
        files[name] = FILE.convert(path, option, ctx)
    return files


truth_option = click.option(
    "--truth",
    required=True,
    type=click.Path(exists=True, path_type=Path),
    help="MIRFlickr's annotations, NUS-WIDE's folder, or a table of the true tags.",
)
scores_option = click.option(
    "--scores",
    multiple=True,
    metavar="[NAME=]FILE",
    callback=_named_files,
    help="Also judge this matrix: .npz or HDF5, with `photos`, `tags` and `scores`.",
)
split_option = click.option(
    "--split",
    type=FILE,
    help="The photos on which to pick parameters, one a line.  [default: a random half]",
)


@click.command()
@work_option
@truth_option
@scores_option
@json_option
def evaluate(work: Path, truth: Path, scores: dict[str, Path], as_json: bool) -> None:
    """Measure a run against ground truth, beside the owners' tags."""
    result = api.evaluate(work, truth, scores=scores)
    click.echo(json.dumps(result, indent=2) if as_json else evaluation_text(result))


@click.command()
@work_option
@truth_option
@click.option(
    "--methods",
    metavar="A,B,...",
    help="Such as owner,ncrt,tcrt+dvw.  [default: all that take the folder's features]",
)
@split_option
@scores_option
@jobs_option
@json_option
def compare(work: Path, truth: Path, methods: str | None, as_json: bool, **options: Any) -> None:
    """Measure several methods, each with its best parameters.

    The folder needs only `retag extract`, and its own results are left as they are.
    """
    names = None if methods is None else methods.lower().replace(",", " ").split()
    result = api.compare(work, truth, methods=names, **options)
    click.echo(json.dumps(result, indent=2) if as_json else comparison_text(result))


@click.command()
@click.argument("source", type=FOLDER)
@work_option
@truth_option
@setting_options(*REPRODUCE)
@forget_option(*REPRODUCE)
@click.option(
    "--best-backbone",
    metavar="NAME",
    help="The backbone of the last row, the best preset. --scores best=FILE replaces that row.",
)
@split_option
@scores_option
@jobs_option
def reproduce(source: Path, work: Path, truth: Path, **options: Any) -> None:
    """Rebuild the paper's table and figures, in WORK/results.

    It runs the paper preset, then every method with its search. Run it again to go on.
    """
    result = api.reproduce(source, work, truth, **given(options))
    click.echo(comparison_text(result, published=True))


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--url", default=api.MIRFLICKR, show_default=True, help="Where the archives are.")
def download(folder: Path, url: str) -> None:
    """Fetch MIRFlickr-25000 (2.9 GB) with its ground truth.

    A download that broke off goes on from where it stopped.
    """
    api.download(folder, url=url)
    click.echo(f"MIRFlickr is in {folder}, and its ground truth in {folder / 'annotations'}")
