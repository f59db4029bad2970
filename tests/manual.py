"""Runs the `console` blocks of the manual, as a reader would type them in a fresh checkout.

`python -m tests.manual PAGE...` writes what the commands print now into the pages.
"""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from itertools import zip_longest
from pathlib import Path

from tests.helpers import REPOSITORY, SAMPLE

BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
"""A command, with its continuation lines, and the output that the page shows for it."""
INCIDENTAL = re.compile(r"^(Downloading|Preparing the model|.* a second\b).*\n", re.MULTILINE)
"""Lines that depend on the machine and its caches, which the pages leave out."""
FIGURE = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
SUBJECT = "(?:balloons|bricks|clouds|fence|flowers|grass|houses|pebbles|rain|stars|trees|waves)"
BY_CHANCE = {
    r"\w+ \(([\d.]+)\)(, \w+ \([\d.]+\))*( and \d+ more)?": r"TAG (\1)",  # a ranking's first
    rf"(?<!^\| )\b{SUBJECT}\b": "TAG",  # but not as the heading of a table's row
    r"scene\d+": "PHOTO",
    r"\b(alpha|beta|votes) [\d.]+(?=,| +\|)": r"\1",  # the winner of a parameter search
    r"(127\.0\.0\.1):\d+": r"\1",
    r"([ -])\1+": r"\1",  # the widths of columns
}
"""What processors that round differently may change, since it depends on the order of near ties."""


class Terminal:
    """A shell in a folder that holds a copy of sample_data, with `retag` on its path."""

    def __init__(self, folder):
        self.folder = folder
        shutil.copytree(SAMPLE, folder / "sample_data")
        program = folder / "bin/retag"
        program.parent.mkdir()
        program.write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m retag "$@"\n')
        program.chmod(0o755)
        (folder / "bin/xdg-open").symlink_to(shutil.which("true"))
        modules = filter(None, (str(REPOSITORY), os.environ.get("PYTHONPATH")))
        self.variables = os.environ | {
            "PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.pathsep.join(modules),
        }

    def type(self, command):
        """Returns all that the command prints. It must succeed."""
        if assignment := re.fullmatch(r"export (\w+)=(\S+)", command):
            self.variables[assignment[1]] = assignment[2]
            return ""
        process = subprocess.Popen(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        with process:
            printed = ""
            for line in process.stdout:
                printed += line
                if "Ctrl-C" in line:  # the review page is served until it is stopped
                    process.send_signal(signal.SIGTERM)
        assert process.returncode == 0, f"{command}\n{printed}"
        return printed.replace(f"{self.folder}/", "").expandtabs()


def steps(page):
    """Each command of the page, with the output that is shown for it."""
    return [step for block in BLOCK.findall(page.read_text()) for step in STEP.findall(block)]


def as_shown(printed, shown):
    """The output as a page would show it. Where that ends in `...`, it keeps its length."""
    lines = INCIDENTAL.sub("", printed).splitlines(keepends=True)
    if shown.splitlines()[-1:] == ["..."]:
        lines = [*lines[: shown.count("\n") - 1], "...\n"]
    return "".join(lines)


def differences(shown, printed):
    """Each line of the page that the output does not bear out, beside the line that was printed."""
    pairs = zip_longest(shown.splitlines(), as_shown(printed, shown).splitlines())
    return [pair for pair in pairs if None in pair or not agree(*pair)]


def agree(*lines):
    """Whether two lines have the same words, and figures as close as those of two processors.

    With other vector instructions SIFT's codebook comes out differently. That moved the sample's
    counts by up to 12%, its means by 0.033, and the measures of one tag by 0.08.
    """
    for pattern, replacement in BY_CHANCE.items():
        lines = [re.sub(pattern, replacement, line) for line in lines]
    if FIGURE.split(lines[0]) != FIGURE.split(lines[1]):
        return False
    for_shares = 0.12 if re.search(f"TAG|{SUBJECT}", lines[0]) else 0.05
    for figures in zip(*map(FIGURE.findall, lines), strict=True):
        low, high = sorted(float(figure.replace(",", "")) for figure in figures)
        is_share = high <= 1 and "." in figures[0]
        if high - low > (for_shares if is_share else max(0.15 * high, 2)):
            return False
    return True


def refresh(page):
    def run_step(step):
        command, shown = step.groups()
        return f"$ {command}\n{as_shown(terminal.type(command), shown)}"

    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(Path(folder))
        page.write_text(BLOCK.sub(lambda block: STEP.sub(run_step, block[0]), page.read_text()))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
