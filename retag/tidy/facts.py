"""What is known of every keyword when changes are proposed: its kind, its meaning, its photos."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import fold
from retag.pipeline.knowledge.tags import read_library
from retag.tags.kinds import Kinds, find_kinds
from retag.tags.library import Library
from retag.tags.listed import ListedKeyword
from retag.tags.synonyms.likeness import NameLikeness, compare_names
from retag.tags.vocabulary import SEPARATOR, Vocabulary, leaf_of
from retag.tidy.inventory import Inventory
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work


class KeywordFacts(NamedTuple):
    """The m keywords are known by their numbers, in the order of `names`."""

    names: list[str]
    """Their full names."""
    library: Library
    kinds: Kinds
    likeness: NameLikeness | None
    """None if no model reads text."""
    protected: set[int]
    """People's names, and the keywords with which a photo program keeps house."""


def gather_facts(
    work: Work, inventory: Inventory, features: Features, listed: Sequence[ListedKeyword] = ()
) -> KeywordFacts:
    """Return what is known of the keywords. `features` must stay open while that is used.

    The synonyms of the `listed` keywords count as the owner's.
    """
    names, pictures = list(inventory.pictures), inventory.pictures.values()
    given = sparse.csc_array(
        (
            np.ones(sum(map(len, pictures)), np.float32),
            np.array([row for rows in pictures for row in sorted(rows)], int),
            np.cumsum([0, *map(len, pictures)]),
        ),
        shape=(max(inventory.rows.values()) + 1, len(names)),
    )
    paths = [tuple(filter(None, name.split(SEPARATOR))) or (name,) for name in names]
    leaves = {fold(leaf_of(name)): keyword for keyword, name in enumerate(names)}
    library = read_library(work, Vocabulary(names, paths, leaves), given.tocsr())
    synonyms = {keyword.path[-1]: keyword.synonyms for keyword in listed if keyword.synonyms}
    library = replace(library, catalogue_synonyms={**library.catalogue_synonyms, **synonyms})
    likeness = compare_names(library, features.rows()) if library.looks else None
    protected = {keyword for keyword, name in enumerate(names) if name in inventory.protected}
    return KeywordFacts(names, library, find_kinds(library), likeness, protected)
