"""The commands that only look: `status`, `inspect` and `rank`."""

import json
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.completion import complete_tag
from retag.commands.options import COUNT, json_option, work_option
from retag.commands.output import is_terminal, print_table


@click.command()
@work_option
@click.option("--scan", is_flag=True, help="Check even a large collection for changed files.")
@json_option
def status(work: Path, scan: bool, as_json: bool) -> None:
    """Show which stages are done, stale or missing, and why."""
    states = api.status(work, scan=scan)
    if as_json:
        click.echo(json.dumps([state._asdict() for state in states], indent=2))
        return
    headings = [("stage", "file", "state", "reason")] if is_terminal() else []
    rows = [(state.command, f"{state.artifact}.h5", state.state, state.why) for state in states]
    for row in [*headings, *rows]:
        click.echo("{:<14}{:<15}{:<9}{}".format(*row).rstrip())


@click.command()
@click.argument("artifact", required=False)
@work_option
@click.option("--tag", shell_complete=complete_tag, help="Show what was learned of this tag.")
@click.option("--photo", help="Show this photo's scores and neighbours; with --tag, the reasons.")
@json_option
def inspect(
    artifact: str | None, work: Path, tag: str | None, photo: str | None, as_json: bool
) -> None:
    """Show the settings, or the details of a tag, photo or file.

    ARTIFACT is a file that `retag status` lists. With nothing named, the settings are shown.
    """
    details = api.inspect(work, artifact, tag=tag, photo=photo)
    if as_json:
        click.echo(json.dumps(details, indent=2))
    else:
        _outline(details)


@click.command()
@click.argument("query", nargs=-1, required=True, shell_complete=complete_tag)
@work_option
@click.option("--top", type=COUNT, default=api.RANKED, show_default=True, help="List this many.")
def rank(query: tuple[str, ...], work: Path, top: int) -> None:
    """Find photos by a tag, by any words, or by a similar photo.

    QUERY may be a photo's path within the collection, or the path of any other photo.
    """
    ranked = api.rank(" ".join(query), work, top=top)
    print_table(("photo", "score"), ((photo, f"{score:.6g}") for photo, score in ranked))


def _outline(details: dict[str, Any], indent: str = "") -> None:
    for name, value in details.items():
        if value and isinstance(value, dict):
            click.echo(f"{indent}{name}:")
            _outline(value, indent + "  ")
        elif isinstance(value, list | dict):
            click.echo(f"{indent}{name}: {', '.join(map(str, value)) or 'none'}")
        else:
            click.echo(f"{indent}{name}: {f'{value:.4g}' if isinstance(value, float) else value}")
