"""Gathers all that the tags' names tell into the `Meanings` that a scoring method is given."""

import numpy as np

from retag.methods.meanings import Meanings, Names
from retag.system.blocks import Matrix
from retag.tags import relations
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.synonyms import find_leaders
from retag.tags.synonyms.likeness import compare_names
from retag.tags.vectors import read_writing


def find_meanings(library: Library, kinds: Kinds, features: Matrix) -> Meanings:
    """Return the meanings of the library's tags. `features` has a row for each picture."""
    subject, unrelated = kinds.kinds == "subject", np.zeros((2, 0), int)
    parents = unrelated if library.classes else relations.hierarchy(library.vocabulary, subject)
    likeness, names = compare_names(library, features), None
    leaders, stands_for = find_leaders(library, kinds, likeness)
    if likeness is not None and library.vectors is not None:
        tags, subjects = library.vectors
        names = Names(
            tags.pictured,
            subjects.pictured,
            relations.narrower_subjects(stands_for),
            relations.similar_subjects(likeness.to_subjects, stands_for),
            read_writing(library.read),
        )
    return Meanings(kinds.kinds, kinds.grounds, leaders, parents, kinds.particular, names)
