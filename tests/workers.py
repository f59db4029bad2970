"""Worker processes that last for the whole test session.

Most runs in the tests take less time than their workers need to start. Commands in processes of
their own, which are the ones that are killed or crash, start workers as usual.
"""

import pytest

from retag.pipeline import pool
from retag.system import processes


@pytest.fixture(scope="session", autouse=True)
def lasting_workers():
    executors = {}

    class Lasting(processes.Processes):
        def __init__(self, jobs):
            self.jobs, self.executor = jobs, executors.get(jobs) or self._start(jobs)

        def __exit__(self, *_):
            executors[self.jobs] = self.executor

    with pytest.MonkeyPatch.context() as patch:
        for module in (pool, processes):
            patch.setattr(module, "Processes", Lasting)
        yield
    for executor in executors.values():
        executor.shutdown(kill_workers=True)
