"""The review page, its answers, and the report."""

from collections.abc import Callable
from pathlib import Path

from retag.api.folders import reading
from retag.types import AnswersRead, StrPath

__all__ = ["read_answers", "report", "review", "write_answers"]


def review(work: StrPath, *, port: int | None = None, ready: Callable[[str], None] = print) -> None:
    """Serve the review page on loopback until interrupted. `ready` is told its address.

    Port 0 is any free one. By default each work folder has its own, so an open page finds it again.
    """
    from retag.review import server

    server.review(reading(work, jobs=None), port, ready)


def report(work: StrPath, *, out: StrPath | None = None) -> Path:
    """Write the run's summary as one HTML file, and return its path."""
    from retag.review import report

    return report.report(reading(work, jobs=None), Path(out) if out else None)


def write_answers(work: StrPath, path: StrPath, *, overwrite: bool = False) -> int:
    """Write the answers and rulings that stand as a CSV table, and return their number.

    A file that has answers which the work folder lacks is replaced only with `overwrite`.
    """
    from retag.review import answer_table

    return answer_table.write_answers(reading(work), Path(path), overwrite)


def read_answers(work: StrPath, path: StrPath) -> AnswersRead:
    """Add the answers and rulings of such a table, which may come from another work folder."""
    from retag.review import answer_table

    return answer_table.read_answers(reading(work), Path(path))
