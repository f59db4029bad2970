"""Stops a command at one of its writes, as a kill would, or acts just before that write."""

import os
import sqlite3
import threading
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest


class Cut(BaseException):
    pass


def run_here(monkeypatch):
    """Tasks run in this process: to start a worker takes longer than all else."""

    def run_guarded(work, function, batches, *_, **__):
        return ((batch, function(batch)) for batch in batches)

    monkeypatch.setattr("retag.pipeline.stages.scan.run_guarded", run_guarded)
    monkeypatch.setattr(
        "retag.methods.neighbours.apart_from_torch", lambda call, *args: call(*args)
    )


@contextmanager
def before_each_write(act):
    """Calls `act` before a file is flushed, renamed or deleted, and before a database commits."""

    class Connection(sqlite3.Connection):
        def __exit__(self, kind, *rest):
            if self.in_transaction and kind is None:
                act("commit")  # closing the connection rolls it back
            return super().__exit__(kind, *rest)

    one_at_a_time = threading.RLock()  # files are flushed side by side

    def announced(name, function, path, *arguments, **options):
        if name != "unlink" or os.path.lexists(path):
            with one_at_a_time:
                act(name)
        return function(path, *arguments, **options)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Connection))
        patch.setattr(os, "fsync", partial(announced, "fsync", os.fsync))
        for name in ("replace", "unlink"):
            call = partial(announced, name, getattr(Path, name))
            patch.setattr(Path, name, lambda *args, call=call, **options: call(*args, **options))
        yield


def cut_off(command, at):
    """Neither the write of that number nor any after it happens. Returns whether it came to it."""
    count = 0

    def act(name):
        nonlocal count
        count += name != "fsync"
        if count > at:
            raise Cut

    with suppress(Cut), before_each_write(act):
        command()
    return count > at
