"""Which tags are kinds of others, and which could be taken for others."""

from collections.abc import Iterator

import numpy as np

from retag.tags import lexicon
from retag.tags.synonyms.candidates import Pair
from retag.tags.synonyms.likeness import NO_SUBJECT
from retag.tags.vocabulary import SEPARATOR, Vocabulary

SIMILAR = 0.5
"""The likeness at which a common subject could be taken for a tag."""


def hierarchy(vocabulary: Vocabulary, subject: np.ndarray) -> np.ndarray:
    """Return a 2×k array of the subjects that stand under another in the owner's hierarchy, and
    that other.
    """

    def pairs() -> Iterator[Pair]:
        for tag, path in enumerate(vocabulary.levels()):
            for depth in range(1, len(path)):
                for name in (path[depth - 1], SEPARATOR.join(path[:depth])):
                    if (above := vocabulary.find(name)) is not None and above != tag:
                        yield tag, above

    found = np.array(sorted(set(pairs())), int).reshape(-1, 2).T
    return found[:, subject[found].all(0)]


def narrower_subjects(stands_for: np.ndarray) -> np.ndarray:
    """Return m×s booleans that mark the common subjects under the one that each tag stands for."""
    subjects = lexicon.subjects()
    is_under = np.array([[above.name in under.broader for under in subjects] for above in subjects])
    return is_under[stands_for] & (stands_for != NO_SUBJECT)[:, None]


def similar_subjects(likeness: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """Return m×s booleans that mark the subjects that are like the tag, and neither it nor a kind
    of it.
    """
    itself = stands_for[:, None] == np.arange(likeness.shape[1])
    return (likeness > SIMILAR) & ~itself & ~narrower_subjects(stands_for)
