"""What the review page reads and changes. Verdicts are saved at once; tags.csv follows them."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from retag.errors import RetagError
from retag.photos.thumbnail import photo_path
from retag.pipeline.runner import is_consistent, require_consistent
from retag.pipeline.table import write_table
from retag.pipeline.work import Work
from retag.results.explain import Explainer
from retag.review.server import serve
from retag.review.suggestions import Suggestions
from retag.sources.folder import stamp
from retag.store.folder import TABLE_FILE, locked
from retag.store.verdicts import Verdict, answered_since, record_verdicts, undo_verdicts

log = logging.getLogger(__name__)

ALIKE = 6
RELATED = 4
LEAST_RELATED = 0.1
"""Another tag is no reason unless this share of its photos have the suggested one."""
QUIET_SECONDS = 2
"""tags.csv is written whole, so that waits for a pause in the answers."""


def review(work: Work, port: int, ready: Callable[[str], None]) -> None:
    reviewer = Reviewer(work)
    try:
        serve(reviewer, port, ready)
    finally:
        reviewer.close()


class Reviewer:
    """Takes no lock on the work folder: a run may go on beside it, and is shown once it ends."""

    def __init__(self, work: Work) -> None:
        self._root = work.root
        self._lock = threading.RLock()
        self._table = _TableKeeper(work)
        self._load()
        if answered_since(work.root, work.root / TABLE_FILE):  # the last review was cut short
            self._table.write_soon()

    def _load(self) -> None:
        work, stamps = Work.reading(self._root), self._stamps()
        self._run, self._explainer, self._loaded = Suggestions(work), Explainer(work), stamps

    def _stamps(self) -> list[str]:
        return [stamp(self._root / f"{name}.h5") for name in ("features", "decisions")]

    def _latest(self) -> Suggestions:
        with self._lock:
            if self._stamps() != self._loaded and is_consistent(self._run.work, "decisions"):
                self._load()
            return self._run

    def overview(self) -> dict[str, Any]:
        with self._lock:
            run = self._latest()
            run.read_verdicts()
            return {"collection": run.source.name, "tags": run.summaries()}

    def suggestions(self, tag: str) -> list[dict[str, Any]]:
        with self._lock:
            run = self._latest()
            return run.of_tag(run.column(tag))

    def path(self, photo: str) -> Path:
        """Only of a photo that the run read, and that lies within the collection."""
        if photo not in self._run.rows:
            raise KeyError(photo)
        return photo_path(self._run.source, photo)

    def why(self, photo: str, tag: str) -> dict[str, Any]:
        with self._lock:
            run, explainer = self._latest(), self._explainer
        row, column = run.rows[photo], run.column(tag)
        replaced = self._stamps()[0] != self._loaded[0]  # by a run that has yet to end
        alike = [] if replaced else explainer.alike(row, column, ALIKE)
        related = explainer.related(column, RELATED, row)
        return {
            "alike": [run.photos[other] for other, _ in alike],
            "related": [(other, share) for other, share in related if share >= LEAST_RELATED],
            "tags": list(dict.fromkeys(keyword.text for keyword in run.keywords[row])),
        }

    def answer(self, tag: str, verdicts: Sequence[tuple[str, bool | None]]) -> dict[str, Any]:
        with self._lock:
            run = self._latest()
            column, said = run.column(tag), {run.rows[photo]: yes for photo, yes in verdicts}
            # A RAW and its JPEG each get the verdict, which so outlives either of them.
            step = [
                Verdict(photo, run.digests[photo], tag, said[row])
                for photo, row in run.rows.items()
                if row in said
            ]
            record_verdicts(self._root, step)
            for row, present in said.items():
                run.verdicts[column].pop(row, None)
                if present is not None:
                    run.verdicts[column][row] = present
            self._table.write_soon()
            return run.summary(column)

    def undo(self) -> dict[str, Any]:
        with self._lock:
            if not (undone := undo_verdicts(self._root)):
                return {"photos": []}
            run, tag = self._latest(), undone[0][1]
            run.read_verdicts()
            self._table.write_soon()
            column = run.vocabulary.find(tag)
            summary = None if column is None else run.summary(column)
            shown = (run.photos[run.rows[p]] if p in run.rows else p for p, _ in undone)
            return {"photos": list(dict.fromkeys(shown)), "tag": tag, "summary": summary}

    def close(self) -> None:
        self._table.close()


class _TableKeeper:
    """Rewrites tags.csv in the background."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._timer: threading.Timer | None = None
        self._writing = threading.Lock()
        self._behind = False

    def write_soon(self) -> None:
        self._behind = True
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(QUIET_SECONDS, self._try_writing)
        self._timer.daemon = True
        self._timer.start()

    def _try_writing(self) -> None:
        """If a run holds the folder, the next answer or the end of the review tries again."""
        with self._writing, suppress(RetagError, OSError):
            if self._behind:
                self._write()

    def _write(self) -> None:
        with locked(self._work.root):
            require_consistent(self._work, "decisions")
            self._behind = False
            try:
                write_table(self._work)
            except BaseException:
                self._behind = True
                raise

    def close(self) -> None:
        self._try_writing()
        if self._behind:
            log.warning("The verdicts are saved, but tags.csv shows them only after `retag run`.")
