"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest

from retag.pipeline import pool
from tests.helpers import copy_scenes, finish, plant, read_scores, start, wait_until

distributed = pytest.importorskip("distributed")

PAPER = ("--preset", "paper", "--min-uses", 3, "--words", 60, "--partition", 3)


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, a client of it, and the workers' processes."""
    contact = tmp_path / "scheduler.json"

    def dask(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", contact]
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        process = subprocess.Popen([*command, *local], cwd=tmp_path, stderr=subprocess.DEVNULL)
        stack.callback(process.wait)
        stack.callback(process.kill)
        return process

    with ExitStack() as stack:
        dask("scheduler", "--port", "0")
        workers = [dask("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield address, client, workers


def test_gives_the_local_result_even_when_a_worker_is_killed(retag, cluster, tmp_path):
    address, client, workers = cluster
    arguments = *copy_scenes(tmp_path / "source", 96), *PAPER
    retag("run", *arguments, "--work", tmp_path / "local")
    local = read_scores(tmp_path / "local")[2]

    retag("run", *arguments, "--work", tmp_path / "whole", "--scheduler", address)
    np.testing.assert_array_equal(read_scores(tmp_path / "whole")[2], local)
    executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(executed.values()) > 0
    assert sum(executed.values()) >= 96 // 16 + 1 + local.shape[1] + 3  # all four stages

    process = start("run", *arguments, "--work", tmp_path / "hurt", "--scheduler", address)
    wait_until(lambda: all(client.processing().values()))
    workers[0].kill()
    assert finish(process)[0] == 0
    np.testing.assert_array_equal(read_scores(tmp_path / "hurt")[2], local)


def test_a_scheduler_that_is_not_there(retag, tmp_path, monkeypatch):
    monkeypatch.setattr(pool, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        options = "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}", "--work", tmp_path / "work"
        result = retag("run", *plant(tmp_path / "source").arguments, *PAPER, *options, status=1)
    assert "cannot reach a Dask scheduler" in result.stderr
