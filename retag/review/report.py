"""A run's summary as one HTML file."""

from pathlib import Path
from typing import Any

from retag.export.outputs import check_output
from retag.pipeline.queries.summary import summarise
from retag.pipeline.queries.suspects import find_suspects, has_probabilities
from retag.review.report_page import write_report
from retag.review.state.suggestions import Suggestions
from retag.workdir.work import Work

FILE = "report.html"
TAGS_SHOWN = 12
PHOTOS_SHOWN = 8
SUSPECTS_SHOWN = 48


def report(work: Work, path: Path | None) -> Path:
    path = path or work.root / FILE
    check_output(work, path)
    suggestions, summary = Suggestions(work), summarise(work)
    tags = sorted(suggestions.summaries(), key=lambda tag: -tag["add"] - tag["remove"])
    samples = {
        tag["name"]: _sample(suggestions.items(tag["name"]))
        for tag in tags[:TAGS_SHOWN]
        if tag["add"] or tag["remove"]
    }
    suspects = find_suspects(work, top=SUSPECTS_SHOWN) if has_probabilities(work) else None
    write_report(path, work.source, summary.photos, tags, samples, summary.skipped, suspects)
    return path


def _sample(items: list[dict[str, Any]]) -> list[list[dict[str, Any]]]:
    """Return a row of additions and one of removals, each at even steps through its list."""
    rows = []
    waiting = [item for item in items if item["present"] is None and item["confidence"]]
    for action in ("add", "remove"):
        if found := [item for item in waiting if item["action"] == action]:
            steps = {step * (len(found) - 1) // (PHOTOS_SHOWN - 1) for step in range(PHOTOS_SHOWN)}
            rows.append([found[step] for step in sorted(steps)])
    return rows
