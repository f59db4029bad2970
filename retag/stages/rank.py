"""The photos that score best for a tag. Reads one column of the scores."""

import difflib
import logging
from typing import Any, NamedTuple

import numpy as np

from retag.errors import RetagError
from retag.files.sources.keyword import fold
from retag.files.store.columns import get_text
from retag.files.store.features import reads_text
from retag.stages.work import Work

log = logging.getLogger(__name__)


class Ranked(NamedTuple):
    photo: str
    score: float


def rank(work: Work, tag: str, top: int) -> list[Ranked]:
    """The `top` best, best first. With a backbone that reads text, any word can be asked for."""
    with work.open("scores") as file:
        tags = get_text(file, "tags")
        if (column := find_tag(tags, tag)) is None:
            return _rank_by_name(work, tags, tag, top)
        return _best(file["photos"].asstr(), file["scores"][:, column], top)


def find_tag(tags: list[str], query: str) -> int | None:
    folded = [fold(tag) for tag in tags]
    return folded.index(fold(query.strip())) if fold(query.strip()) in folded else None


def unknown_tag(tags: list[str], query: str) -> RetagError:
    spelled = {fold(tag): tag for tag in tags}
    near = [key for key in spelled if key.endswith("|" + fold(query))]
    near = near or difflib.get_close_matches(fold(query), spelled, 3)
    hint = f"; did you mean {' or '.join(repr(spelled[key]) for key in near)}?" if near else ""
    return RetagError(f"{query!r} is not in the vocabulary{hint}")


def _rank_by_name(work: Work, tags: list[str], tag: str, top: int) -> list[Ranked]:
    with work.open("features") as file:
        if not reads_text(file):
            raise unknown_tag(tags, tag)
        from retag.methods.blocks import blocks
        from retag.methods.features.deep import load_backbone

        log.info("%s. Ranking by what the word means.", str(unknown_tag(tags, tag)).rstrip("?"))
        [name] = load_backbone(work.settings.backbone).embed_names([tag])
        embeddings = file["embeddings"]
        cosines = np.concatenate(
            [embeddings[rows] @ name for rows in blocks(len(embeddings), 8192)]
        )
        return _best(file["photos"].asstr(), cosines[file["picture_of"][:]], top)


def _best(photos: Any, scores: np.ndarray, top: int) -> list[Ranked]:
    order = np.argsort(-scores, kind="stable")[:top]
    names = photos[:] if len(order) > 100 else photos
    return [Ranked(names[row], float(scores[row])) for row in order]
