"""Which keywords name places, by the gazetteer and by where their photos were taken."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from retag.methods.sphere import KILOMETRE, kilometres_to_nearest
from retag.tags.language import Frequencies
from retag.tags.places.gazetteer import Gazetteer, Place
from retag.tags.places.index import COUNTRY, DISTRICT, TOWN

NEARBY = 25
"""A photo or a town within this many kilometres of a place's towns bears out that place."""
MOST = 0.6
"""The share of a keyword's photos that must bear it out."""
INTERNATIONAL = 15
"""A word that is common in this many languages is international."""
LARGE_COUNTRY = 50_000_000
NAMESAKES = 30
"""Of the places with one name, only so many of the largest are tried."""


def fame(places: Sequence[Place], frequencies: Frequencies, language: str) -> float:
    """Return the log odds, from 0 to 5, that a word gains for naming one of these places.

    A place is mentioned about in step with its size. A word that is much commoner in `language`
    than its largest place would make it mostly means something else, as `bath` does. A word that
    is common in many languages is likelier a name. Districts are seldom known by name.
    """
    population = max((own.population for own in places if own.level != DISTRICT), default=0)
    at_home = max(frequencies.values(), default=0) - 1  # there it is ten times as common
    surplus = 2 * (np.log10(population + 1) - max(frequencies.get(language, 0), at_home, 3) - 0.5)
    return float(np.clip(surplus + (surplus > 0.5 and len(frequencies) >= INTERNATIONAL), 0, 5))


def borne_out(
    gazetteer: Gazetteer,
    candidates: Sequence[list[Place]],
    given: sparse.csc_array,
    points: np.ndarray,
    known: np.ndarray,
) -> list[Place | None]:
    """Return, for each of m keywords, the place among its `candidates` that its photos bear out.

    They do so by their n×3 `points`, or else by their other keywords: `Bend` is a town where it
    is given with `Oregon`. `given` is n×m, and `known` says which keywords surely name places.
    """
    companions = np.flatnonzero(known & np.array([bool(own) for own in candidates], bool))
    together = (given.T @ given[:, companions]).tocsr()
    found: list[Place | None] = []
    for tag, places in enumerate(candidates):
        if not places:
            found.append(None)
            continue
        own = points[given.indices[given.indptr[tag] : given.indptr[tag + 1]]]
        located = own[np.isfinite(own[:, 0])]
        row = slice(together.indptr[tag], together.indptr[tag + 1])
        usual = companions[together.indices[row][together.data[row] >= MOST * len(own)]]
        around = [candidates[other][0] for other in usual if other != tag]
        if len(located) >= MOST * len(own):  # one stray position must not outvote many photos
            around = []
        fitting = (
            place
            for place in places[:NAMESAKES]
            if (len(located) and _holds(gazetteer, place, located))
            or any(_adjoins(gazetteer, place, other) for other in around)
        )
        found.append(next(fitting, None))
    return found


def _holds(gazetteer: Gazetteer, place: Place, points: np.ndarray) -> bool:
    sample = points[:: len(points) // 200 + 1]
    distances = kilometres_to_nearest(sample, gazetteer.points[gazetteer.towns_in(place)])
    return bool(np.mean(distances < NEARBY) >= MOST)


def _adjoins(gazetteer: Gazetteer, place: Place, other: Place) -> bool:
    """Return whether `place` lies in or near `other`.

    A large country has a town of nearly every name, so only a smaller place says anything.
    """
    if other.level == TOWN:
        apart = np.linalg.norm(gazetteer.position(place) - gazetteer.position(other))
        return gazetteer.contains(place, other) or bool(apart < NEARBY * KILOMETRE)
    is_large = other.level == COUNTRY and other.population > LARGE_COUNTRY
    return not is_large and gazetteer.contains(other, place)
