"""Brings tags.csv and the run up to date with a review, in the background."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from retag.errors import RetagError
from retag.pipeline import runner
from retag.pipeline.relearning import catch_up, learns_at_once
from retag.pipeline.table import write_table
from retag.workdir.folder import locked
from retag.workdir.work import Work

log = logging.getLogger(__name__)

QUIET_SECONDS = 2
"""tags.csv is written whole, so that waits for a pause in the answers."""


def needs_relearning(work: Work) -> bool:
    """Return whether a ruling or a tidying has outdated the results until the next run."""

    def is_stale(*look_at: str) -> bool:
        return any(s.state in ("stale", "missing") for s in runner.states(work, set(look_at)))

    return (
        is_stale("knowledge" if learns_at_once(work) else "rulings", "tidying") and not is_stale()
    )


def update_results(work: Work) -> None:
    """Make the run that the page shows, or else only tags.csv. The caller holds the folder."""
    if not catch_up(work):
        write_table(work)


class BackgroundWriter:
    """Writes once the answers pause, so that no answer waits for it."""

    def __init__(self, work: Work) -> None:
        self._root, self._jobs = work.root, work.jobs
        self._timer: threading.Timer | None = None
        self.lock = threading.RLock()
        """Held while this program holds the work folder."""
        self._behind = self._relearn = False

    @property
    def is_busy(self) -> bool:
        return bool(self._timer and self._timer.is_alive())

    def write_soon(self, relearn: bool = False) -> None:
        """Rewrites tags.csv after a pause; with `relearn`, makes the run again at once."""
        self._behind = True
        self._relearn |= relearn
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(0 if self._relearn else QUIET_SECONDS, self._try_writing)
        self._timer.daemon = True
        self._timer.start()

    @contextmanager
    def holding(self) -> Iterator[Work]:
        """Yields the work folder under its lock."""
        with self.lock, locked(self._root):
            yield Work.reading(self._root, self._jobs)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._try_writing()
        if self._behind:
            log.warning("The verdicts are saved, but tags.csv shows them only after `retag run`.")

    def _try_writing(self) -> None:
        """Write the results if they are behind the answers.

        If a run holds the folder, the next answer or the end of the review tries again.
        """
        with self.lock, suppress(RetagError, OSError):
            if self._behind:
                self._write()

    def _write(self) -> None:
        with self.holding() as work:
            runner.require_consistent(work, "decisions")
            relearn, self._behind, self._relearn = self._relearn, False, False
            try:
                is_ruled = any(s.state == "stale" for s in runner.states(work, {"rulings"}))
                (update_results if relearn or is_ruled else write_table)(work)
            except BaseException:
                self._behind, self._relearn = True, self._relearn or relearn
                raise
