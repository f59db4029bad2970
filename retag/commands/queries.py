"""The commands that only look: `status`, `inspect` and `rank`."""

import json
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import json_option, work_option


@click.command()
@work_option
@click.option("--scan", is_flag=True, help="Check even a large source for changed files.")
@json_option
def status(work: Path, scan: bool, as_json: bool) -> None:
    """Show which stages are done, stale or missing, and why."""
    states = api.status(work, scan=scan)
    if as_json:
        click.echo(json.dumps([state._asdict() for state in states], indent=2))
        return
    for artifact, command, state, why in states:
        click.echo(f"{command:<14}{artifact + '.h5':<15}{state:<9}{why}".rstrip())


@click.command()
@click.argument("artifact", required=False)
@work_option
@click.option("--tag", help="Show this tag's words and related tags.")
@click.option("--photo", help="Show this photo's scores and neighbours; with --tag, the reasons.")
@json_option
def inspect(
    artifact: str | None, work: Path, tag: str | None, photo: str | None, as_json: bool
) -> None:
    """Describe an artifact, a tag or a photo.

    ARTIFACT is a name that `retag status` lists. With nothing named, the settings are shown.
    """
    facts = api.inspect(work, artifact, tag=tag, photo=photo)
    if as_json:
        click.echo(json.dumps(facts, indent=2))
    else:
        _outline(facts)


@click.command()
@click.argument("query", nargs=-1, required=True)
@work_option
@click.option(
    "--top", type=click.IntRange(min=1), default=api.RANKED, show_default=True, help="How many."
)
def rank(query: tuple[str, ...], work: Path, top: int) -> None:
    """List the best photos for a tag, for any words, or like a photo.

    A photo is one of the collection, by its name there, or any file.
    """
    for photo, score in api.rank(" ".join(query), work, top=top):
        click.echo(f"{photo}\t{score:.6g}")


def _outline(facts: dict[str, Any], indent: str = "") -> None:
    for name, value in facts.items():
        if value and isinstance(value, dict):
            click.echo(f"{indent}{name}:")
            _outline(value, indent + "  ")
        elif isinstance(value, list | dict):
            click.echo(f"{indent}{name}: {', '.join(map(str, value)) or 'none'}")
        else:
            click.echo(f"{indent}{name}: {f'{value:.4g}' if isinstance(value, float) else value}")
