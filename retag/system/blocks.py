"""Work on a long table block by block, with the same result for any number of threads."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import Any, Protocol, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

T = TypeVar("T")
R = TypeVar("R")


class Matrix(Protocol):
    """A table that is read and written by slices: an array, or one that stays on disk."""

    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> np.dtype: ...
    def __len__(self) -> int: ...
    def __getitem__(self, index: Any, /) -> Any: ...
    def __setitem__(self, index: Any, value: Any, /) -> None: ...


def blocks(length: int, size: int) -> list[slice]:
    """Return the slices that cut `length` items into blocks of `size`."""
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_blocks(function: Callable[[slice], R], length: int, size: int, jobs: int) -> Iterator[R]:
    """Yield `function(block)` for each of the `blocks`, in order, computed on `jobs` threads."""
    return map_ahead(function, blocks(length, size), jobs)


def stack_blocks(
    function: Callable[[slice], tuple[np.ndarray, ...]], length: int, size: int, jobs: int
) -> list[np.ndarray]:
    """Return each of the arrays that `function` gives, with the rows of all blocks joined."""
    parts = zip(*map_blocks(function, length, size, jobs), strict=True)
    return [np.concatenate(part) for part in parts]


def map_ahead(function: Callable[[T], R], items: Iterable[T], jobs: int) -> Iterator[R]:
    """Yield `function(item)` in order, computing only a few items ahead."""
    ahead: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(jobs)
    try:
        with one_blas_thread():
            for item in items:
                ahead.append(pool.submit(function, item))
                if len(ahead) > jobs:
                    yield ahead.popleft().result()
            while ahead:
                yield ahead.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C must not wait for a long item


def one_blas_thread() -> AbstractContextManager[object]:
    """Return a context in which BLAS has one thread. It rounds differently for each count."""
    return _thread_pools(len(sys.modules)).limit(limits=1)


@lru_cache(1)
def _thread_pools(_modules_imported: int) -> ThreadpoolController:
    """Search the loaded libraries. That is slow, and only an import can add one."""
    return ThreadpoolController()
