"""Times a call, or a whole command with its peak memory."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE
from threading import Event, Thread
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    gib: float
    """The peak memory of all the command's processes together, sampled five times a second."""
    messages: str


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def processor_seconds(call: Callable[[], object]) -> float:
    call()
    start = time.process_time()
    call()
    return time.process_time() - start


def python(*arguments: object, folder: Path | None = None) -> Cost:
    """Run a new interpreter. What it prints is dropped; its messages are shown if it fails."""
    start, ended, sizes = time.perf_counter(), Event(), []
    command = [sys.executable, *map(str, arguments)]
    process = psutil.Popen(command, stdout=DEVNULL, stderr=PIPE, cwd=folder)

    def watch_memory() -> None:
        while not ended.wait(0.2):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                sizes.append(sum(member.memory_info().rss for member in family))

    Thread(target=watch_memory, daemon=True).start()
    messages = process.stderr.read().decode()
    _, status, usage = os.wait4(process.pid, 0)
    ended.set()
    if status:
        sys.exit(messages)
    gib = max(sizes, default=0) / 2**30
    return Cost(time.perf_counter() - start, sum(usage[:2]), gib, messages)


def retag(*arguments: object, folder: Path | None = None) -> Cost:
    """Run a command. A `folder` that holds another release of retag runs that one."""
    return python("-m", "retag", *arguments, folder=folder)
