"""Which places a position lies in. Regions have no borders here, so near one it is left open."""

import numpy as np

from retag.tags.places.gazetteer import Place, load_gazetteer
from retag.tags.places.index import COUNTRY, REGION, TOWN
from retag.tags.places.sphere import KILOMETRE

NEIGHBOURS = 8
FARTHEST, BORDER = (2000, 60, 60), 5
"""Kilometres: no town farther away tells a position's country, region or district, and any town
within `BORDER` of being as near as the nearest could be the one that it belongs with."""
RURAL = 10
"""A position this many kilometres from any town is in none."""
TOWN_RADIUS = 0.006
"""Times the root of its population, the kilometres to which a town surely reaches: 6 for a city of
a million, and 0.6 for a town of 10,000."""


class Surroundings:
    """The towns around each of n points, of which some may be NaN."""

    def __init__(self, points: np.ndarray) -> None:
        self._gazetteer = load_gazetteer()
        self._rows = np.flatnonzero(np.isfinite(points[:, 0]))
        self._points = points[self._rows]
        self._distances, self._towns = self._gazetteer.nearest_towns(self._points, NEIGHBOURS)
        self._areas = [self._agreed(level) for level in range(TOWN)]

    def inside(self, place: Place) -> np.ndarray:
        """Return the rows of the points that are well within the place."""
        if place.level != TOWN:
            return self._rows[self._areas[place.level] == place.number]
        distances = np.linalg.norm(self._points - self._gazetteer.points[place.town], axis=1)
        return self._rows[distances < TOWN_RADIUS * np.sqrt(place.population) * KILOMETRE]

    def addresses(self) -> dict[tuple[str, ...], list[int]]:
        """Return the rows of the points at each country, region and town.

        The town is the nearest for its size, so that a city wins over a village at its edge.
        Near a border, or far from any town, the address ends with the last level that is sure.
        """
        within = self._gazetteer.within
        populations = self._gazetteer.places[within[TOWN, self._towns], -1]
        remoteness = (self._distances + 1) / (populations + 1) ** 0.25
        remoteness[within[REGION, self._towns] != self._areas[REGION][:, None]] = np.inf
        towns = np.take_along_axis(self._towns, remoteness.argmin(1)[:, None], 1)[:, 0]
        unsure = [self._areas[COUNTRY] < 0, self._areas[REGION] < 0, self._distances[:, 0] > RURAL]
        depths = np.select(unsure, [0, 1, 2], 3)
        names = self._gazetteer.name_lines.tobytes().decode().split("\n")
        numbers = within[[COUNTRY, REGION, TOWN]][:, towns].T.tolist()
        addresses: dict[tuple[str, ...], list[int]] = {}
        for row, places, depth in zip(self._rows.tolist(), numbers, depths, strict=True):
            if address := tuple(dict.fromkeys(names[place] for place in places[:depth])):
                addresses.setdefault(address, []).append(row)
        return addresses

    def _agreed(self, level: int) -> np.ndarray:
        """Return the number of the area of this level that holds all the nearest towns, or −1."""
        areas, nearest = self._gazetteer.within[level, self._towns], self._distances[:, :1]
        agree = (areas == areas[:, :1]) | (self._distances > 1.5 * nearest + BORDER)
        return np.where(agree.all(1) & (nearest[:, 0] < FARTHEST[level]), areas[:, 0], -1)
