"""Runs a stage's tasks on this machine's threads or processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from retag.errors import RetagError, require
from retag.pipeline.plan import STAGES
from retag.pipeline.work import Work
from retag.store.artifact import Record
from retag.store.chunks import Chunks
from retag.system.blocks import map_ahead
from retag.system.progress import progress

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
WORKER_ENV = {
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONFAULTHANDLER": "",  # or loky would print a crashed decoder's stack
    # Else glibc hands each photo's pyramids back to the system, and pages them in again.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**28),
}


def run_chunks(
    work: Work,
    record: Record,
    function: Callable[[T], Mapping[str, Any]],
    count: int,
    task: Callable[[int], T],
    unit: str,
) -> Chunks:
    """Save `function(task(i))` as chunk i, for each i below `count` that is not there yet.

    On this machine the tasks share threads, so `function` should free the GIL.
    """
    chunks = work.chunks(record)
    missing = [number for number in range(count) if number not in chunks]
    with progress(STAGES[record.artifact].command, count, unit, count - len(missing)) as bar:
        results = _run_tasks(work, function, map(task, missing))
        for number, arrays in zip(missing, results, strict=True):
            chunks.save(number, arrays)
            bar.update()
    return chunks


def run_guarded(
    work: Work, function: Callable[[Sequence[T]], R], batches: Iterable[Sequence[T]]
) -> Iterator[tuple[Sequence[T], R | None]]:
    """Yield each batch with `function(batch)`, computed where a crash cannot harm the run.

    A batch that kills its process is tried again item by item. An item that does so gives None.
    """
    with _Cluster(work.scheduler) if work.scheduler else _Processes(work.jobs) as pool:
        for batch, result in _in_order(pool, function, batches):
            if result is None and len(batch) > 1:
                yield from _in_order(pool, function, [[item] for item in batch])
            else:
                yield batch, result


def _run_tasks(work: Work, function: Callable[[T], R], tasks: Iterable[T]) -> Iterator[R]:
    if not work.scheduler:
        yield from map_ahead(function, tasks, work.jobs)
        return
    with _Cluster(work.scheduler) as cluster:
        for _, result in _in_order(cluster, function, tasks):
            if result is None:
                raise RetagError("a task kept killing its Dask workers; do they lack memory?")
            yield result


def _in_order(
    pool: "_Processes | _Cluster", function: Callable[[T], R], tasks: Iterable[T]
) -> Iterator[tuple[T, R | None]]:
    running: deque[tuple[T, Any]] = deque()
    call = partial(_with_one_thread, function)
    for task in tasks:
        running.append((task, pool.submit(call, task)))
        while len(running) > 2 * pool.size():
            yield running[0][0], pool.result(call, *running.popleft())
    while running:
        yield running[0][0], pool.result(call, *running.popleft())


def _with_one_thread(function: Callable[[T], R], task: T) -> R:
    with threadpool_limits(1):
        return function(task)


class _Processes:
    def __init__(self, jobs: int) -> None:
        self.jobs, self.executor = jobs, self._start(jobs)

    def __enter__(self) -> "_Processes":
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
        """One crash fails every task in the pool, so each is tried again by itself."""
        try:
            return future.result()
        except BrokenExecutor:
            with _Processes(1) as alone:
                try:
                    return alone.submit(call, task).result()
                except BrokenExecutor:
                    return None

    @staticmethod
    def _start(jobs: int) -> Any:
        from loky import ProcessPoolExecutor

        resource_tracker.ensure_running()  # started with the workers, it would unblock SIGINT
        return ProcessPoolExecutor(
            jobs, initializer=_follow, initargs=[os.getpid()], env=WORKER_ENV
        )


class _Cluster:
    def __init__(self, address: str) -> None:
        self.dask = require("distributed", "cluster", "--scheduler")
        try:
            self.client = self.dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise RetagError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    def __enter__(self) -> "_Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.client.close()

    def size(self) -> int:
        return max(sum(self.client.nthreads().values()), 1)

    def submit(self, call: Callable[[T], R], task: T) -> Any:
        # Bound together, so that Dask does not look for keys and tasks inside the argument.
        return self.client.submit(partial(call, task), pure=False)

    def result(self, _call: object, _task: object, future: Any) -> Any:
        """Dask itself moves a lost worker's tasks to the others, up to three times."""
        try:
            return future.result()
        except self.dask.KilledWorker:
            return None
        except self.dask.client.FutureCancelledError:
            raise RetagError("the Dask scheduler is gone; what was finished is kept") from None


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
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        afterwards.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield


def _follow(parent: int) -> None:
    """End this worker when its parent is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
