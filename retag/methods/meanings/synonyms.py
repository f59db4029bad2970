"""Which names mean the same."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from retag.methods.rows import unit_rows
from retag.system.blocks import blocks

SAME, SAME_SUBJECT, SAME_STEM = 0.78, 0.74, 0.66
"""The likeness at which two names are one: any two; two that stand for one common subject; and
two that differ only by a short ending."""
STANDS_FOR = 0.7
"""The likeness at which a name stands for a common subject."""
NO_SUBJECT = -1

Pair = tuple[int, int]


def compared_by(photos: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Rows whose products are the names' likeness: the mean of their cosine, and of the correlation
    of their fit to the photos. The second sees past the language that a name is in."""
    centred = photos - photos.mean(0)
    energy, axes = np.linalg.eigh(centred.T @ centred)
    seen = names @ (axes * np.sqrt(energy.clip(0)))
    return np.hstack([unit_rows(names), unit_rows(seen)]) / np.float32(np.sqrt(2))


def nearest_subjects(likeness: np.ndarray) -> np.ndarray:
    """For each row of names×subjects, the subject that it stands for, or `NO_SUBJECT`."""
    return np.where(likeness.max(1) > STANDS_FOR, likeness.argmax(1), NO_SUBJECT)


def alike_pairs(rows: np.ndarray, spellings: Sequence[str], subjects: np.ndarray) -> list[Pair]:
    """The pairs of names that seem to mean the same, the most alike first."""

    def found() -> Iterator[tuple[float, int, int]]:
        for block in blocks(len(rows), 1024):
            likeness = rows[block] @ rows.T
            for row, other in np.argwhere(np.tril(likeness > SAME_STEM, block.start - 1)).tolist():
                one = block.start + row
                least = SAME_SUBJECT if subjects[one] == subjects[other] != NO_SUBJECT else SAME
                if likeness[row, other] > least or _one_stem(spellings[one], spellings[other]):
                    yield likeness[row, other], one, other

    return [(one, other) for _, one, other in sorted(found(), reverse=True)]


def group(
    stated: Iterable[Pair], alike: Iterable[Pair], subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each name's group, and the subject that the group stands for.

    Stated pairs always join. Alike ones do not if that would join two common subjects, which is
    what keeps `sunrise` from `sunset`.
    """
    groups, subjects = np.arange(len(subjects)), subjects.copy()
    for pairs, is_stated in ((stated, True), (alike, False)):
        for pair in pairs:
            kept, joining = groups[list(pair)]
            first, second = sorted(subjects[[kept, joining]])
            if is_stated or first in (second, NO_SUBJECT):
                groups[groups == joining], subjects[kept] = kept, second
    return groups, subjects[groups]


def most_used(groups: np.ndarray, uses: np.ndarray) -> np.ndarray:
    """For each name, the one of its group with most uses; of equals, the first."""
    order = np.lexsort((-uses, groups))
    return order[np.searchsorted(groups[order], groups)]


def _one_stem(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return long.startswith(short) and len(long) - len(short) <= 2
