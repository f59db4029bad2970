"""Which tags mean the same. A run pools such tags, and `retag tidy` proposes to merge them.

Two spellings of a name are one, and so are names that the owner calls the same. Every other pair is
judged by a logistic regression, which `fitting/synonyms` fits.
"""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from retag.keywords import fold
from retag.tags.fitted import Measurements, weigh
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.synonyms.candidates import Pair, candidate_pairs, word_forms
from retag.tags.synonyms.measurements import measure_pairs
from retag.tags.vocabulary import parent_of

SURE = 0.85
"""Two tags are joined at this probability."""
LIKELY = 0.6
"""Every other pair of their two groups must reach this, so that meaning cannot drift."""


class Link(NamedTuple):
    probability: float
    """That the two tags mean the same."""
    relation: str
    """`stated` by the owner, another `spelling`, another `number`, or judged by the `model`."""
    measurements: Measurements


def judge_pairs(library: Library, kinds: Kinds, tags: list[int]) -> dict[Pair, Link]:
    """Return the pairs that could mean the same, the likeliest first.

    Only these `tags` are paired without the owner's word, and no class of a data set.
    """
    names, paths = library.vocabulary.names, library.vocabulary.paths
    free = [
        tag
        for tag in ([] if library.classes else tags)
        if library.rulings.apart.isdisjoint(map(fold, (names[tag], paths[tag][-1])))
    ]
    forms = word_forms(library, free)
    pairs = sorted(candidate_pairs(library, free) | forms.keys())
    model, links = "synonyms" if library.likeness else "synonyms without text", {}
    for pair, found in zip(pairs, measure_pairs(library, kinds, pairs, forms), strict=True):
        relation = forms.get(pair, "model")
        parents = {fold(parent_of(names[tag])) for tag in pair}
        may_differ = len(parents) > 1 and found.get("differ_in_looks")  # `Pets|Daisy` and `daisy`
        is_plain = relation == "spelling" and not may_differ
        links[pair] = Link(1 if is_plain else expit(weigh(found, model)), relation, found)
    links |= dict.fromkeys(_stated_pairs(library), Link(1, "stated", {}))
    return dict(sorted(links.items(), key=lambda item: -item[1].probability))


def group_synonyms(links: dict[Pair, Link], count: int) -> np.ndarray:
    """Return a number for each of `count` tags that it shares with those that mean the same.

    No group has two tags that lack a link, unless the owner's word joins them. That comes last,
    so that it cannot keep another tag out of a group.
    """
    groups = np.arange(count)

    def agree(one: int, other: int) -> bool:
        link = links.get((min(one, other), max(one, other)))
        return link is not None and (link.probability > LIKELY or link.relation == "number")

    for pair, link in sorted(links.items(), key=lambda item: item[1].relation == "stated"):
        if link.probability > SURE:
            first, second = (np.flatnonzero(groups == groups[tag]).tolist() for tag in pair)
            if link.relation == "stated" or all(agree(*tags) for tags in product(first, second)):
                groups[second] = groups[pair[0]]
    return groups


def leaders_of(groups: np.ndarray, *merits: ArrayLike) -> np.ndarray:
    """Return, for each tag, the best of its group: by the first merit, then by the next."""
    order = np.lexsort((*(-np.asarray(merit, float) for merit in reversed(merits)), groups))
    return order[np.searchsorted(groups[order], groups)]


def _stated_pairs(library: Library) -> Iterator[Pair]:
    """Yield the pairs that the owner calls the same, by a ruling or in the catalogue."""
    rulings, find = library.rulings, library.vocabulary.find
    listed = library.catalogue_synonyms.items()
    for names in rulings.same + [(tag, other) for tag, others in listed for other in others]:
        one, other = map(find, names)
        if one is not None and other is not None and rulings.apart.isdisjoint(map(fold, names)):
            yield min(one, other), max(one, other)
