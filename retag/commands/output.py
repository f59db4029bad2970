"""How commands print tables, and the commands that they suggest running next."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import click

from retag.commands.options import WORK_VARIABLE


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns under headings on a terminal, and bare tab-separated rows in a pipe."""
    cells = [[str(cell) for cell in row] for row in rows]
    if is_terminal():
        lines = aligned([headings, *cells]) if cells else ()
    else:
        lines = ("\t".join(row).rstrip("\t") for row in cells)
    for line in lines:
        click.echo(line)


def is_terminal() -> bool:
    """Return whether a person reads the standard output, and not another program."""
    return sys.stdout.isatty()


def aligned(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """Yield each row as a line, with every column as wide as its widest cell."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield printable("  ".join(map(str.ljust, row, widths))).rstrip()


def printable(line: str) -> str:
    """Return the line without control characters, so that no tag can command the terminal."""
    return "".join(" " if c < " " or "\x7f" <= c <= "\x9f" else c for c in line)


def command_line(command: str, work: Path, *arguments: object) -> str:
    """Return a retag command, quoted for the shell. It has no --work if RETAG_WORK gives that."""
    from_environment = os.environ.get(WORK_VARIABLE)
    is_known = from_environment and Path(from_environment).resolve() == work.resolve()
    folder = [] if is_known else ["--work", str(work)]
    return shlex.join(["retag", command, *folder, *map(str, arguments)])
