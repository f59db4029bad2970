"""Photos come in occasions: a day, a trip, a folder. Places and events are filled in within them.

Each kind of evidence has its own confidence: the share of its suggestions that the owners of two
real libraries had given, when their keywords were hidden. `benchmarks/places.py` measures them.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import sparse

from retag.methods.sphere import KILOMETRE, kilometres_to_nearest, to_points

HOUR = 3600.0
PAUSE, NIGHT, LONGEST = 36 * HOUR, 6 * HOUR, 21 * 24 * HOUR
"""An occasion ends at a pause. One that lasts too long for a trip is cut at its nights."""
LARGEST_FOLDER = 1000
"""A folder with more photos, or with over half of all, is a filing place and no occasion."""
FEWEST, MUCH = 3, 1 / 3
"""A tag fills a stretch of photos only if it is on so many of them, and on such a share."""
THOROUGH, BY_CHANCE = 0.6, 0.02
"""A run of photos without the tag is filled if it would be skipped with at least this probability,
by an owner who tags at the rate of the photos around it, or at most at this one."""
SAME_SPOT, ELSEWHERE = 0.5, 30
"""Kilometres from the nearest photo that has the tag."""
SAME_STOP = 10 * 60
"""Seconds from the nearest photo that has the tag."""


class Evidence(IntEnum):
    """Why a place or an event is suggested. Of two that hold, the higher counts."""

    NONE = 0
    SAME_TRIP = 1  # half of the occasion has the tag, and none of it was taken elsewhere
    SAME_DAY = 2
    SAME_SPOT = 3  # by position, on any trip
    SAME_STOP = 4  # within minutes
    BETWEEN = 5  # photos before and after it have the tag, with none from elsewhere among them
    INSIDE = 6  # by the gazetteer


CONFIDENCES = np.array([0, 0.9, 0.85, 0.85, 0.9, 0.95, 0.98], np.float32)
"""Of each `Evidence`: the measured share, rounded down, and lower where the cases were few."""
CONTRADICTED = 0.05
"""The probability of a place that its photo's position or day contradicts."""


@dataclass(frozen=True)
class Geography:
    """What a gazetteer says of n pictures and m tags. Each array is n×m booleans."""

    inside: sparse.csr_array
    """The picture was taken well within the place that the tag names."""
    outside: sparse.csr_array
    """The picture has the tag, and was taken far from that place."""


@dataclass(frozen=True)
class Occasions:
    """An entry for each of the n pictures."""

    of: np.ndarray
    """Its occasion's number."""
    days: np.ndarray
    """The number of its day, which ends at a night's pause; −1 if it has no time."""
    points: np.ndarray
    """n×3: its place on the unit sphere, or NaN."""
    times: np.ndarray
    """Its capture time in seconds, or NaN."""
    geography: Geography | None = None

    @property
    def are_known(self) -> bool:
        """Whether any picture has a time or a position."""
        return bool((self.days >= 0).any() or np.isfinite(self.points).any())


def find_occasions(times: np.ndarray, positions: np.ndarray, folders: np.ndarray) -> Occasions:
    """Group the pictures by capture time in seconds, or where that is NaN by folder."""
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
    return Occasions(np.unique(of, return_inverse=True)[1], days, to_points(positions), times)


def units_of_evidence(occasions: Occasions) -> np.ndarray:
    """Return the occasions. In one that is most of the collection, pictures count singly."""
    of = occasions.of
    singly = np.bincount(of)[of] > len(of) / 2
    return np.where(singly, len(of) + np.arange(len(of)), of)


def fill(occasions: Occasions, marks: sparse.csr_array, kinds: np.ndarray) -> sparse.csr_array:
    """Return n×m probabilities of places and events, in the cells where time and position tell one.

    They are the suggestions, and those of the owner's n×m `marks` that are contradicted.
    """
    evidence = find_evidence(occasions, marks, kinds)
    cells = sparse.csr_array(
        (CONFIDENCES[evidence.data], evidence.indices, evidence.indptr), marks.shape
    )
    return (cells + _contradicted(occasions, kinds, marks) * np.float32(CONTRADICTED)).tocsr()


def find_evidence(
    occasions: Occasions, marks: sparse.csr_array, kinds: np.ndarray
) -> sparse.csr_array:
    """Return an n×m matrix of the `Evidence` for each place or event that a picture lacks."""
    trusted = sparse.csc_array((marks > 0) > _contradicted(occasions, kinds, marks), dtype="f4")
    cells = [np.zeros((3, 0), int)]
    if occasions.are_known:
        for kind in ("place", "event"):
            if len(tags := np.flatnonzero(kinds == kind)):
                cells.append(_evidence_of_kind(occasions, trusted[:, tags], tags, kind == "place"))
    evidence, *where = np.hstack(cells)
    found = sparse.csr_array((evidence, tuple(where)), marks.shape)
    found = (found - found.multiply(marks > 0)).tocsr()
    found.eliminate_zeros()
    return found


def _contradicted(
    occasions: Occasions, kinds: np.ndarray, marks: sparse.csr_array
) -> sparse.csr_array:
    if occasions.geography is None:
        return sparse.csr_array(marks.shape, dtype=bool)
    found = occasions.geography.outside.multiply(kinds == "place").multiply(marks > 0).tocsr()
    found.eliminate_zeros()
    return found


def _evidence_of_kind(
    occasions: Occasions, marks: sparse.csc_array, tags: np.ndarray, are_places: bool
) -> np.ndarray:
    """Return a 3×k array of the evidence, the picture and the tag of each suggestion among tags of
    one kind.

    Two of them are rivals if the owner never gives them together, nor does the gazetteer. A picture
    gets no rival of a tag that it has, and of two rivals only one with better evidence.
    """
    inside = sparse.csc_array(marks.shape, dtype=np.float32)
    if are_places and occasions.geography:
        inside = sparse.csc_array(occasions.geography.inside[:, tags], dtype=np.float32)
    either, by_picture = (marks + inside).sign(), marks.tocsr()
    compatible = (either.T @ either).tocsr()
    order = np.lexsort((occasions.times, occasions.of))
    starts = np.searchsorted(occasions.of[order], np.arange(occasions.of.max() + 2))
    located = np.flatnonzero(np.isfinite(occasions.points[:, 0]))
    cells = [np.zeros((3, 0), int)]
    for tag in range(len(tags)):
        tagged = marks.indices[marks.indptr[tag] : marks.indptr[tag + 1]]
        is_rival = np.float32(compatible[[tag]].toarray()[0] == 0)
        evidence = np.zeros(marks.shape[0], int)
        numbers, counts = np.unique(
            occasions.of[tagged[occasions.days[tagged] >= 0]], return_counts=True
        )
        for number in numbers[counts >= 2].tolist():
            rows = order[starts[number] : starts[number + 1]]
            has_rival = by_picture[rows] @ is_rival > 0
            evidence[rows] = _by_time(occasions, rows, np.isin(rows, tagged), has_rival)
        if are_places:
            rows = _at_same_spot(occasions.points, located, tagged)
            rows = rows[by_picture[rows] @ is_rival == 0]
            evidence[rows] = np.maximum(evidence[rows], Evidence.SAME_SPOT)
            evidence[inside.indices[inside.indptr[tag] : inside.indptr[tag + 1]]] = Evidence.INSIDE
        evidence[tagged] = Evidence.NONE
        rows = np.flatnonzero(evidence)
        cells.append(np.stack([evidence[rows], rows, np.full(len(rows), tag)]))
    found = np.hstack(cells)
    found = found[:, ~_outranked(found, compatible)]
    return np.stack([found[0], found[1], tags[found[2]]])


def _by_time(
    occasions: Occasions, rows: np.ndarray, tagged: np.ndarray, has_rival: np.ndarray
) -> np.ndarray:
    """Return the evidence for one tag on the pictures `rows` of one occasion, in order."""
    times, days, points = occasions.times[rows], occasions.days[rows], occasions.points[rows]
    located, elsewhere = np.isfinite(points[:, 0]), has_rival.copy()
    if (tagged & located).any() and (located & ~tagged).any():
        distances = kilometres_to_nearest(points[located], points[tagged & located])
        elsewhere[located] |= distances > ELSEWHERE
    # The pictures that were taken elsewhere cut the occasion into stays.
    stays, evidence = np.cumsum(elsewhere & ~tagged), np.zeros(len(rows), int)
    for stay in np.unique(stays[tagged]).tolist():
        own = np.flatnonzero((stays == stay) & (tagged | ~elsewhere))
        for grade, holds in _within_stay(times[own], days[own], tagged[own], not stays[-1]):
            evidence[own[holds]] = grade
    return evidence


def _within_stay(
    times: np.ndarray, days: np.ndarray, tagged: np.ndarray, whole_trip: bool
) -> Iterator[tuple[Evidence, np.ndarray]]:
    """Yield each kind of evidence, the weakest first, with the pictures for which it holds."""
    marked, rows = np.flatnonzero(tagged), np.arange(len(times))
    within, days = (rows >= marked[0]) & (rows <= marked[-1]), days - days[0]
    on_day, of_day = np.bincount(days, tagged)[days], np.bincount(days)[days]
    enough, rate = len(marked) >= FEWEST, tagged[within].mean()
    yield Evidence.SAME_TRIP, np.full(len(rows), whole_trip and enough and tagged.mean() >= 0.5)

    # An owner who tags at this rate would hardly skip a long run of photos by chance.
    after = np.searchsorted(marked, rows)
    run = np.diff(marked, prepend=-1, append=len(rows))[after] - 1
    skipped = (1 - min(rate, THOROUGH)) ** run > BY_CHANCE
    nearest = marked[np.clip([after - 1, after], 0, len(marked) - 1)]
    seconds = abs(times - times[nearest]).min(0)
    yield Evidence.SAME_DAY, skipped & (on_day >= FEWEST) & (on_day >= MUCH * of_day)
    yield Evidence.SAME_STOP, skipped & (seconds <= SAME_STOP) & (on_day >= FEWEST)
    yield Evidence.BETWEEN, skipped & within & (enough and rate >= MUCH)


def _at_same_spot(points: np.ndarray, located: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """Return the pictures taken where many of the photos have the tag, on whatever trip."""
    from scipy.spatial import KDTree

    own, radius = points[tagged][np.isfinite(points[tagged, 0])], SAME_SPOT * KILOMETRE
    if len(own) < 2:
        return located[:0]
    rows = located
    for axis, (low, high) in enumerate(zip(own.min(0), own.max(0), strict=True)):
        rows = rows[abs(points[rows, axis] - (low + high) / 2) <= (high - low) / 2 + 2 * radius]
    # Many photos share a spot, so each is counted once, to the nearest 50 metres.
    spots, spot = np.unique(
        np.round(points[rows] / radius, 1) * radius, axis=0, return_inverse=True
    )
    with_tag, in_all = (
        KDTree(among).query_ball_point(spots, radius, return_length=True)
        for among in (own, points[rows])
    )
    return rows[((with_tag >= FEWEST) & (with_tag >= in_all / 2))[spot.ravel()]]


def _outranked(cells: np.ndarray, compatible: sparse.csr_array) -> np.ndarray:
    """Return which of the 3×k suggestions have a rival on their picture, with evidence as good."""
    evidence, rows, tags = cells
    if not len(rows):
        return np.zeros(0, bool)
    of_picture = sparse.csr_array((np.ones(len(rows)), (np.arange(len(rows)), rows)))
    one, other = (of_picture @ of_picture.T).nonzero()
    beats = (one != other) & (evidence[other] >= evidence[one])
    beats &= compatible[tags[one], tags[other]] == 0
    return np.bincount(one[beats], minlength=len(rows)) > 0
