"""Recovers the parents of keywords from how they are used.

An export that flattens `locations|america|new york` leaves three keywords, and each is then on
every photo that has the next. Most keywords that lie within another so are mere company, as `cow`
is within `outdoor`. So only a place or a word for filing is taken for a parent.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from retag.keywords import branch_kind
from retag.tags.markers import listed_kind
from retag.tags.places.gazetteer import FAMOUS, Place, load_gazetteer
from retag.tags.places.index import REGION
from retag.tidy.evidence import Evidence

NEARLY_ALL = 0.95
"""The share of a word's photos that its children must cover; of a place's photos, that have the
larger place; and of all photos, above which a keyword says nothing."""
FEWEST_PHOTOS = 5
"""A place needs so many photos to be taken for a larger one where the gazetteer cannot tell."""
BY_CHANCE = 0.1
"""A keyword counts as a child only if its lying within the parent is less likely than this."""


def recover_parents(evidence: Evidence, given: sparse.csc_array, flat: set[int]) -> dict[int, int]:
    """Return the parent of each of the `flat` keywords that has one.

    `given` is pictures × keywords.
    """
    uses, together = np.diff(given.indptr), (given.T @ given).tocsr()
    tagged = len(np.unique(given.indices))
    containers = {}
    for keyword in flat:
        row = slice(*together.indptr[keyword : keyword + 2])
        others, shared = together.indices[row], together.data[row]
        within = (shared >= NEARLY_ALL * uses[keyword]) & (others != keyword)
        containers[keyword] = {
            other: count == uses[keyword]
            for other, count in zip(others[within].tolist(), shared[within], strict=True)
            if uses[other] >= uses[keyword]
        }
    filing = set(_filing_words(evidence, given, containers, tagged))

    def candidates(child: int) -> Iterator[int]:
        for parent, is_exact in containers[child].items():
            if evidence.kinds.kinds[child] == "place":
                if _may_hold(evidence, parent, child, uses):
                    yield parent
            elif is_exact and parent in filing and uses[parent] > uses[child]:
                is_telling = (uses[parent] / tagged) ** uses[child] < BY_CHANCE
                if is_telling and _suits(evidence, parent, child):
                    yield parent

    parents: dict[int, int] = {}
    for child in sorted(flat, key=lambda own: (-uses[own], own)):
        found = [own for own in candidates(child) if child not in _chain(parents, own)]
        if found:
            parents[child] = min(found, key=lambda own: _rank(evidence, own, uses, parents))
    return parents


def _rank(
    evidence: Evidence, parent: int, uses: np.ndarray, parents: dict[int, int]
) -> tuple[int, int, int]:
    """Return the sort key of a possible parent, by which the narrowest comes first."""
    place = evidence.kinds.places[parent]
    return uses[parent], -len(_chain(parents, parent)) - (place.level if place else 0), parent


def _chain(parents: dict[int, int], keyword: int) -> list[int]:
    chain = [keyword]
    while chain[-1] in parents:
        chain.append(parents[chain[-1]])
    return chain


def _filing_words(
    evidence: Evidence, given: sparse.csc_array, containers: dict[int, dict[int, bool]], tagged: int
) -> Iterator[int]:
    """Yield the keywords that name nothing visible, and are seldom given without a child."""
    children: dict[int, list[int]] = {}
    for child, found in containers.items():
        for parent in (own for own, is_exact in found.items() if is_exact):
            children.setdefault(parent, []).append(child)
    uses, kinds = np.diff(given.indptr), evidence.kinds
    for parent, below in children.items():
        if kinds.grounds[parent] == "filing" and uses[parent] < NEARLY_ALL * tagged:
            smaller = [own for own in below if uses[own] < uses[parent]]
            if len(np.unique(given[:, smaller].indices)) >= NEARLY_ALL * uses[parent]:
                yield parent


def _suits(evidence: Evidence, parent: int, child: int) -> bool:
    """Return whether `parent` can hold `child`.

    `locations` holds only places, and a word for filing holds no camera or year by chance.
    """
    kind, held = evidence.kinds.kinds[child], branch_kind([evidence.texts[parent]])
    if held in (None, "group", "subject"):
        return kind not in ("equipment", "date") and branch_kind([evidence.texts[child]]) is None
    return kind == held


def _may_hold(evidence: Evidence, parent: int, child: int, uses: np.ndarray) -> bool:
    """Return whether a keyword that goes with a place may be a larger place, or the branch for
    places.
    """
    if branch_kind([evidence.texts[parent]]) == "place":
        return True
    if evidence.kinds.kinds[parent] != "place":
        return False
    gazetteer, language = load_gazetteer(), evidence.library.language
    outer, inner = (gazetteer.find(evidence.texts[own], language)[:30] for own in (parent, child))
    if any(gazetteer.contains(large, small) for large in outer for small in inner):
        return True
    if any(gazetteer.contains(small, large) for large in outer[:1] for small in inner):
        return False
    if uses[child] < FEWEST_PHOTOS and _is_well_known(evidence, child):
        return False
    # The gazetteer lacks parks, mountains and informal names, so here their uses must decide.
    if _is_region(inner):
        return uses[parent] > uses[child] and _regions_with(evidence, parent) > 1
    return uses[parent] >= max(uses[child] + (not _is_region(outer)), FEWEST_PHOTOS)


def _is_well_known(evidence: Evidence, keyword: int) -> bool:
    """Return whether the name is a well-known place, which company on a few photos cannot move."""
    library = evidence.library
    is_known = library.fame[keyword] >= FAMOUS or listed_kind(evidence.texts[keyword])
    return bool(is_known) and not _is_region(library.namesakes[keyword])


def _is_region(places: list[Place]) -> bool:
    """Return whether the largest place of a name is a country, or a state or province of one."""
    return bool(places) and places[0].level <= REGION


def _regions_with(evidence: Evidence, keyword: int) -> int:
    """Return how many countries or regions go with a keyword.

    `Europe` has several, and a park has one.
    """
    gazetteer, library = load_gazetteer(), evidence.library
    shared = library.given.T @ library.given[:, [keyword]].toarray()[:, 0]
    within = (shared >= NEARLY_ALL * library.uses) & (evidence.kinds.kinds == "place")
    others = (own for own in np.flatnonzero(within & (shared > 0)) if own != keyword)
    return sum(_is_region(gazetteer.find(evidence.texts[own], library.language)) for own in others)
