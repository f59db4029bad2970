"""Which tags mean the same. A run pools such tags, and `retag tidy` proposes to merge them.

Two spellings of a name are one, and so are names that the owner calls the same. Every other pair is
judged by a logistic regression, which `fitting/synonyms` fits.
"""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from retag.keywords import fold
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.synonyms.candidates import Pair, candidate_pairs, word_forms
from retag.tags.synonyms.likeness import NO_SUBJECT, NameLikeness, nearest_subjects
from retag.tags.synonyms.measurements import Measurements, measure_pairs
from retag.tags.vocabulary import SEPARATOR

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


def find_leaders(
    library: Library, kinds: Kinds, names: NameLikeness | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return the most used synonym of each tag, and the common subject that its group stands for.

    Only subjects are joined without the owner's word, and none that a vocabulary lists.
    """
    is_subject = kinds.kinds == "subject"
    stands_for = np.full(len(is_subject), NO_SUBJECT)
    if names is not None:
        stands_for = nearest_subjects(names.to_subjects * is_subject[:, None])
    free = [] if library.listed else np.flatnonzero(is_subject).tolist()
    groups = group_synonyms(judge_pairs(library, kinds, names, free), len(is_subject))
    return leaders_of(groups, library.uses), stands_for[leaders_of(groups, stands_for)]


def judge_pairs(
    library: Library, kinds: Kinds, names: NameLikeness | None, tags: list[int]
) -> dict[Pair, Link]:
    """Return the pairs that could mean the same, the likeliest first.

    Only these `tags` are paired without the owner's word, and no class of a data set.
    """
    apart, vocabulary = library.rulings.apart, library.vocabulary
    ruled_apart = {
        tag
        for tag in tags
        if {fold(vocabulary.names[tag]), fold(vocabulary.paths[tag][-1])} & apart
    }
    free = [] if library.classes else [tag for tag in tags if tag not in ruled_apart]
    forms = word_forms(library, free)
    pairs = sorted(candidate_pairs(library, names, free) | forms.keys())
    weights = fitted_weights()["spelling_and_use" if names is None else "all"]
    links = {}
    for pair, found in zip(pairs, measure_pairs(library, kinds, names, pairs, forms), strict=True):
        relation = forms.get(pair, "model")
        parents = {fold(vocabulary.names[tag].rpartition(SEPARATOR)[0]) for tag in pair}
        may_differ = len(parents) > 1 and found.get("differ_in_looks")  # `Pets|Daisy` and `daisy`
        is_plain = relation == "spelling" and not may_differ
        links[pair] = Link(1 if is_plain else probability(found, weights), relation, found)
    links |= dict.fromkeys(_stated_pairs(library), Link(1, "stated", {}))
    return dict(sorted(links.items(), key=lambda item: -item[1].probability))


def probability(measurements: Measurements, weights: dict[str, float]) -> float:
    """Return the probability that two tags mean the same."""
    terms = (weights.get(name, 0) * value for name, value in measurements.items())
    return float(expit(weights["bias"] + sum(terms)))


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


@cache
def fitted_weights() -> dict[str, dict[str, float]]:
    """Return each measurement's weight: for `all` of them, and for `spelling_and_use` alone."""
    return json.loads(files(__name__).joinpath("weights.json").read_text(encoding="utf-8"))


def _stated_pairs(library: Library) -> Iterator[Pair]:
    """Yield the pairs that the owner calls the same, by a ruling or in the catalogue."""
    rulings, find = library.rulings, library.vocabulary.find
    listed = library.catalogue_synonyms.items()
    for names in rulings.same + [(tag, other) for tag, others in listed for other in others]:
        one, other = map(find, names)
        if one is not None and other is not None and rulings.apart.isdisjoint(map(fold, names)):
            yield min(one, other), max(one, other)
