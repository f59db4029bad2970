"""The world's countries, regions, districts and towns, by name and by position.

The towns are those of GeoNames (CC BY 4.0) with 1,000 inhabitants or more. A larger place is known
by the towns in it. The borders are those of the time zones, from OpenStreetMap (ODbL), which follow
nearly every country's. The index takes seconds to build, so it is kept in the user's cache.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from retag.system.cache import CacheUnwritable, cached_file
from retag.tags.language import Frequencies
from retag.tags.places.index import (
    COUNTRY,
    DISTRICT,
    PACKAGES,
    REGION,
    TOWN,
    build_index,
    search_keys,
    with_zones,
)
from retag.tags.places.sphere import KILOMETRE

if TYPE_CHECKING:
    from scipy.spatial import KDTree

FAMOUS = 2.5
"""With this much `fame`, a name means its largest place even where no photo bears that out."""
INTERNATIONAL = 15
"""A word that is common in this many languages is international."""


class Place(NamedTuple):
    level: int
    """`COUNTRY`, `REGION`, `DISTRICT` or `TOWN`."""
    number: int
    """Its number among all places."""
    population: int
    """That of its towns together."""


class Gazetteer:
    def __init__(self, index: dict[str, np.ndarray]) -> None:
        self._index = index
        self.points = index["points"][:, :3]
        """t×3: each town's position on the unit sphere."""
        self._within = index["within"]
        """4×t: the number of each town's country, region and district, and its own; or −1."""

    def find(self, name: str, *languages: str) -> list[Place]:
        """Return the places of this name in English or in `languages`, the most populous first."""
        keys, numbers = self._index["keys"], set[int]()
        for key in search_keys(name, languages):
            first, last = np.searchsorted(keys, key), np.searchsorted(keys, key, "right")
            numbers.update(self._index["named"][first:last].tolist())
        levels, populations = self._index["levels"], self._index["populations"]
        places = [Place(int(levels[n]), n, int(populations[n])) for n in sorted(numbers)]
        return sorted(places, key=lambda place: -place.population)

    def towns_in(self, place: Place) -> np.ndarray:
        """Return the rows of the place's towns in `points`."""
        if place.level == TOWN:
            return self._index["first_towns"][[place.number]]
        return np.flatnonzero(self._within[place.level] == place.number)

    def contains(self, outer: Place, inner: Place) -> bool:
        """Return whether `inner` is a smaller kind of place, and lies in `outer`."""
        town = self._index["first_towns"][inner.number]
        return outer.level < inner.level and self._within[outer.level, town] == outer.number

    def position(self, place: Place) -> np.ndarray:
        """Return the point of the place's largest town."""
        return self.points[self._index["first_towns"][place.number]]

    def address(self, town: int) -> list[str]:
        """Return the English names of a town's country and region, and its own name."""
        text, starts = self._index["names"], self._index["name_starts"]
        numbers = [n for n in self._within[[COUNTRY, REGION, TOWN], town] if n >= 0]
        return [text[starts[n] : starts[n + 1]].tobytes().decode() for n in numbers]

    def area_of(self, towns: np.ndarray, level: int) -> np.ndarray:
        """Return the number of the place of this level that each town is in, or −1."""
        return self._within[level, towns]

    def population_of(self, towns: np.ndarray) -> np.ndarray:
        return self._index["populations"][self._within[TOWN, towns]]

    def nearest_towns(self, points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return n×`count` kilometres and towns. One beyond a border is farther than any other."""
        distances, towns = self._tree.query(with_zones(points), range(1, count + 1))
        return distances / KILOMETRE, towns

    @cached_property
    def _tree(self) -> "KDTree":
        from scipy.spatial import KDTree

        return KDTree(self._index["points"], balanced_tree=False)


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
            np.savez(file, allow_pickle=False, **build_index())

    name = f"places/3-{'-'.join(map(version, PACKAGES))}.npz"
    try:
        with np.load(cached_file(name, write)) as index:
            return Gazetteer(dict(index))
    except CacheUnwritable:
        return Gazetteer(build_index())
