"""Which tags are kinds of others, which could be taken for others, and which exclude each other."""

from collections.abc import Iterator

import numpy as np

from retag.tags import lexicon
from retag.tags.synonyms.candidates import Pair
from retag.tags.synonyms.likeness import NO_SUBJECT
from retag.tags.vocabulary import SEPARATOR, Vocabulary

RIVAL = 0.5
"""The likeness at which a common subject could be taken for a tag."""
MALE = {"man", "boy", "men", "boys", "male", "guy", "gentleman"}
FEMALE = {"woman", "girl", "women", "girls", "female", "lady"}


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
    under = np.array([[above.name in own.broader for own in subjects] for above in subjects])
    return under[stands_for] & (stands_for != NO_SUBJECT)[:, None]


def rival_subjects(likeness: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """Return m×s booleans that mark the subjects that are like the tag, and neither it nor a kind
    of it.
    """
    itself = stands_for[:, None] == np.arange(likeness.shape[1])
    return (likeness > RIVAL) & ~itself & ~narrower_subjects(stands_for)


def exclusive_tags(names: list[str], stands_for: np.ndarray) -> np.ndarray:
    """Return a 2×k array of the pairs of tags that cannot both be true of one person, such as `boy`
    and `girl`.

    A tag counts by its English name, or in any language by the common subject that it stands for.
    """
    subjects = lexicon.subjects()
    meant = [
        name.lower() if name.lower() in MALE | FEMALE or own == NO_SUBJECT else subjects[own].name
        for name, own in zip(names, stands_for, strict=True)
    ]
    male, female = ([tag for tag, own in enumerate(meant) if own in sex] for sex in (MALE, FEMALE))
    return np.array([(one, other) for one in male for other in female], int).reshape(-1, 2).T
