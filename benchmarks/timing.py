"""Times a call, or a whole command with its peak memory."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    gib: float
    """The peak resident memory of the largest process."""


def seconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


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


def retag(*arguments: object) -> Cost:
    return python("-m", "retag", *arguments)
