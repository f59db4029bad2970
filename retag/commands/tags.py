"""`tags`: shows what kind of thing each tag names, and lets the owner correct that."""

import json
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.completion import complete_tag
from retag.commands.options import json_option, work_option
from retag.commands.output import command_line, print_table
from retag.types import KINDS


@click.command()
@click.argument("names", nargs=-1, metavar="[TAG]...", shell_complete=complete_tag)
@work_option
@click.option(
    "--kind", type=click.Choice(KINDS, case_sensitive=False), help="Say what the tags name."
)
@click.option("--never", is_flag=True, help="Never suggest the tags.")
@click.option("--same", is_flag=True, help="Treat the tags as synonyms.")
@click.option("--apart", is_flag=True, help="Treat the tags as synonyms of no other tag.")
@click.option("--forget", is_flag=True, help="Take back your corrections of the tags.")
@json_option
def tags(
    names: tuple[str, ...], work: Path, kind: str | None, as_json: bool, **rulings: bool
) -> None:
    """Show how retag treats each tag and why, or correct that.

    Only a tag of the kind "subject" is suggested by what a photo shows. In a pipe, the columns are
    the tag, its kind, its uses, additions and removals, the reason, and its synonyms.
    """
    if kind or any(rulings.values()):
        api.rule(work, *names, kind=kind, **rulings)
        click.echo(f"Saved. Next, apply it: {command_line('run', work)}", err=True)
        return
    summary, wanted = api.summary(work), set(api.find_tags(work, *names))
    rows: list[dict[str, Any]] = [
        about._asdict() | {"uses": counts.uses, "added": counts.added, "removed": counts.removed}
        for counts, about in zip(summary.tags, summary.descriptions, strict=True)
        if not names or about.tag in wanted
    ]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    fields = ("tag", "kind", "uses", "added", "removed", "reason")
    print_table(
        ("tag", "kind", "uses", "to add", "to remove", "reason", "synonyms"),
        ([*(row[name] for name in fields), " = ".join(row["same"])] for row in rows),
    )
