"""The photos by folder, the tags on one of them, and why one of those is suggested."""

from collections import Counter
from typing import Any

import numpy as np

from retag.pipeline.queries.explain import Explainer
from retag.review.state.suggestions import Suggestions

ALIKE, RELATED = 6, 4
LEAST_RELATED = 0.1
"""Another tag is no reason unless this share of its photos have the suggested one."""


def folders(suggestions: Suggestions) -> list[tuple[str, int]]:
    return sorted(Counter(photo.rpartition("/")[0] for photo in suggestions.run.photos).items())


def in_folder(suggestions: Suggestions, folder: str) -> list[tuple[str, float | None]]:
    """Return the folder's photos, each with its capture time if that is known."""
    run = suggestions.run
    times = ((p, run.times.get(p, np.nan)) for p in run.photos if p.rpartition("/")[0] == folder)
    return [(photo, None if np.isnan(time) else time) for photo, time in times]


def tags_on(suggestions: Suggestions, photo: str) -> list[dict[str, Any]]:
    """Return what is suggested for the photo or was added to it, then its own tags; the surest
    first.
    """
    run, index, repair = suggestions.run, suggestions.index, suggestions.repair
    row = run.row(photo)
    carried = [index.names[index.key_of(keyword)] for keyword in run.keywords[row]]
    suggested = {repair.vocabulary.names[column] for column in repair.add[[row]].nonzero()[1]}
    found = [
        suggestions.card(tag, row)
        for tag in dict.fromkeys([*carried, *suggestions.tags()])
        if tag in carried or tag in suggested or row in suggestions.state(tag).answers.entries
    ]
    found.sort(key=lambda card: -(card["confidence"] or 0))
    return sorted(found, key=lambda card: card["action"] == "remove" or card["fixed"])


def why(suggestions: Suggestions, explainer: Explainer, photo: str, tag: str) -> dict[str, Any]:
    """Returns the most alike photos that have the tag, those of the very nearest that lack it, and
    the photo's tags that often go with it."""
    run, state = suggestions.run, suggestions.state(suggestions.known(tag))
    row, said = run.row(photo), state.answers.teaching
    having = {r for r in state.owned if said.get(r, True)} | {r for r in said if said[r]}
    sound = having.difference(state.waiting(state.remove))  # a doubted photo is a poor example
    order = np.argsort(-suggestions.rescorer.alike(row), kind="stable").tolist()
    order.remove(row)
    column = explainer.tags.index(state.name) if state.name in explainer.tags else None
    related = []
    if column is not None and row not in state.owned:
        related = explainer.related(column, RELATED, row)
    return {
        "alike": [run.photos[other] for other in order if other in sound][:ALIKE],
        "without": [run.photos[other] for other in order[:ALIKE] if other not in having],
        "related": [(other, share) for other, share in related if share >= LEAST_RELATED],
        "tags": list(dict.fromkeys(keyword.text for keyword in run.keywords[row])),
    }
