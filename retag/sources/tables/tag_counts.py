"""A table of how often tags occur, alone and in pairs, in some larger collection."""

import re
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.sources.tables.rows import read_rows
from retag.tags.vocabulary import Vocabulary

HEADER = ("tag", "other", "photos")
_COUNT = re.compile(r"[0-9]+(\.00?)?|[0-9](\.[0-9]+)?[eE]\+?[0-9]+")  # 2.000 may be two thousand


def read_tag_counts(path: Path, vocabulary: Vocabulary) -> tuple[np.ndarray, float]:
    """Return the m×m counts, each tag's own on the diagonal, and the number of all photos.

    A row with no `other` counts one tag, and the row with neither tag counts all photos.
    """
    rows = read_rows(path)
    headers = [[cell.lower() for cell in row] for row in rows]
    top = next((at for at, row in enumerate(headers) if set(HEADER) <= set(row)), None)
    if top is None:
        raise RetagError(f"{path} needs a header with the columns {', '.join(HEADER)}")
    places = [headers[top].index(name) for name in HEADER]
    together, photos = np.zeros((len(vocabulary), len(vocabulary))), 0.0
    for row in rows[top + 1 :]:
        tag, other, cell = (row[place] if place < len(row) else "" for place in places)
        if not (_COUNT.fullmatch(cell) and float(cell).is_integer()):
            raise RetagError(f"{path}: a count must be a plain whole number, not {cell!r}")
        first, second = vocabulary.find(tag or other), vocabulary.find(other or tag)
        if not tag and not other:
            photos = float(cell)
        elif first is not None and second is not None:
            if together[first, second] not in (0, float(cell)):
                raise RetagError(f"{path} gives two counts for {f'{tag} {other}'.strip()}")
            together[first, second] = together[second, first] = float(cell)
    if not together.any():
        raise RetagError(f"{path} counts none of the vocabulary's tags")
    if photos < together.max():
        raise RetagError(f"{path} needs a row with no tag, whose count is that of all photos")
    if (excess := together > together.diagonal()[:, None]).any():
        tag, other = (vocabulary.names[column] for column in np.argwhere(excess)[0])
        raise RetagError(f"{path} counts {tag} with {other} more often than {tag} alone")
    return together, photos
