"""The command line: options, messages and exit codes."""

import errno
import io
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from retag.errors import RetagError, UsageError

COMMANDS = {
    "run": "pipeline:run",
    "extract": "pipeline:extract",
    "codebook": "pipeline:codebook",
    "subvocab": "pipeline:subvocab",
    "build-graphs": "pipeline:build_graphs",
    "tagsim": "pipeline:tagsim",
    "solve": "pipeline:solve",
    "decide": "pipeline:decide",
    "predict": "pipeline:predict",
    "prune": "pipeline:prune",
    "tags": "tags:tags",
    "suspects": "suspects:suspects",
    "tidy": "tidy:tidy",
    "review": "review:review",
    "answers": "review:answers",
    "report": "review:report",
    "export": "export:export",
    "update": "update:update",
    "status": "queries:status",
    "inspect": "queries:inspect",
    "rank": "queries:rank",
    "evaluate": "research:evaluate",
    "compare": "research:compare",
    "reproduce": "research:reproduce",
    "download": "research:download",
}
"""Where each command lives, in the order of the help. A module is imported when it is needed."""


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module, name = COMMANDS[cmd_name].split(":")
        return getattr(import_module(f"retag.commands.{module}"), name)

    def invoke(self, ctx: click.Context) -> Any:
        """Turn what a user can mend into one line."""
        try:
            return super().invoke(ctx)
        except UsageError as error:
            raise click.UsageError(str(error)) from None
        except RetagError as error:
            raise click.ClickException(str(error)) from None
        except MemoryError:
            raise click.ClickException("out of memory; try fewer --jobs, tags or photos") from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            raise click.ClickException(_explain(error)) from None


class Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        clear_bar = "\r\033[K" if sys.stderr.isatty() else ""
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(clear_bar + label + record.getMessage(), err=True)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="retag")
def cli() -> None:
    """Repair the tags of a photo collection: add what is missing, and flag what is wrong.

    Begin with `retag run PHOTOS --work DIR`. Only `export --embed` changes photos.
    """
    log = logging.getLogger("retag")
    log.setLevel(logging.INFO)
    log.handlers, log.propagate = [Messages()], False


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a tag's letters
    # The quick exit below leaves the workers' semaphores to their tracker, which need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    try:
        cli(prog_name="retag")
    except SystemExit as end:
        if not end.code:
            raise
        # After a failure or Ctrl-C, do not wait for threads that are deep in compiled code.
        sys.stderr.flush()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(end.code if isinstance(end.code, int) else 1)


def _explain(error: OSError) -> str:
    """HDF5's own messages run to several lines, of which only the number matters."""
    cause = os.strerror(error.errno) if error.errno else str(error).splitlines()[0]
    place = f"{error.filename}: " if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return place + cause + ("; free some room and run again, to go on from here" if full else "")
