"""Which photos lie inside the place that a tag names, and which contradict it.

A place's extent is a set of points: the gazetteer's towns, and the owner's own photos of it. It is
contradicted only from far away, so that a border or a mountain on the horizon raises no alarm.
"""

from functools import cache

import numpy as np

from retag.tags.kinds import Kinds
from retag.tags.library import Library, evenly
from retag.tags.markers import listed_kind
from retag.tags.places.gazetteer import FAMOUS, Place, load_gazetteer
from retag.tags.places.index import REGION
from retag.tags.places.positions import Surroundings
from retag.tags.places.sphere import KILOMETRE, kilometres_to_nearest

FAR, ABROAD = 250, 50
"""Kilometres. Hardly any landmark can be seen from farther than the first. The second holds for a
country or a region that has many towns, from the nearest of them."""
NAMESAKE = 40
"""A photo within this many kilometres of any place of the name is taken to be of that one."""
NOTABLE = 20_000
"""A large region has a village of nearly any name, so a namesake there needs this population."""
FEWEST, MUCH = 3, 1 / 3
"""The owner means a place that is on so many of a day's photos, and on such a share of them."""
MOST_POINTS = 300
"""A place whose extent has more points than this is large."""


class Geography:
    """What the gazetteer, the positions and the days say of the tags that name places."""

    def __init__(self, library: Library, kinds: Kinds) -> None:
        self._library, self._gazetteer = library, load_gazetteer()
        self._pictures, self._days = library.pictures_of, library.occasions.days
        self._order = np.argsort(library.occasions.times, kind="stable")
        self._starts = np.searchsorted(self._days[self._order], np.arange(self._days.max() + 2))
        self._known_extent, self._extent = cache(self._find_known_extent), cache(self._find_extent)
        self._are_apart = cache(self._find_whether_apart)
        self._are_nested, self._stops = cache(self._find_whether_nested), cache(self._find_stops)
        self.places: dict[int, Place | None] = {}
        for tag in np.flatnonzero(kinds.kinds == "place").tolist():
            famous = library.namesakes[tag][0] if library.fame[tag] >= FAMOUS else None
            # The lexicon's other places are continents and the like, larger than any photos show.
            if kinds.places[tag] or famous or not listed_kind(library.spellings[tag].text):
                self.places[tag] = kinds.places[tag] or famous
        around = Surroundings(library.occasions.points)
        self.inside = {t: around.inside(place) for t in self.places if (place := kinds.places[t])}
        """The pictures that were taken well within each tag's place."""
        for tag, rows in library.addresses.items():
            self.inside[tag] = np.union1d(self.inside.get(tag, rows), rows)
        self.outside = {tag: self._contradicted(tag) for tag in self.places}

    def _contradicted(self, tag: int) -> list[int]:
        """Return the pictures that have the tag and were taken far from its place."""
        if not len(self._extent(tag)):
            return []
        found = []
        for row in self._pictures(tag)[~self._is_meant(tag)].tolist():
            day = self._order[self._starts[self._days[row]] : self._starts[self._days[row] + 1]]
            if len(points := self._positions(day)):
                contradicted = self._are_far(tag, points) and not self._has_namesake(tag, points)
            else:
                contradicted = self._is_outvoted(tag, row, day)
            if contradicted:
                found.append(row)
        return found

    def _are_far(self, tag: int, points: np.ndarray) -> bool:
        """Return whether all of a day's positions are far from the place.

        One bad fix, or a flight that day, must not count against it. Nor must a desert, which is
        far from the towns of its own country, and as far from any other.
        """
        place, distances = self.places[tag], kilometres_to_nearest(points, self._extent(tag))
        if place is None or place.level > REGION:
            return bool(distances.min() > FAR)
        to_any_town = self._gazetteer.nearest_towns(points, 1)[0][:, 0]
        return bool((distances - 2 * to_any_town).min() > (ABROAD if self._is_large(tag) else FAR))

    def _is_outvoted(self, tag: int, row: int, day: np.ndarray) -> bool:
        """Return whether distant places stand twice against the tag, on the picture or next to it.

        That is two on the picture itself, or one on two of the picture and its neighbours in time.
        """
        at, given = int(np.flatnonzero(day == row)[0]), self._tags(row)
        before = self._tags(day[at - 1]) if at else set()
        after = self._tags(day[at + 1]) if at + 1 < len(day) else set()
        distant = {
            other
            for other in given | before | after
            if self._are_apart(tag, other) or self._is_visited_elsewhere(tag, other, row)
        }
        near = [other for other in given - distant if len(self._extent(other))]
        repeated = (given & (before | after)) | (before & after)
        return bool(distant & repeated) or len(distant & given) > len(near)

    def _is_visited_elsewhere(self, tag: int, region: int, row: int) -> bool:
        """Return whether the picture's trip saw only parts of a large `region` that are far from
        the tag.

        England touches Scotland, but not on a trip whose other places are all in Sussex.
        """
        if tag == region or not self._is_large(region) or self._are_nested(tag, region):
            return False
        stops = self._stops(region, int(self._library.occasions.of[row])) - {tag}
        return bool(stops) and all(self._are_apart(tag, stop) for stop in stops)

    def _find_stops(self, region: int, occasion: int) -> set[int]:
        """Return the smaller places that are given with a region on one occasion."""
        rows = self._pictures(region)
        places = set().union(*map(self._tags, rows[self._library.occasions.of[rows] == occasion]))
        return {stop for stop in places if 0 < len(self._extent(stop)) <= MOST_POINTS}

    def _find_whether_nested(self, one: int, other: int) -> bool:
        """Return whether most of the smaller place lies in the larger."""
        small, large = sorted(map(self._extent, (one, other)), key=len)
        return bool(
            np.median(kilometres_to_nearest(evenly(small, MOST_POINTS), large, FAR)) < NAMESAKE
        )

    def _is_large(self, tag: int) -> bool:
        return len(self._extent(tag)) > MOST_POINTS

    def _find_whether_apart(self, tag: int, other: int) -> bool:
        if tag == other or not len(points := self._extent(other)):
            return False
        is_far = kilometres_to_nearest(points, self._extent(tag), FAR).min() > FAR
        smallest = NOTABLE if self._is_large(other) else 0
        return bool(is_far) and not self._has_namesake(tag, points, smallest)

    def _has_namesake(self, tag: int, points: np.ndarray, smallest: int = 0) -> bool:
        places = [place for place in self._library.namesakes[tag] if place.population >= smallest]
        others = np.vstack([np.zeros((0, 3)), *map(self._gazetteer.extent, places)])
        return bool(kilometres_to_nearest(points, others, NAMESAKE).min() < NAMESAKE)

    def _find_extent(self, tag: int) -> np.ndarray:
        """Return where the tag's place lies.

        A place that is not known itself lies where its usual companions do: `Zion` in `Utah`.
        """
        if len(extent := self._known_extent(tag)):
            return extent
        uses, shared = self._library.uses, self._library.shared_with(tag)
        larger = np.flatnonzero(
            (shared >= 2) & (shared > 0.6 * uses[tag]) & (uses >= 0.8 * uses[tag])
        )
        extents = [self._known_extent(other) for other in larger if other in self.places]
        return min(filter(len, extents), key=len, default=extent)

    def _find_known_extent(self, tag: int) -> np.ndarray:
        rows, place = self._pictures(tag), self.places[tag]
        extent = [self._positions(rows[self._is_meant(tag)])]
        if place:
            extent.append(self._gazetteer.extent(place))
        elif len(points := self._positions(rows)) > max(1, len(rows) / 4):
            points = evenly(points, MOST_POINTS)
            near = np.linalg.norm(points[:, None] - points, axis=2) < FAR * KILOMETRE
            extent.append(points[near.mean(1) > 0.5])
        return np.vstack(extent)

    def _is_meant(self, tag: int) -> np.ndarray:
        """Return, for each picture that has the tag, whether much of its day has it too."""
        days = self._days[self._pictures(tag)]
        _, day, counts = np.unique(days, return_inverse=True, return_counts=True)
        photos = self._starts[days + 1] - self._starts[days]
        return (counts[day] >= FEWEST) & (counts[day] >= MUCH * photos)

    def _tags(self, row: int) -> set[int]:
        marks = self._library.by_picture
        return self.places.keys() & marks.indices[marks.indptr[row] : marks.indptr[row + 1]]

    def _positions(self, rows: np.ndarray) -> np.ndarray:
        points = self._library.occasions.points[rows]
        return points[np.isfinite(points[:, 0])]
