"""Photos come in occasions: a day, a trip, a folder. A place or an event fills its occasion."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

HOUR = 3600.0
PAUSE, NIGHT, LONGEST = 36 * HOUR, 6 * HOUR, 21 * 24 * HOUR
"""An occasion ends at a pause. One that lasts too long for a trip is cut at its nights."""
LARGEST_FOLDER = 1000
"""A folder with more photos, or with over half of all, is a filing place and no occasion."""
FEWEST, MUCH, MOST = 3, 1 / 3, 1 / 2
"""A tag fills the days that it spans if it is on `FEWEST` of their photos, and on `MUCH` of them.
It fills the other days of the occasion too if it is on `MOST` of the whole."""
NEAR = 30 / 6371
"""30 km, in radii of the earth."""
WITHIN, BEYOND, LOCATED = 0.85, 0.65, 0.95
"""The confidence within those days, beyond them, and where GPS agrees. Set by judgement."""


@dataclass(frozen=True)
class Occasions:
    """An entry for each of the n pictures."""

    of: np.ndarray
    """Its occasion's number."""
    days: np.ndarray
    """The number of its day, which ends at a night's pause; −1 if it has no time."""
    points: np.ndarray
    """n×3: its place on the unit sphere, or NaN."""


def find_occasions(times: np.ndarray, positions: np.ndarray, folders: np.ndarray) -> Occasions:
    """By capture time in seconds, and where that is NaN by the folder's number."""
    count = len(times)
    dated = np.argsort(times, kind="stable")[: np.isfinite(times).sum()]
    gaps = np.diff(times[dated], prepend=-np.inf)
    runs = np.cumsum(gaps > PAUSE) - 1
    too_long = np.bincount(runs, np.where(gaps > PAUSE, 0, gaps))[runs] > LONGEST
    of, days = count + folders, np.full(count, -1)
    of[dated] = np.cumsum(gaps > np.where(too_long, NIGHT, PAUSE)) - 1
    days[dated] = np.cumsum(gaps > NIGHT) - 1
    alone = (days < 0) & (np.bincount(of)[of] > min(LARGEST_FOLDER, count / 2))
    of[alone] = of.max(initial=0) + 1 + np.arange(alone.sum())
    north, east = np.radians(positions).T
    points = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    return Occasions(np.unique(of, return_inverse=True)[1], days, np.column_stack(points))


def units_of_evidence(occasions: Occasions) -> np.ndarray:
    """The occasions, but for one that is most of the collection: its pictures count singly."""
    of = occasions.of
    singly = np.bincount(of)[of] > len(of) / 2
    return np.where(singly, len(of) + np.arange(len(of)), of)


def fill(occasions: Occasions, marks: sparse.csr_array, kinds: np.ndarray) -> sparse.csr_array:
    """n×m: the confidence with which a place or an event is suggested. `marks` is n×m."""
    dated = np.flatnonzero(occasions.days >= 0)
    dated = dated[np.argsort(occasions.of[dated], kind="stable")]
    tags = np.flatnonzero(np.isin(kinds, ("place", "event")))
    marked, cells = marks[:, tags], []
    for rows in np.split(dated, np.flatnonzero(np.diff(occasions.of[dated])) + 1):
        if len(rows) > FEWEST and (own := marked[rows]).nnz >= FEWEST:
            used = np.unique(own.indices)
            chances = _filled(occasions, rows, own[:, used].toarray() > 0, kinds[tags[used]])
            cells += [(chance, rows[row], tags[used[tag]]) for chance, row, tag in chances]
    values, *places = np.array(cells).reshape(-1, 3).T
    return sparse.csr_array((values, np.array(places, int)), marks.shape, np.float32)


def _filled(
    occasions: Occasions, rows: np.ndarray, marks: np.ndarray, kinds: np.ndarray
) -> Iterator[tuple[float, int, int]]:
    from scipy.spatial import KDTree

    days, points = occasions.days[rows], occasions.points[rows]
    located = np.isfinite(points[:, 0])
    for tag in np.flatnonzero(marks.sum(0) >= FEWEST).tolist():
        tagged = marks[:, tag]
        elsewhere = marks[:, (kinds == kinds[tag]) & ~marks[tagged].any(0)].any(1)
        near = np.zeros(len(rows), bool)
        if (tagged & located).any():
            near[located] = KDTree(points[tagged & located]).query(points[located])[0] < NEAR
            elsewhere |= located & ~near
        within = (days >= days[tagged].min()) & (days <= days[tagged].max())
        if tagged[within & ~elsewhere].mean() >= MUCH:
            beyond = BEYOND * (tagged[~elsewhere].mean() >= MOST)
            chances = np.where(within, np.where(near, LOCATED, WITHIN), beyond)
            chances[near & ~within] = WITHIN if kinds[tag] == "place" else beyond
            for row in np.flatnonzero(chances * ~(tagged | elsewhere)).tolist():
                yield chances[row], row, tag
