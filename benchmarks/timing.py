"""Times a call, or a whole command with its peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    gib: float
    """The peak resident memory of the largest process."""


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def processor_seconds(call: Callable[[], object]) -> float:
    call()
    start = time.process_time()
    call()
    return time.process_time() - start


def python(*arguments: object) -> Cost:
    """Run a new interpreter. What it prints is dropped; its messages are shown if it fails."""
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    messages = process.stderr.read() if process.stderr else b""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages.decode())
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - start, usage.ru_maxrss * unit / 2**30)


def together(*arguments: object, folder: Path | None = None) -> tuple[Cost, str]:
    """Like `python`, with the memory of all its processes added up, and its messages."""
    start, peak = time.perf_counter(), 0
    with TemporaryFile() as said:
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=said, cwd=folder)
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.1)
        said.seek(0)
        messages = said.read().decode()
    if process.returncode:
        sys.exit(messages)
    return Cost(time.perf_counter() - start, peak / 2**30), messages


def retag(*arguments: object) -> Cost:
    return python("-m", "retag", *arguments)
