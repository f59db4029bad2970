"""Why a tag is suggested: where it was seen, which tagged photos look alike, and related tags."""

import numpy as np

from retag.pipeline.queries.inspect import related_tags
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.suggestions import Reply, Suggestions
from retag.system.vectors import unit_rows
from retag.system.windows import decode_windows, window_boxes, window_masks
from retag.workdir.artifacts.columns import Cells
from retag.workdir.artifacts.features import Features

ALIKE, RELATED = 6, 4
LEAST_RELATED = 0.1
"""Another tag is no reason unless this share of its photos have the suggested one."""
USUAL_PATCHES = 14
"""The default backbone sees a picture as so many patches across."""
CLEARLY_BETTER = 1.0
"""By how much the best window must fit a name better than the median one, in standard deviations
of the common subjects' fits. A subject that fills the picture colours all its windows alike."""


@route("GET", "/api/why")
def why(reviewer: Reviewer, photo: str, tag: str) -> Reply:
    """Return the most alike photos that have the tag, and those of the very nearest that lack it.

    The photo's `related` tags often go with this one.
    """
    with reviewer.reading() as suggestions:
        run, repair, state = suggestions.run, suggestions.repair, suggestions.known(tag)
        row, said = run.row(photo), state.answers.teaching
        having = {r for r in state.owned if said.get(r, True)} | {r for r in said if said[r]}
        sound = having.difference(state.waiting(state.remove))  # a doubted photo is a poor example
    order = np.argsort(-suggestions.rescorer.alike(row), kind="stable").tolist()
    order.remove(row)
    related = {}
    if state.column is not None and row not in state.owned:
        rows, columns = repair.given.nonzero()
        given = Cells(rows, columns, repair.given.shape)
        related = related_tags(repair.vocabulary.names, given, state.column, RELATED, row)
    is_named = state.reason in ("name", "name and examples")
    return {
        "alike": [run.photos[other] for other in order if other in sound][:ALIKE],
        "without": [run.photos[other] for other in order[:ALIKE] if other not in having],
        "related": [(other, share) for other, share in related.items() if share >= LEAST_RELATED],
        "tags": list(dict.fromkeys(keyword.text for keyword in run.keywords[row])),
        # The model may have to be loaded for this, so no answer waits for it.
        "where": _where_seen(suggestions, row, state.name) if is_named else None,
    }


def _where_seen(suggestions: Suggestions, row: int, name: str) -> list[float] | None:
    """Return the left, top, right and bottom of the window that the name fits best.

    They are shares of the upright picture's width and height. Returns None where there are no
    windows, or none fits the name clearly better than the others.
    """
    with suggestions.run.work.open(Features) as features:
        if (windows := features.windows()) is None:
            return None
        [differences] = decode_windows(windows[row : row + 1])
        [whole] = unit_rows(features.rows()[row : row + 1])
    if (read := suggestions.run.read_words(name)) is None:
        return None
    [named], subjects = read[0].pictured, read[1].pictured
    fits = differences @ (named - subjects.mean(0)) / (subjects @ whole).std()
    masks = window_masks(USUAL_PATCHES)
    fits = masks @ (fits @ masks / masks.sum(0)) / masks.sum(1)  # overlapping windows vote
    best = window_boxes(USUAL_PATCHES)[fits.argmax()] / USUAL_PATCHES
    return best.round(3).tolist() if fits.max() - np.median(fits) > CLEARLY_BETTER else None
