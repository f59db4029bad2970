"""The world's countries, regions, districts and towns, by name and by position.

The towns are those of GeoNames (CC BY 4.0) with 1,000 inhabitants or more. A larger place is known
by the towns in it. The borders are those of the time zones, from OpenStreetMap (ODbL), which follow
nearly every country's. The index takes seconds to build, so it is kept in the user's cache.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from retag.system.cache import CacheUnwritable, cached_file
from retag.tags.language import ENGLISH, Frequencies
from retag.tags.places.index import DISTRICT, PACKAGES, TOWN, build_index, name_key, zones_of
from retag.tags.places.sphere import KILOMETRE

if TYPE_CHECKING:
    from scipy.spatial import KDTree

FAMOUS = 2.5
"""With this much `fame`, a name means its largest place even where no photo bears that out."""
INTERNATIONAL = 15
"""A word that is common in this many languages is international."""


class Place(NamedTuple):
    number: int
    level: int
    """`COUNTRY`, `REGION`, `DISTRICT` or `TOWN`."""
    town: int
    """Its largest town."""
    population: int
    """That of its towns together."""


@dataclass(frozen=True)
class Gazetteer:
    """Holds p places, of which t are towns."""

    places: np.ndarray
    """p×4: the fields of each `Place`."""
    keys: np.ndarray
    """2×k: the `name_key` of every name, in rising order, and the number of its place."""
    name_lines: np.ndarray
    """The bytes of the places' English names, one a line."""
    points: np.ndarray
    """t×3: each town's position on the unit sphere."""
    zones: np.ndarray
    within: np.ndarray
    """4×t: the number of each town's country, region and district, and its own; or −1."""

    def find(self, name: str, *languages: str) -> list[Place]:
        """Return the places of this name in English or in `languages`, the most populous first."""
        if not any(map(str.isalpha, name)):  # some regions are only numbered
            return []
        keys, numbers = self.keys[0], set[int]()
        for key in (name_key(language, name) for language in {ENGLISH, *languages}):
            numbers.update(self.keys[1, keys.searchsorted(key) : keys.searchsorted(key, "right")])
        places = map(Place._make, self.places[sorted(numbers)].tolist())
        return sorted(places, key=lambda place: -place.population)

    def extent(self, place: Place) -> np.ndarray:
        """Return the points of the place's towns."""
        if place.level == TOWN:
            return self.points[[place.town]]
        return self.points[self.within[place.level] == place.number]

    def contains(self, outer: Place, inner: Place) -> bool:
        """Return whether `inner` is a smaller kind of place, and lies in `outer`."""
        return outer.level < inner.level and self.within[outer.level, inner.town] == outer.number

    def nearest_towns(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return n×`count` kilometres and towns. One beyond a border is farther than any other."""
        distances, towns = self._tree.query(np.c_[points, zones_of(points)], range(1, count + 1))
        return distances / KILOMETRE, towns

    @cached_property
    def _tree(self) -> "KDTree":
        from scipy.spatial import KDTree

        return KDTree(np.c_[self.points, self.zones], balanced_tree=False)


def fame(places: Sequence[Place], frequencies: Frequencies, language: str) -> float:
    """Return how likely a word is to mean one of these places, from 0 to 5.

    A place is mentioned about in step with its size. A word that is much commoner in `language`
    than its largest place would make it mostly means something else, as `bath` does. A word that
    is common in many languages is likelier a name. Districts are seldom known by name.
    """
    population = max((place.population for place in places if place.level != DISTRICT), default=0)
    at_home = max(frequencies.values(), default=0) - 1  # there it is ten times as common
    surplus = 2 * (np.log10(population + 1) - max(frequencies.get(language, 0), at_home, 3) - 0.5)
    return float(np.clip(surplus + (surplus > 0.5 and len(frequencies) >= INTERNATIONAL), 0, 5))


@cache
def load_gazetteer() -> Gazetteer:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, **build_index())  # type: ignore[arg-type]

    name = f"places/4-{'-'.join(map(version, PACKAGES))}.npz"
    try:
        with np.load(cached_file(name, write)) as index:
            return Gazetteer(**index)
    except CacheUnwritable:
        return Gazetteer(**build_index())
