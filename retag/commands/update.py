"""`update`: from new photos to their keywords in one command, as for cron."""

import logging
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.export import changes_option, finish, ignore_option, only_option, tell
from retag.commands.options import jobs_option, work_option
from retag.errors import UsageError


@click.command()
@work_option
@click.option("--xmp", is_flag=True, help="Write XMP sidecars.")
@click.option("--embed", is_flag=True, help="Write the keywords into the photos themselves.")
@changes_option
@only_option
@ignore_option
@jobs_option
def update(work: Path, xmp: bool, embed: bool, jobs: int | None, **options: Any) -> None:
    """Run on what is new, and export.

    It asks nothing and prints nothing unless a file changes or there is trouble, so it suits cron.
    """
    if xmp == embed:
        raise UsageError("give either --xmp or --embed")
    logging.getLogger("retag").setLevel(logging.WARNING)
    api.run(None, work, jobs=jobs)
    outcome = (api.export_embedded if embed else api.export_xmp)(work, **options)
    if outcome.changed or outcome.refused:
        tell(outcome, False, "written", "file" if embed else "sidecar")
        finish([outcome])
