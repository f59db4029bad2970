"""`suspects`: the labels that are most likely wrong or missing."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from retag import api
from retag.commands.options import COUNT, jobs_option, json_option, work_option
from retag.commands.output import aligned, printable
from retag.errors import counted, some_of
from retag.findings import MIN_PROBABILITY, Duplicates, Suspect, Suspects

ROWS_SHOWN = 20
OTHERS_SHOWN = 5


@click.command()
@work_option
@click.option(
    "--top", type=COUNT, help=f"List this many.  [default: {ROWS_SHOWN}; with --json, all]"
)
@click.option(
    "--min-probability",
    type=click.FloatRange(0, 1),
    default=MIN_PROBABILITY,
    show_default=True,
    help="List no error that is less likely.",
)
@click.option(
    "--duplicates/--no-duplicates",
    default=True,
    help="Look for near-identical photos.  [default: look]",
)
@json_option
@jobs_option
def suspects(work: Path, top: int | None, as_json: bool, **options: Any) -> None:
    """Rank the likeliest errors in the tags: missing, wrong, swapped, and outliers."""
    found = api.suspects(work, top=top if as_json else (top or ROWS_SHOWN) + 1, **options)
    if as_json:
        click.echo(json.dumps(_document(found), indent=1))
    else:
        summary = api.summary(work)
        click.echo(f"Suggested: {summary.added:,} to add and {summary.removed:,} to remove.")
        click.echo("\n".join(map(printable, _lines(found, top or ROWS_SHOWN))))


def _document(found: Suspects) -> dict[str, object]:
    return {
        "photos": found.photos,
        "expected_errors": found.expected_errors,
        "suspects": [suspect._asdict() for suspect in found],
        "confused": [pair._asdict() for pair in found.confused],
        "duplicates": [group._asdict() for group in found.duplicates],
        "unchecked": found.unchecked,
    }


def _lines(found: Suspects, top: int) -> Iterator[str]:
    errors = counted(round(found.expected_errors), "error")
    photos = counted(found.photos, "picture")
    yield f"With those too unsure to suggest, retag estimates {errors} in the labels of {photos}."
    if found:
        yield ""
        headings = ("probability", "kind", "photo", "given", "should be")
        yield from aligned([headings, *map(_row, found[:top])])
    if len(found) > top:
        yield "... and less likely ones; --top and --json list them."
    if found.confused:
        yield from ("", "Most confused, with the expected number of swaps:")
        for one, other, swaps in found.confused[:OTHERS_SHOWN]:
            yield f"{swaps:7.1f}  {one} / {other}"
    differing = [group for group in found.duplicates if group.labels_differ]
    yield from _groups("Near-identical photos whose labels differ", differing, "labels", top)
    leaking = [group for group in found.duplicates if group.across_splits]
    yield from _groups("Near-identical photos in more than one split", leaking, "splits", top)
    others = [g for g in found.duplicates if not (g.labels_differ or g.across_splits)]
    yield from _groups("Other near-identical photos", others, "labels", top)
    if found.unchecked:
        yield ""
        yield f"Not checked, being too rare or not to be seen: {some_of(found.unchecked)}"


def _row(suspect: Suspect) -> tuple[str, ...]:
    rivals = [f"{label} ({probability:.2f})" for label, probability in suspect.rivals.items()]
    should_be = suspect.suggested if suspect.kind == "missing" and len(rivals) == 1 else ""
    probability, given = f"{suspect.probability:.2f}", suspect.given or ""
    return probability, suspect.kind, suspect.photo, given, should_be or " or ".join(rivals)


def _groups(heading: str, groups: list[Duplicates], detail: str, top: int) -> Iterator[str]:
    if groups:
        yield from ("", f"{heading}: {len(groups):,}")
    for group in groups[:top]:
        details = (", ".join(names) or "none" for names in getattr(group, detail))
        photos = (f"{photo} ({text})" for photo, text in zip(group.photos, details, strict=True))
        yield "  " + some_of(photos, OTHERS_SHOWN)
