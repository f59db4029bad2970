"""The photos that score best for a tag. Reads one column of the scores."""

import difflib
import logging

import numpy as np

from retag.errors import RetagError
from retag.keywords.keyword import fold
from retag.pipeline.work import Work
from retag.store.features import Features
from retag.store.scores import Scores
from retag.types import Ranked

log = logging.getLogger(__name__)


def rank(work: Work, tag: str, top: int) -> list[Ranked]:
    """The `top` best, best first. With a backbone that reads text, any word can be asked for."""
    with work.open(Scores) as scores:
        tags = scores.tags()
        column = find_tag(tags, tag)
        values = _by_name(work, tags, tag) if column is None else scores.by_photo()[:, column]
        order = np.argsort(-values, kind="stable")[:top]
        return list(map(Ranked, scores.photos_at(order), values[order].tolist()))


def find_tag(tags: list[str], query: str) -> int | None:
    folded = [fold(tag) for tag in tags]
    return folded.index(fold(query.strip())) if fold(query.strip()) in folded else None


def find_photo(photos: list[str], photo: str) -> int:
    if photo not in photos:
        raise RetagError(f"there is no photo {photo}; their names are like {photos[0]}")
    return photos.index(photo)


def unknown_tag(tags: list[str], query: str) -> RetagError:
    spelled = {fold(tag): tag for tag in tags}
    near = [key for key in spelled if key.endswith("|" + fold(query))]
    near = near or difflib.get_close_matches(fold(query), spelled, 3)
    hint = f"; did you mean {' or '.join(repr(spelled[key]) for key in near)}?" if near else ""
    return RetagError(f"{query!r} is not in the vocabulary{hint}")


def _by_name(work: Work, tags: list[str], tag: str) -> np.ndarray:
    with work.open(Features) as features:
        if not features.reads_text():
            raise unknown_tag(tags, tag)
        from retag.pipeline.names import read_texts
        from retag.system.blocks import blocks

        log.info("%s. Ranking by what the word means.", str(unknown_tag(tags, tag)).rstrip("?"))
        if (read := read_texts(work, [f"a photo of {tag}."])) is None:
            raise unknown_tag(tags, tag)
        [name] = read
        embeddings = features.rows()
        cosines = np.concatenate(
            [embeddings[rows] @ name for rows in blocks(len(embeddings), 8192)]
        )
        return cosines[features.picture_of()]
