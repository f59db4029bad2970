"""Each photo's likeness to another photo, or to any words."""

import logging
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.pipeline.knowledge.embeddings import describe_file
from retag.pipeline.knowledge.language import read_words
from retag.system.blocks import blocks
from retag.system.vectors import recentre, unit_rows
from retag.workdir.pictures import open_pictures, picture_rows
from retag.workdir.work import Work

log = logging.getLogger(__name__)


def like_photo(work: Work, query: str) -> np.ndarray | None:
    """Return each photo's likeness to the query's photo, or None if the query is neither the name
    of a photo in the collection nor that of a file.
    """
    rows, path = picture_rows(work), Path(query)
    whole = path.absolute()
    inside = whole.relative_to(work.source).as_posix() if whole.is_relative_to(work.source) else ""
    if (row := rows.get(query, rows.get(inside))) is not None:
        with open_pictures(work) as features:
            return _cosines(work, unit_rows(features[row : row + 1]), centred=True)
    if path.suffix.lower() not in PHOTO_SUFFIXES:
        return None
    if not path.is_file():
        raise RetagError(f"there is no photo {query}; their names are like {next(iter(rows))}")
    return _cosines(work, describe_file(work, path)[None], centred=True)


def by_words(work: Work, words: str) -> np.ndarray | None:
    """Return how well each photo fits the words, or None if the backbone reads no text."""
    if (read := read_words(work, [words])) is None:
        return None
    log.info("%r is not in the vocabulary. Ranking by what it means.", words)
    return _cosines(work, unit_rows(read[0].pictured), centred=False)


def _cosines(work: Work, query: np.ndarray, centred: bool) -> np.ndarray:
    """Return each photo's cosine with the query.

    What all photos share says nothing of how alike two are, so those are compared `centred`.
    """
    with open_pictures(work) as features:
        centre = unit_rows(features[:: len(features) // 4096 + 1]).mean(0) * centred
        recentre(query, centre)
        cosines = []
        for block in blocks(len(features), 8192):
            recentre(rows := unit_rows(features[block]), centre)
            cosines.append(rows @ query[0])
    return np.concatenate(cosines)[list(picture_rows(work).values())]
