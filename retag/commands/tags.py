"""`tags`: what each tag was taken for, and the owner's word against that."""

import json
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import json_option, work_option
from retag.types import KINDS


@click.command()
@click.argument("names", nargs=-1, metavar="[TAG]...")
@work_option
@click.option(
    "--kind", type=click.Choice(KINDS, case_sensitive=False), help="The tags are of this kind."
)
@click.option("--never", is_flag=True, help="Never suggest the tags.")
@click.option("--same", is_flag=True, help="The tags mean the same.")
@click.option("--apart", is_flag=True, help="The tags mean the same as no other.")
@click.option("--forget", is_flag=True, help="Take back all that you have ruled of the tags.")
@json_option
def tags(
    names: tuple[str, ...], work: Path, kind: str | None, as_json: bool, **rulings: bool
) -> None:
    """List what each tag was taken for, and why; or overrule that.

    The columns are the tag, its kind, its uses, additions and removals, the reason, and the tags
    that mean the same. Only a subject is suggested by what a picture shows.
    """
    if kind or any(rulings.values()):
        api.rule(work, *names, kind=kind, **rulings)
        click.echo("Saved. `retag run` applies it.", err=True)
        return
    summary, wanted = api.summary(work), set(api.find_tags(work, *names))
    rows: list[dict[str, Any]] = [
        own._asdict() | {"uses": counts.uses, "added": counts.added, "removed": counts.removed}
        for counts, own in zip(summary.tags, summary.descriptions, strict=True)
        if not names or own.tag in wanted
    ]
    if as_json:
        click.echo(json.dumps(rows, indent=2))
        return
    for row in rows:
        fields = [row[name] for name in ("tag", "kind", "uses", "added", "removed", "reason")]
        click.echo("\t".join(map(str, [*fields, " = ".join(row["same"])])).rstrip("\t"))
