"""A run's summary as one HTML file. Its pictures are inside it, so it can be mailed or moved."""

import base64
from functools import partial
from pathlib import Path

from jinja2 import Environment, PackageLoader

from retag.errors import UnreadablePhoto
from retag.export.outputs import check_output
from retag.photos.thumbnail import photo_path, thumbnail
from retag.pipeline.queries.suspects import find_suspects, has_probabilities
from retag.review.state.suggestions import Reply, Suggestions
from retag.system.atomic import replacing
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work

FILE = "report.html"
TAGS_SHOWN, PHOTOS_SHOWN, SUSPECTS_SHOWN = 12, 8, 48
LONGEST_SIDE = 240


def report(work: Work, path: Path | None) -> Path:
    path = path or work.root / FILE
    check_output(work, path)
    suggestions = Suggestions(work)
    tags = sorted(
        map(suggestions.summary, suggestions.tags()), key=lambda t: -t["add"] - t["remove"]
    )
    sampled = [tag["name"] for tag in tags[:TAGS_SHOWN] if tag["add"] or tag["remove"]]
    with work.open(Features) as features:
        photos, skipped = features.photo_count(), features.skipped()
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    templates.filters.update(number="{:,}".format, picture=partial(_picture, work.source))
    page = templates.get_template(FILE).render(
        collection=work.source.name,
        photos=photos,
        unit="boxes" if work.settings.boxes else "photos",
        tags=tags,
        samples={tag: _sample(suggestions, tag) for tag in sampled},
        skipped=skipped,
        suspects=find_suspects(work, top=SUSPECTS_SHOWN) if has_probabilities(work) else None,
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


def _sample(suggestions: Suggestions, tag: str) -> list[list[Reply]]:
    """Return a row of additions and one of removals, each at even steps through its list."""
    state, shown = suggestions.state(tag), []
    for rows in filter(None, (state.waiting(state.add), state.waiting(state.remove))):
        steps = {step * (len(rows) - 1) // (PHOTOS_SHOWN - 1) for step in range(PHOTOS_SHOWN)}
        shown.append([suggestions.card(state, rows[step]) for step in sorted(steps)])
    return shown


def _picture(source: Path, photo: str) -> str | None:
    try:
        jpeg = thumbnail(photo_path(source, photo), LONGEST_SIDE)
    except UnreadablePhoto:
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
