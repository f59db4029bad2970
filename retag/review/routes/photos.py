"""The photos by folder, the tags on one of them, and their pictures."""

from collections import Counter

import numpy as np
from flask import Response, request

from retag.photos.thumbnail import photo_path, thumbnail
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.run import NotFound
from retag.review.state.suggestions import Reply, Suggestions
from retag.sources.folder import stamp

SIZES = {"small": 320, "medium": 640, "large": 1400}


@route("GET", "/api/folders")
def folders(suggestions: Suggestions) -> list[tuple[str, int]]:
    return sorted(Counter(photo.rpartition("/")[0] for photo in suggestions.run.photos).items())


@route("GET", "/api/folder")
def in_folder(suggestions: Suggestions, folder: str) -> list[tuple[str, float | None]]:
    """Return the folder's photos, each with its capture time if that is known."""
    run = suggestions.run
    times = ((p, run.times.get(p, np.nan)) for p in run.photos if p.rpartition("/")[0] == folder)
    return [(photo, None if np.isnan(time) else time) for photo, time in times]


@route("GET", "/api/photo")
def tags_on(suggestions: Suggestions, photo: str) -> list[Reply]:
    """Return what is suggested for the photo or was added, then its keywords; surest first."""
    row, index = suggestions.run.row(photo), suggestions.index
    tags = [suggestions.state(index.name_of(keyword)) for keyword in suggestions.run.keywords[row]]
    suggested = suggestions.repair.add[[row]].nonzero()[1].tolist()
    tags += [t for t in suggestions.tags() if t.column in suggested or row in t.answers.entries]
    found = [suggestions.card(tag, row) for tag in dict.fromkeys(tags)]
    found.sort(key=lambda card: -(card["confidence"] or 0))
    return sorted(found, key=lambda card: card["action"] == "remove" or card["fixed"])


@route("GET", "/picture/<size>")
def picture(reviewer: Reviewer, size: str, photo: str) -> Response:
    """Return a photo that the run has read, and that lies within the collection."""
    if size not in SIZES:
        raise NotFound(f"a picture's size is one of {', '.join(SIZES)}")
    reviewer.run.row(photo)
    path = photo_path(reviewer.run.work.source, photo)
    version = stamp(path)
    if version and version in request.if_none_match:
        return Response(status=304)
    response = Response(thumbnail(path, SIZES[size]), mimetype="image/jpeg")
    response.set_etag(version)
    return response
