"""The review page and the report."""

from collections.abc import Callable
from pathlib import Path

from retag.types import Place

__all__ = ["report", "review"]


def review(work: Place, *, port: int = 0, ready: Callable[[str], None] = print) -> None:
    """Serve the review page on loopback until interrupted. `ready` is told its address."""
    from retag.pipeline.work import Work
    from retag.review import reviewer as review

    review.review(Work.reading(Path(work)), port, ready)


def report(work: Place, *, out: Place | None = None) -> Path:
    """Write the run's summary as one HTML file, and return its path."""
    from retag.pipeline.work import Work
    from retag.review import report

    return report.report(Work.reading(Path(work)), Path(out) if out else None)
