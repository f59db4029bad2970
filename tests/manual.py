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
from pathlib import Path

from tests.helpers import REPOSITORY, SAMPLE

BLOCK = re.compile(r"(?<=```console\n).*?(?=```)", re.DOTALL)
STEP = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
"""A command, with its continuation lines, and the output that the page shows for it."""
INCIDENTAL = re.compile(r"^(Downloading|Preparing the model|.* a second\b).*\n", re.MULTILINE)
"""Lines that depend on the machine and its caches, which the pages leave out."""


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


def refresh(page):
    """A command whose shown output ends in `...` keeps the number of lines that it has."""

    def run_step(step):
        command, shown = step.groups()
        lines = INCIDENTAL.sub("", terminal.type(command)).splitlines(keepends=True)
        if shown.endswith("...\n"):
            lines = [*lines[: shown.count("\n") - 1], "...\n"]
        return f"$ {command}\n{''.join(lines)}"

    with tempfile.TemporaryDirectory() as folder:
        terminal = Terminal(Path(folder))
        page.write_text(BLOCK.sub(lambda block: STEP.sub(run_step, block[0]), page.read_text()))


if __name__ == "__main__":
    for name in sys.argv[1:]:
        refresh(Path(name))
