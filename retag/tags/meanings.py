"""Gathers all that the tags' names tell into the `Meanings` that a scoring method is given."""

import numpy as np

from retag.keywords import fold
from retag.methods.meanings import Meanings, Names
from retag.methods.meanings.synonyms import (
    NO_SUBJECT,
    group,
    likeness_rows,
    most_used,
    nearest_subjects,
)
from retag.system.blocks import Matrix
from retag.system.vectors import unit_rows
from retag.tags import lexicon, relations
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.synonyms import find_groups, stated_pairs
from retag.tags.vectors import read_writing

MOST_COMPARED = 4096
"""Names are compared on an even sample of at most this many photos."""


def find_meanings(library: Library, kinds: Kinds, features: Matrix) -> Meanings:
    """Return the meanings of the library's tags. `features` has a row for each picture."""
    names, subject = library.vocabulary.names, kinds.kinds == "subject"
    texts, unrelated = [own.text for own in library.spellings], np.zeros((2, 0), int)
    parents = unrelated if library.classes else relations.hierarchy(library.vocabulary, subject)
    if (vectors := library.vectors) is None:
        groups, stands_for = group(stated_pairs(library), [], np.full(len(names), NO_SUBJECT))
        leaders, exclusive = (
            most_used(groups, library.uses),
            relations.exclusive_tags(texts, stands_for),
        )
        return Meanings(
            kinds.kinds, kinds.grounds, leaders, parents, kinds.particular, None, exclusive
        )

    tags, subjects = vectors
    photos = unit_rows(features[:: len(features) // MOST_COMPARED + 1])
    both = likeness_rows(photos, np.vstack([tags.bare, subjects.bare]))
    rows, subject_rows = np.split(both, [len(names)])
    likeness = rows @ subject_rows.T
    depicted = likeness * subject[:, None]
    free = subject & np.array([fold(name) not in library.rulings.apart for name in names], bool)
    free &= not (library.listed or library.classes)  # who lists two tags wants both
    groups, stands_for = find_groups(
        library, features, tags.pictured, rows, nearest_subjects(depicted), free
    )
    return Meanings(
        kinds.kinds,
        kinds.grounds,
        most_used(groups, library.uses),
        parents,
        kinds.particular,
        Names(
            tags.pictured,
            subjects.pictured,
            relations.narrower_subjects(stands_for),
            relations.rival_subjects(likeness, stands_for),
            np.array(lexicon.are_people()),
            read_writing(library.read),
        ),
        relations.exclusive_tags(texts, stands_for),
    )
