"""Keeps the work folder in step with a review, in the background."""

import logging
import threading
from contextlib import suppress

from retag.errors import RetagError
from retag.pipeline.answers import catch_up
from retag.pipeline.runner import require_consistent
from retag.pipeline.table import write_table
from retag.pipeline.work import Work
from retag.store.folder import locked

log = logging.getLogger(__name__)

QUIET_SECONDS = 2
"""tags.csv is written whole, so that waits for a pause in the answers."""


class Keeper:
    def __init__(self, work: Work) -> None:
        self._root = work.root
        self._timer: threading.Timer | None = None
        self.writing = threading.RLock()
        """Held while this program holds the work folder."""
        self._behind = self._ruled = False

    def write_soon(self, ruled: bool = False) -> None:
        """A ruling can change other tags, so after one the run is made again."""
        self._behind = True
        self._ruled |= ruled
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(0 if ruled else QUIET_SECONDS, self._try_writing)
        self._timer.daemon = True
        self._timer.start()

    def catch_up(self) -> None:
        with self.writing, locked(self._root):
            catch_up(Work.reading(self._root))

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._try_writing()
        if self._behind:
            log.warning("The verdicts are saved, but tags.csv shows them only after `retag run`.")

    def _try_writing(self) -> None:
        """If a run holds the folder, the next answer or the end of the review tries again."""
        with self.writing, suppress(RetagError, OSError):
            if self._behind:
                self._write()

    def _write(self) -> None:
        with locked(self._root):
            work = Work.reading(self._root)
            require_consistent(work, "decisions")
            ruled, self._behind, self._ruled = self._ruled, False, False
            try:
                if not (ruled and catch_up(work)):
                    write_table(work)
            except BaseException:
                self._behind, self._ruled = True, self._ruled or ruled
                raise
