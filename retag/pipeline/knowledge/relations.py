"""Which tags mean the same, and which are kinds of others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from retag.keywords import lexicon
from retag.keywords.keyword import fold
from retag.keywords.vocabulary import SEPARATOR, Vocabulary
from retag.methods.meanings import synonyms
from retag.methods.meanings.synonyms import NO_SUBJECT, Pair
from retag.methods.rows import unit_rows
from retag.pipeline.knowledge.words import Words
from retag.pipeline.pictures import open_pictures
from retag.pipeline.work import Work
from retag.store.collection import Collection
from retag.store.rulings import Rulings

MOST_COMPARED = 4096
"""Names are compared on an even sample of at most this many photos."""
RIVAL, KIND_OF = 0.5, 0.6
"""The likeness at which a common subject could be taken for a tag, and the tag for a kind of it."""


class Likeness(NamedTuple):
    subjects: np.ndarray
    """m×s: each tag's likeness to each common subject."""
    pairs: list[Pair]
    """The tags that seem to mean the same."""


def compare_names(
    work: Work, names: list[str], tags: Words, subjects: Words, free: np.ndarray
) -> Likeness:
    """Only the `free` tags are paired."""
    with open_pictures(work) as features:
        photos = unit_rows(features[:: len(features) // MOST_COMPARED + 1])
    rows = synonyms.compared_by(photos, np.vstack([tags.bare, subjects.bare]))
    own, common = np.split(rows, [len(names)])
    likeness, chosen = own @ common.T, np.flatnonzero(free).tolist()
    spellings = [fold(names[tag]) for tag in chosen]
    pairs = synonyms.alike_pairs(
        own[chosen], spellings, synonyms.nearest_subjects(likeness)[chosen]
    )
    return Likeness(likeness, [(chosen[one], chosen[other]) for one, other in pairs])


def stated_synonyms(work: Work, vocabulary: Vocabulary, rulings: Rulings) -> list[Pair]:
    """By the owner, here or in the catalogue."""
    with work.open(Collection) as collection:
        listed = collection.synonyms().items()
    pairs = rulings.same + [(tag, other) for tag, others in listed for other in others]
    found = (
        (vocabulary.find(one), vocabulary.find(other))
        for one, other in pairs
        if rulings.apart.isdisjoint((fold(one), fold(other)))
    )
    return [(one, other) for one, other in found if one is not None and other is not None]


def hierarchy(vocabulary: Vocabulary, subject: np.ndarray) -> np.ndarray:
    """2×k: the subjects that stand under another in the owner's hierarchy, and that other."""

    def pairs() -> Iterator[Pair]:
        for tag, path in enumerate(vocabulary.levels()):
            for depth in range(1, len(path)):
                for name in (path[depth - 1], SEPARATOR.join(path[:depth])):
                    if (above := vocabulary.find(name)) is not None and above != tag:
                        yield tag, above

    found = np.array(sorted(set(pairs())), int).reshape(-1, 2).T
    return found[:, subject[found].all(0)]


def narrower_subjects(stands_for: np.ndarray) -> np.ndarray:
    """m×s booleans: the common subjects under the one that each tag stands for."""
    subjects = lexicon.subjects()
    under = np.array([[above.name in own.broader for own in subjects] for above in subjects])
    return under[stands_for] & (stands_for != NO_SUBJECT)[:, None]


def rival_subjects(likeness: np.ndarray, stands_for: np.ndarray) -> np.ndarray:
    """m×s booleans: the subjects that are like the tag, and neither it nor a kind of it."""
    itself = stands_for[:, None] == np.arange(likeness.shape[1])
    return (likeness > RIVAL) & ~itself & ~narrower_subjects(stands_for)


def broader_tags(stands_for: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """2×k: the tags that mean a kind of another, and that other.

    A tag that is no common subject is taken for a kind of the nearest, as `poodle` of `dog`.
    """
    known = stands_for != NO_SUBJECT
    nearest = np.where(known, stands_for, likeness.argmax(1))
    narrow, broad = np.flatnonzero(known | (likeness.max(1) > KIND_OF)), np.flatnonzero(known)
    under = narrower_subjects(stands_for[broad])[:, nearest[narrow]].T
    under |= ~known[narrow, None] & (nearest[narrow, None] == stands_for[broad])
    return np.array([narrow[under.nonzero()[0]], broad[under.nonzero()[1]]])
