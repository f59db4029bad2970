"""Each tag's kind: by the owner's ruling, else its branch, the photos' fields, or its name."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from retag.keywords import lexicon
from retag.keywords.keyword import fold, key
from retag.keywords.kinds import evident_kind
from retag.keywords.vocabulary import Vocabulary
from retag.methods.meanings.kinds import kind_chances
from retag.pipeline.knowledge.words import as_text
from retag.pipeline.names import read_texts
from retag.pipeline.work import Work
from retag.store.collection import Collection
from retag.store.rulings import Rulings
from retag.types import KINDS

SURE = 0.7
"""Below this chance, a name's kind is a guess that its examples can overturn."""
SIBLINGS, ALIKE = 3, 0.75
"""A branch has a kind if it holds so many tags, and such a share of them are of that kind."""


class Kinds(NamedTuple):
    """As `Meanings` and `Names` have them."""

    kinds: np.ndarray
    grounds: np.ndarray
    depictable: np.ndarray
    thing: np.ndarray


def find_kinds(work: Work, vocabulary: Vocabulary, rulings: Rulings, by_name: bool) -> Kinds:
    chances = np.eye(len(KINDS) + 1)[np.zeros(len(vocabulary), int)]
    if by_name:
        chances = _chances_by_name(work, vocabulary)
    thing, chances = (
        chances[:, 0].copy(),
        np.column_stack([chances[:, [0, -1]].sum(1), chances[:, 1:-1]]),
    )
    depictable = chances[:, 0].copy()
    found = [
        (KINDS[own.argmax()], "name" if by_name and own.max() > SURE else "guess")
        for own in chances
    ]
    fields = _named_in_fields(work)
    found = [
        evident_kind(p, fields) or own for p, own in zip(vocabulary.levels(), found, strict=True)
    ]
    _follow_siblings(found, vocabulary)
    for tag, kind in rulings.kinds.items():
        if (column := vocabulary.find(tag)) is not None:
            found[column], depictable[column] = (kind, "owner"), 1
    kinds, grounds = np.array(found, str).reshape(-1, 2).T
    return Kinds(kinds, grounds, depictable, thing)


def _chances_by_name(work: Work, vocabulary: Vocabulary) -> np.ndarray:
    """A column for each of `KINDS`, where a subject is a thing, and a last one for qualities."""
    examples = lexicon.kinds()
    vectors = read_texts(work, [*examples, *map(as_text, vocabulary.names)])
    assert vectors is not None
    kinds = np.array([(*KINDS, "quality").index(kind) for kind in examples.values()])
    return kind_chances(vectors[len(examples) :], vectors[: len(examples)], kinds)


def _named_in_fields(work: Work) -> dict[str, str]:
    with work.open(Collection) as read:
        named = {"equipment": read.gear(), "place": read.places(), "person": read.people()}
    return {fold(name): kind for kind, names in named.items() for name in names}


def _follow_siblings(found: list[tuple[str, str]], vocabulary: Vocabulary) -> None:
    """So a branch is known in any language, by the names under it."""
    branches = defaultdict(list)
    for column, path in enumerate(vocabulary.levels()):
        if len(path) > 1:
            branches[key(path[:-1])].append(column)
    for columns in branches.values():
        kinds = [found[column][0] for column in columns]
        usual = max(KINDS, key=kinds.count)
        if usual not in ("subject", "other") and kinds.count(usual) >= max(
            SIBLINGS, ALIKE * len(kinds)
        ):
            for column in columns:
                found[column] = usual, "branch"
