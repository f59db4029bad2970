"""The arithmetic of synonyms: how alike names are, and how pairs of them become groups."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from retag.system.blocks import blocks
from retag.system.vectors import unit_rows

STANDS_FOR = 0.7
"""The likeness at which a name stands for a common subject."""
NO_SUBJECT = -1

Pair = tuple[int, int]


def likeness_rows(photos: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Return rows whose products are the likeness of the k×d `names`, given the n×d `photos`.

    The likeness of two names is the mean of their cosine, and of the correlation of their fit to
    the photos. The second sees past the language that a name is in.
    """
    centred = photos - photos.mean(0)
    energy, axes = np.linalg.eigh(centred.T @ centred)
    seen = names @ (axes * np.sqrt(energy.clip(0)))
    return np.hstack([unit_rows(names), unit_rows(seen)]) / np.float32(np.sqrt(2))


def nearest_subjects(likeness: np.ndarray) -> np.ndarray:
    """Return the subject that each row of names × subjects stands for, or `NO_SUBJECT`."""
    return np.where(likeness.max(1) > STANDS_FOR, likeness.argmax(1), NO_SUBJECT)


def alike_pairs(rows: np.ndarray, least: float) -> dict[Pair, float]:
    """Return the likeness of each pair of `likeness_rows` above `least`, the highest first."""

    def found() -> Iterator[tuple[float, int, int]]:
        for block in blocks(len(rows), 1024):
            likeness = rows[block] @ rows.T
            for row, other in np.argwhere(np.tril(likeness > least, block.start - 1)).tolist():
                yield float(likeness[row, other]), block.start + row, other

    return {(one, other): likeness for likeness, one, other in sorted(found(), reverse=True)}


def group(
    stated: Iterable[Pair],
    alike: Iterable[Pair],
    subjects: np.ndarray,
    distinct: Callable[[int, int], bool] = lambda one, other: False,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each name's group, and the common subject that its group stands for.

    `alike` pairs join unless that would bring two `distinct` names or two `subjects` together,
    which keeps `sunrise` from `sunset`. The pairs that the owner `stated` always join. They come
    last, so that they cannot keep another name out of a group.
    """
    groups, subjects = np.arange(len(subjects)), subjects.copy()
    for pairs, is_stated in ((alike, False), (stated, True)):
        for pair in pairs:
            kept, joining = groups[list(pair)]
            first, second = sorted(subjects[[kept, joining]])
            ours, theirs = (np.flatnonzero(groups == own).tolist() for own in (kept, joining))
            if is_stated or (
                first in (second, NO_SUBJECT)
                and not any(distinct(one, other) for one in ours for other in theirs)
            ):
                groups[theirs], subjects[kept] = kept, second
    return groups, subjects[groups]


def most_used(groups: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """Return, for each name, the one of its group with most uses; of equals, the first."""
    order = np.lexsort((-uses, groups))
    return order[np.searchsorted(groups[order], groups)]
