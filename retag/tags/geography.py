"""Which photos lie inside the place that a tag names, and which are far from it."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from retag.methods.occasions import Geography, Occasions
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.markers import listed_kind
from retag.tags.places.contradictions import Contradictions
from retag.tags.places.gazetteer import Place, load_gazetteer
from retag.tags.places.index import DISTRICT
from retag.tags.places.naming import borne_out
from retag.tags.places.positions import Surroundings

FAMOUS = 2.5
"""With this much fame, a name means its largest place even where no photo bears that out."""


def find_geography(
    library: Library, kinds: Kinds, occasions: Occasions, addresses: Mapping[int, Sequence[int]]
) -> Geography:
    """Return which pictures lie inside and outside each tag's place.

    `addresses` has the pictures of each tag that is an address, which the user has asked for.
    """
    gazetteer, places = load_gazetteer(), np.flatnonzero(kinds.kinds == "place").tolist()
    located: dict[int, Place | None] = {}
    for tag in places:
        famous = library.namesakes[tag][0] if library.fame[tag] >= FAMOUS else None
        place = kinds.places[tag] or famous
        # The lexicon's other places are continents and the like, far larger than one's photos show.
        if place or not listed_kind(library.spellings[tag].text):
            located[tag] = place
    contradictions = Contradictions(gazetteer, occasions, library.given, located, library.namesakes)
    outside = {tag: contradictions.of(tag) for tag in located}
    inside: dict[int, Sequence[int]] = {}
    if np.isfinite(library.points).any():
        around = Surroundings(gazetteer, library.points)
        for tag in places:
            # Districts have names such as `Coast`, which one use does not show to mean them.
            if (own := kinds.places[tag]) and (own.level != DISTRICT or library.uses[tag] > 2):
                inside[tag] = around.inside(own).tolist()
    for tag, rows in addresses.items():
        inside[tag] = [*inside.get(tag, ()), *rows]
    return Geography(*(_cells(own, library.given.shape) for own in (inside, outside)))


def surely_places(library: Library) -> list[str]:
    """Return the tags that the gazetteer alone shows to be places. No model reads them."""
    famous = library.fame >= FAMOUS + 1
    found = borne_out(load_gazetteer(), library.namesakes, library.given, library.points, famous)
    return [
        name
        for name, is_famous, place in zip(library.vocabulary.names, famous, found, strict=True)
        if (is_famous or place) and listed_kind(name) in (None, "place")
    ]


def _cells(rows_of: Mapping[int, Sequence[int]], shape: tuple[int, int]) -> sparse.csr_array:
    rows = np.array([row for own in rows_of.values() for row in own], int)
    tags = np.repeat(np.array(list(rows_of), int), [len(own) for own in rows_of.values()])
    return sparse.csr_array((np.ones(len(rows), bool), (rows, tags)), shape)
