"""What is known of every keyword when changes are proposed: its kind, its meaning, its photos."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import Role, fold
from retag.pipeline.knowledge.tags import read_library
from retag.tags.kinds import Kinds, find_kinds
from retag.tags.library import Library
from retag.tags.listed import ListedKeyword
from retag.tags.vocabulary import SEPARATOR, Vocabulary, full_name, leaf_of
from retag.tidy.inventory import Inventory
from retag.workdir.pictures import picture_rows
from retag.workdir.work import Work


class KeywordFacts(NamedTuple):
    """The m keywords are known by their numbers, in the order of their full `names`."""

    names: list[str]
    library: Library
    kinds: Kinds
    protected: set[int]
    """People's names, and the keywords with which a photo program keeps house."""


def gather_facts(
    work: Work, inventory: Inventory, listed: Sequence[ListedKeyword] = ()
) -> KeywordFacts:
    """The synonyms of the `listed` keywords count as the owner's."""
    names, rows = list(inventory.carriers), picture_rows(work)
    given = sparse.lil_array((len(names), max(rows.values()) + 1), dtype=np.float32)
    for keyword, photos in enumerate(inventory.carriers.values()):
        given[keyword, sorted(rows[photo] for photo in photos)] = 1
    paths = [tuple(filter(None, name.split(SEPARATOR))) or (name,) for name in names]
    leaves = {fold(leaf_of(name)): keyword for keyword, name in enumerate(names)}
    library = read_library(work, Vocabulary(names, paths, leaves), given.tocsr().T)
    synonyms = {keyword.path[-1]: keyword.synonyms for keyword in listed if keyword.synonyms}
    library = replace(library, catalogue_synonyms={**library.catalogue_synonyms, **synonyms})
    barred = {full_name(keyword) for keyword in inventory.tags if keyword.role == Role.PROTECTED}
    protected = {keyword for keyword, name in enumerate(names) if name in barred}
    return KeywordFacts(names, library, find_kinds(library), protected)
