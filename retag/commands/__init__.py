"""The command line: options, messages and exit codes."""

import errno
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

import click

from retag import __version__
from retag.commands.options import VERBOSE_HELP
from retag.errors import RetagError, UsageError

SECTIONS = {
    "Repair your tags": {
        "run": "pipeline",
        "review": "review",
        "export": "export",
        "update": "update",
        "tidy": "tidy",
        "tags": "tags",
        "rank": "queries",
    },
    "Clean a data set": {"suspects": "suspects", "report": "review", "predict": "pipeline"},
    "Look after a work folder": {
        "status": "queries",
        "inspect": "queries",
        "answers": "review",
        "prune": "pipeline",
        "completion": "completion",
    },
    "Measure methods": dict.fromkeys(("evaluate", "compare", "reproduce", "download"), "research"),
    "Run one stage of the papers' pipeline": dict.fromkeys(
        ("extract", "codebook", "subvocab", "build-graphs", "tagsim", "solve", "decide"), "pipeline"
    ),
}
"""The sections of the help. Each names its commands' modules, which are imported when needed."""
COMMANDS = {name: module for section in SECTIONS.values() for name, module in section.items()}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"retag.commands.{COMMANDS[cmd_name]}")
        return getattr(module, cmd_name.replace("-", "_"))

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, names in SECTIONS.items():
            commands = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [
                (f"{command.name:<{width}}", command.get_short_help_str(100))
                for command in commands
            ]
            with formatter.section(title):
                formatter.write_dl(rows)

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command. A failure that the user can mend becomes one line, not a traceback."""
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
    """Prints the log to standard error, over any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        clear_bar = "\r\033[K" if sys.stderr.isatty() else ""
        label = "Warning: " if record.levelno >= logging.WARNING else ""
        click.echo(clear_bar + label + record.getMessage(), err=True)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="retag", message="%(prog)s %(version)s")
@click.option("-v", "--verbose", is_flag=True, help=VERBOSE_HELP)
def cli(verbose: bool) -> None:
    """Repair the tags of a photo collection: add what is missing, and flag what is wrong.

    Begin with `retag run PHOTOS --work DIR`, and it tells you the next step. Your photos are
    changed only if you ask for that with --embed.
    """
    log = logging.getLogger("retag")
    log.setLevel(logging.DEBUG if verbose else logging.INFO)
    log.handlers, log.propagate = [Messages()], False


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal may lack a tag's letters
    # The quick exit below leaves the workers' semaphores to their tracker, which need not say so.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # or its idle threads keep cores busy
    gc.set_threshold(20_000)  # a run makes many small objects that last, and few cycles
    try:
        cli(prog_name="retag")
    except SystemExit as end:
        if not end.code:
            gc.freeze()  # or Python would search all modules for garbage before it ends
            raise
        # After a failure or Ctrl-C, do not wait for threads that are deep in compiled code.
        sys.stderr.flush()
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(end.code if isinstance(end.code, int) else 1)


def _explain(error: OSError) -> str:
    """Return one line for a failed read or write. HDF5's own messages run to several."""
    cause = os.strerror(error.errno) if error.errno else str(error).splitlines()[0]
    prefix = f"{error.filename}: " if error.filename else ""
    full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return prefix + cause + ("; free some room and run again, to go on from here" if full else "")
