"""Gathers all that the tags' names tell into the `Meanings` that a scoring method is given."""

import numpy as np

from retag.methods.meanings import Meanings, Names
from retag.tags import lexicon
from retag.tags.filling import fill
from retag.tags.kinds import find_kinds
from retag.tags.library import Library
from retag.tags.likeness import NO_SUBJECT
from retag.tags.synonyms import group_synonyms, judge_pairs, leaders_of
from retag.tags.vocabulary import SEPARATOR, Vocabulary

SIMILAR = 0.5
"""The likeness at which a common subject could be taken for a tag."""
WRITING = ("a word written in large letters", "a document with text", "a screenshot")


def find_meanings(library: Library) -> Meanings:
    """Only subjects are joined without the owner's word, and none that a vocabulary lists."""
    kinds = find_kinds(library)
    is_subject = kinds.kinds == "subject"
    free = [] if library.listed else np.flatnonzero(is_subject).tolist()
    groups = group_synonyms(judge_pairs(library, kinds, free), len(is_subject))
    leaders, names = leaders_of(groups, library.uses), _names(library, is_subject, groups)
    parents = _hierarchy(library.vocabulary, is_subject & (not library.classes))
    filled = fill(library, kinds)
    return Meanings(kinds.kinds, kinds.grounds, leaders, parents, kinds.particular, names, filled)


def _hierarchy(vocabulary: Vocabulary, counted: np.ndarray) -> np.ndarray:
    """Return 2×k pairs of `counted` tags, of which the owner has the first under the second."""
    pairs = set()
    for tag, path in enumerate(vocabulary.levels()):
        for depth in range(1, len(path)):
            for name in (path[depth - 1], SEPARATOR.join(path[:depth])):
                if (above := vocabulary.find(name)) is not None and above != tag:
                    pairs.add((tag, above))
    found = np.array(sorted(pairs), int).reshape(-1, 2).T
    return found[:, counted[found].all(0)]


def _names(library: Library, is_subject: np.ndarray, groups: np.ndarray) -> Names | None:
    """Relate the names to the common subjects. A group of synonyms stands for one of those."""
    if not (library.read and library.likeness):
        return None
    (tags, subjects), common = library.vectors, lexicon.subjects()
    stands_for = np.where(is_subject, library.likeness.subjects, NO_SUBJECT)
    stands_for = stands_for[leaders_of(groups, stands_for), None]
    is_under = np.array([[above.name in under.broader for under in common] for above in common])
    narrower = is_under[stands_for[:, 0]] & (stands_for != NO_SUBJECT)
    is_other = (stands_for != np.arange(len(common))) & ~narrower
    similar = is_other & (library.likeness.to_subjects > SIMILAR)
    writing = library.read(WRITING) - library.read([subject.name for subject in common]).mean(0)
    return Names(tags.pictured, subjects.pictured, narrower, similar, writing)
