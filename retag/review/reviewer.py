"""Keeps what the page shows in step with the work folder, which other programs may change too."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.pipeline.runner import is_consistent
from retag.review.guide import Guide
from retag.review.state.background import BackgroundWriter, needs_relearning
from retag.review.state.suggestions import Reply, Suggestions
from retag.sources.folder import stamp
from retag.tidy.proposals import Proposal
from retag.workdir.artifacts.artifact import digest
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.history.database import FILE as HISTORY_FILE
from retag.workdir.history.steps import Naming
from retag.workdir.work import Work


class Reviewer:
    """Takes no lock on the work folder: a run may go on beside it, and is shown once it ends."""

    def __init__(self, work: Work) -> None:
        self.root, self._jobs = work.root, work.jobs
        self.library = digest(str(work.root.resolve()))
        """Tells this work folder from another that is later served at the same address."""
        self.proposals: tuple[object, list[Proposal]] = None, []
        """The plan of `retag tidy` that was last shown, after the state that it was made of."""
        self._lock = threading.RLock()
        self.writer = BackgroundWriter(work)
        self._load()
        if _is_newer(work.root / HISTORY_FILE, work.root / TABLE_FILE):  # a review was cut short
            self.writer.write_soon()

    def _load(self) -> None:
        stamps, suggestions = self._stamps(), Suggestions(Work.reading(self.root, self._jobs))
        self._suggestions, self._loaded = suggestions, stamps
        self.guide, self.run = Guide(suggestions), suggestions.run
        made_of = [suggestions.rescorer.fingerprint(), self.run.collection, self.run.basis]
        self._run_digest = digest(made_of)
        self._relearning, self._checked_for = False, None

    def _stamps(self) -> list[str]:
        return [stamp(self.root / name) for name in (SETTINGS_FILE, "features.h5", "decisions.h5")]

    @contextmanager
    def reading(self) -> Iterator[Suggestions]:
        """Yield the last finished run, with all that has been said since."""
        with self._lock:
            if self._stamps() != self._loaded:
                with suppress(RetagError):  # another run has begun
                    if is_consistent(self.run.work, "decisions"):
                        self._load()
            self._suggestions.sync()
            self._relearn_if_needed([Naming(self.root).basis, self._suggestions.listed_rulings])
            yield self._suggestions

    def _relearn_if_needed(self, tag_changes: Any) -> None:
        if tag_changes != self._checked_for or (self._relearning and not self.writer.is_busy):
            self._checked_for = tag_changes
            with suppress(RetagError):
                was_running = self._relearning and self.writer.is_busy
                self._relearning = needs_relearning(Work.reading(self.root)) or was_running
            if self._relearning:
                self.writer.write_soon(relearn=True)

    def status(self) -> Reply:
        with self.reading():
            return self.status_as_read()

    def status_as_read(self) -> Reply:
        """Return what tells the page whether it is up to date.

        `revision` changes with anything that the page shows of photos and tags.
        """
        last, undone, exports = self._suggestions.answers.progress
        return {
            "library": self.library,
            "run": self._run_digest,
            "basis": self.run.basis,
            "revision": digest([self._run_digest, last, sorted(undone), self._relearning]),
            "relearning": self._relearning,
            "exports": exports,
        }

    def close(self) -> None:
        self.writer.close()


def _is_newer(path: Path, other: Path) -> bool:
    return path.exists() and (not other.exists() or other.stat().st_mtime <= path.stat().st_mtime)
