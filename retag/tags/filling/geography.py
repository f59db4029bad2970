"""Which photos lie inside the place that a tag names, and which are far from it."""

from typing import NamedTuple

import numpy as np

from retag.tags.filling.contradictions import Contradictions
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.markers import listed_kind
from retag.tags.places.gazetteer import FAMOUS, Place, load_gazetteer
from retag.tags.places.positions import Surroundings


class Geography(NamedTuple):
    """What the gazetteer says of the tags that name places, by their columns."""

    places: dict[int, Place | None]
    inside: dict[int, np.ndarray]
    """The pictures that were taken well within the place."""
    outside: dict[int, list[int]]
    """The pictures that have the tag, and were taken far from the place."""


def find_geography(library: Library, kinds: Kinds) -> Geography:
    places: dict[int, Place | None] = {}
    for tag in np.flatnonzero(kinds.kinds == "place").tolist():
        famous = library.namesakes[tag][0] if library.fame[tag] >= FAMOUS else None
        # The lexicon's other places are continents and the like, far larger than one's photos show.
        if (place := kinds.places[tag] or famous) or not listed_kind(library.spellings[tag].text):
            places[tag] = place
    around = Surroundings(load_gazetteer(), library.occasions.points)
    inside = {tag: around.inside(place) for tag in places if (place := kinds.places[tag])}
    for tag, rows in library.addresses.items():
        inside[tag] = np.union1d(inside.get(tag, rows), rows)
    contradictions = Contradictions(library, places)
    return Geography(places, inside, {tag: contradictions.of(tag) for tag in places})
