"""Work on a long table block by block, with the same result for any number of threads."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")


def blocks(length: int, size: int) -> list[slice]:
    return [slice(start, min(start + size, length)) for start in range(0, length, size)]


def map_blocks(function: Callable[[slice], T], length: int, size: int, jobs: int) -> Iterator[T]:
    """Yield `function(block)` in order, computing only a few blocks ahead.

    BLAS rounds differently for each of its thread counts, so it gets one thread a block.
    """
    ahead: deque[Future[T]] = deque()
    with threadpool_limits(1), ThreadPoolExecutor(jobs) as pool:
        for block in blocks(length, size):
            ahead.append(pool.submit(function, block))
            if len(ahead) > jobs:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()
