"""The available memory and disk, so that too large a job is refused before it starts."""

import shutil
from pathlib import Path

import psutil

from retag.errors import RetagError

GIB = 2**30
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def usable_memory() -> int:
    """Return the least of the machine's memory, a container's share and `ulimit -v`, in bytes."""
    caps = [psutil.virtual_memory().total]
    if CONTAINER_LIMIT.exists() and (share := CONTAINER_LIMIT.read_text().strip()).isdigit():
        caps.append(int(share))
    if hasattr(psutil, "RLIMIT_AS"):
        caps.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(cap for cap in caps if cap > 0)


def check_memory(size: float, what: str, remedy: str) -> None:
    """Raise RetagError if `size` bytes do not fit. The message names `what` and the `remedy`."""
    if size > (usable := usable_memory()):
        raise RetagError(
            f"{what} would take {size / GIB:,.1f} GiB of memory, "
            f"and there is {usable / GIB:,.1f} GiB; {remedy}"
        )


def check_disk(folder: Path, size: float, what: str) -> None:
    """Raise RetagError if the disk of `folder` has fewer than `size` bytes free for `what`."""
    if size > (free := shutil.disk_usage(folder).free):
        raise RetagError(
            f"{what} would take {size / GIB:,.2f} GiB in {folder}, which has {free / GIB:,.2f} GiB "
            "left; free some room and run again, to go on from here"
        )
