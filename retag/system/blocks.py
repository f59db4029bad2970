"""Work on a long table block by block, with the same result for any number of threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from threadpoolctl import threadpool_limits

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")
R = TypeVar("R")


class Matrix(Protocol):
    """A table that is read and written by slices: an array, or one that stays on disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> "np.dtype": ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Any: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...


def blocks(length: int, size: int) -> list[slice]:
    """Return the slices that cut `length` items into blocks of `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_blocks(function: Callable[[slice], R], length: int, size: int, jobs: int) -> Iterator[R]:
    """Yield `function(block)` for each of the `blocks`, in order, computed on `jobs` threads."""
    return map_ahead(function, blocks(length, size), jobs)


def map_ahead(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Yield `function(item)` in order, computing only a few items ahead.

    BLAS rounds differently for each of its thread counts, so it gets one thread an item.
    """
    ahead: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        with threadpool_limits(1):
            for item in items:
                ahead.append(pool.submit(function, item))
                if len(ahead) > jobs:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long item
