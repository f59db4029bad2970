"""Which of the gazetteer's places a keyword names, by where its photos were taken."""

import numpy as np

from retag.tags.library import Library, evenly
from retag.tags.places.gazetteer import FAMOUS, Place, load_gazetteer
from retag.tags.places.index import COUNTRY, TOWN
from retag.tags.places.sphere import KILOMETRE, kilometres_to_nearest

NEARBY = 25
"""A photo or a town within this many kilometres of a place's towns bears out that place."""
MOST = 0.6
"""The share of a keyword's photos that must bear it out."""
LARGE_COUNTRY = 50_000_000
"""A country this populous has a town of nearly every name, so its name bears none out."""


def borne_out(library: Library, named: np.ndarray | bool = False) -> list[Place | None]:
    """Return, for each tag, the place of its name that its photos bear out.

    They do so by their positions, or else by their other keywords: `Bend` is a town where it is
    given with `Oregon`. Those count if they are famous, or `named` marks them as places.
    """
    namesakes = library.namesakes
    known = (named | (library.fame >= FAMOUS)) & np.array(list(map(bool, namesakes)), bool)

    def find(tag: int) -> Place | None:
        points = library.occasions.points[library.pictures_of(tag)]
        located = points[np.isfinite(points[:, 0])]
        usual = np.flatnonzero(known & (library.shared_with(tag) >= max(MOST * len(points), 1)))
        # One stray position must not outvote many photos, but many positions do.
        around = [namesakes[t][0] for t in usual if t != tag and len(located) < MOST * len(points)]
        for place in namesakes[tag][:30]:
            if _holds(place, located) or any(_adjoins(place, other) for other in around):
                return place
        return None

    return [find(tag) if places else None for tag, places in enumerate(namesakes)]


def _holds(place: Place, points: np.ndarray) -> bool:
    if not len(points):
        return False
    distances = kilometres_to_nearest(evenly(points, 200), load_gazetteer().extent(place), NEARBY)
    return bool(np.mean(distances < NEARBY) >= MOST)


def _adjoins(place: Place, other: Place) -> bool:
    """Return whether `place` lies in or near `other`."""
    gazetteer = load_gazetteer()
    if other.level == TOWN:
        apart = np.linalg.norm(gazetteer.points[place.town] - gazetteer.points[other.town])
        return gazetteer.contains(place, other) or bool(apart < NEARBY * KILOMETRE)
    is_large = other.level == COUNTRY and other.population > LARGE_COUNTRY
    return not is_large and gazetteer.contains(other, place)
