"""The best photos for a query. For a tag, it reads one column of the scores."""

import difflib

import numpy as np

from retag.errors import RetagError
from retag.keywords import fold
from retag.types import Ranked
from retag.workdir.artifacts.scores import Scores
from retag.workdir.work import Work


def rank(work: Work, query: str, top: int) -> list[Ranked]:
    """Return the `top` photos, the best first. The query is a tag, a photo, or else any words."""
    with work.open(Scores) as scores:
        tags = scores.tags()
        if (column := find_tag(tags, query)) is not None:
            values = scores.by_photo()[:, column]
        else:
            from retag.pipeline.queries import search

            values = search.like_photo(work, query)
            if values is None and (values := search.by_words(work, query)) is None:
                raise unknown_tag(tags, query)
        order = np.argsort(-values, kind="stable")[:top]
        return list(map(Ranked, scores.photos_at(order), values[order].tolist()))


def column_of(tags: list[str], query: str) -> int:
    """Return the index of the tag that `query` names. Raises RetagError if there is none."""
    if (column := find_tag(tags, query)) is None:
        raise unknown_tag(tags, query)
    return column


def find_tag(tags: list[str], query: str) -> int | None:
    """Return the index of the tag that `query` names in any letter case, or None."""
    folded = [fold(tag) for tag in tags]
    return folded.index(fold(query.strip())) if fold(query.strip()) in folded else None


def unknown_tag(tags: list[str], query: str) -> RetagError:
    """Return the error for a name that is no tag, with the tags that may have been meant."""
    spelled = {fold(tag): tag for tag in tags}
    near = [key for key in spelled if key.endswith("|" + fold(query))]
    near = near or difflib.get_close_matches(fold(query), spelled, 3)
    hint = f"; did you mean {' or '.join(repr(spelled[key]) for key in near)}?" if near else ""
    return RetagError(f"{query!r} is not in the vocabulary{hint}")
