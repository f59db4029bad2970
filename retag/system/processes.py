"""Worker processes that leave Ctrl-C to their parent, end with it, and may crash."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from retag.errors import RetagError

T = TypeVar("T")
R = TypeVar("R")

WORKER_ENV = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONFAULTHANDLER": "",  # or loky would print a crashed decoder's stack
    # Else glibc hands each photo's pixels back to the system, and pages them in again.
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


class Processes:
    """A pool of worker processes that is started again after a crash."""

    def __init__(self, jobs: int) -> None:
        self.jobs, self.executor = jobs, self._start(jobs)

    def __enter__(self) -> "Processes":
        return self

    def __exit__(self, *_: object) -> None:
        self.executor.shutdown(kill_workers=True)

    def size(self) -> int:
        return self.jobs

    def submit(self, call: Callable[[T], R], task: T) -> Any:
        with _interrupts_held():
            try:
                return self.executor.submit(call, task)
            except BrokenExecutor:
                self.executor = self._start(self.jobs)
                return self.executor.submit(call, task)

    def result(self, call: Callable[[T], R], task: T, future: Any) -> R | None:
        """Return the result of a submitted task, or None if the task crashes its process.

        One crash fails every task in the pool, so each failed task is tried again by itself.
        """
        try:
            return future.result()
        except BrokenExecutor:
            with Processes(1) as alone:
                try:
                    return alone.submit(call, task).result()
                except BrokenExecutor:
                    return None

    @staticmethod
    def _start(jobs: int) -> Any:
        from loky import ProcessPoolExecutor

        if _can_block_signals():
            resource_tracker.ensure_running()  # started with the workers, it would unblock SIGINT
        return ProcessPoolExecutor(
            jobs, initializer=_follow, initargs=[os.getpid()], env=WORKER_ENV
        )


def apart_from_torch(call: Callable[[T], R], task: T) -> R:
    """Return `call(task)`, computed in another process if torch is installed.

    This is for faiss. It and torch each bring an OpenMP library, and on macOS the two clash.
    """
    if not find_spec("torch"):
        return call(task)
    with Processes(1) as alone:
        try:
            return alone.submit(call, task).result()
        except BrokenExecutor:
            raise RetagError("the search for alike photos crashed; does it lack memory?") from None


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Put Ctrl-C off, since a pool that is half started cannot be shut down.

    Workers that start now inherit a blocked SIGINT, and leave Ctrl-C to their parent. The block
    holds for this thread alone and another may take the signal, so the handler is swapped too.
    """
    with ExitStack() as afterwards:
        if threading.current_thread() is threading.main_thread():
            owed = afterwards.enter_context(ExitStack())
            handler = signal.signal(
                signal.SIGINT, lambda number, _: owed.callback(signal.raise_signal, number)
            )
            afterwards.callback(signal.signal, signal.SIGINT, handler)
        if _can_block_signals():
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _can_block_signals() -> bool:
    """Return False on Windows, where a worker therefore heeds Ctrl-C until it has started."""
    return hasattr(signal, "pthread_sigmask")


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end this worker when the parent is killed."""

    def watch() -> None:
        import psutil

        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
