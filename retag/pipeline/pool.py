"""Runs a stage's tasks on this machine's threads or processes, or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from retag.errors import RetagError, require
from retag.system.blocks import map_ahead, one_blas_thread
from retag.system.processes import Processes
from retag.system.progress import progress
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.chunks import Chunks
from retag.workdir.plan import STAGES
from retag.workdir.work import Work

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10


def run_chunks(
    work: Work,
    record: ArtifactRecord,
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
    batches = iter(batches)
    first = list(islice(batches, work.jobs))  # a process with no batch is not worth its start
    with _Cluster(work.scheduler) if work.scheduler else Processes(len(first) or 1) as pool:
        for batch, result in _in_order(pool, function, chain(first, batches)):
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
    pool: "Processes | _Cluster", function: Callable[[T], R], tasks: Iterable[T]
) -> Iterator[tuple[T, R | None]]:
    running: deque[tuple[T, Any]] = deque()
    for task in tasks:
        running.append((task, pool.submit(function, task)))
        while len(running) > 2 * pool.size():
            yield running[0][0], pool.result(function, *running.popleft())
    while running:
        yield running[0][0], pool.result(function, *running.popleft())


def _with_one_thread(function: Callable[[T], R], task: T) -> R:
    with one_blas_thread():
        return function(task)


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
        return self.client.submit(partial(_with_one_thread, call, task), pure=False)

    def result(self, _call: object, _task: object, future: Any) -> Any:
        """Return the task's result, or None if it killed a Dask worker on each of its tries."""
        try:
            return future.result()
        except self.dask.KilledWorker:
            return None
        except self.dask.client.FutureCancelledError:
            raise RetagError("the Dask scheduler is gone; what was finished is kept") from None
