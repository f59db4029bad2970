"""The static report. Its pictures are inside it, so it can be mailed or moved."""

import base64
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader

from retag.errors import UnreadablePhoto
from retag.findings import Suspects
from retag.photos.thumbnail import photo_path, thumbnail
from retag.system.atomic import replacing

_LONGEST = 240


def write_report(
    path: Path,
    source: Path,
    photos: int,
    tags: Sequence[Mapping[str, Any]],
    samples: Mapping[str, Sequence[Sequence[Mapping[str, Any]]]],
    skipped: Mapping[str, str],
    suspects: Suspects | None = None,
) -> None:
    """Write the report as an HTML page.

    `samples` holds, for some tags, rows of suggestions to show with their pictures.
    """
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    templates.filters.update(number="{:,}".format, picture=partial(_picture, source))
    page = templates.get_template("report.html").render(
        collection=source.name,
        photos=photos,
        tags=tags,
        samples=samples,
        skipped=skipped,
        suspects=suspects,
    )
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")


def _picture(source: Path, photo: str) -> str | None:
    try:
        jpeg = thumbnail(photo_path(source, photo), _LONGEST)
    except UnreadablePhoto:
        return None
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
