"""How likely a picture that lacks a place or an event is of it, by when and where it was taken.

A logistic regression weighs the measurements. It was fitted by hiding the keywords of real
libraries, and counts a suggestion as right only if the owner had given it.
"""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.special import expit

from retag.settings import SURE
from retag.tags.filling.geography import Geography
from retag.tags.fitted import Measurements, weigh
from retag.tags.kinds import Kinds
from retag.tags.library import Library
from retag.tags.occasions import PAUSE
from retag.tags.places.index import COUNTRY
from retag.tags.places.sphere import kilometres_to_nearest
from retag.types import KINDS

FILLED = ("place", "event")
ADDRESS, CONTRADICTED = 0.98, 0.95
"""The confidence in an address that was asked for, and that a contradicted place is wrong."""
LEAST = 0.2
"""Less likely suggestions are left out."""
SAME_SPOT, ELSEWHERE = 0.5, 30
"""Kilometres from the nearest picture that has the tag."""
LEFT_OUT = 5
"""A run of pictures lacks a tag on purpose if chance would have given it to so many of them."""
HOME_OCCASIONS = 3
"""A place below a country may be the owner's home if it has pictures from so many occasions."""


def fill(library: Library, kinds: Kinds) -> sparse.csr_array:
    """Return n×m probabilities of places and events, in the cells where time and position tell one.

    They are the suggestions and the owner's contradicted places. None is surer than its tag's kind.
    """
    if not library.occasions.are_known:
        return sparse.csr_array(library.given.shape, dtype=np.float32)
    geography = Geography(library, kinds)
    sureness = kinds.probabilities[:, np.isin(KINDS, FILLED)].sum(1)
    cells, shape = [np.zeros((3, 0))], library.given.shape
    for tag, rows, measured in measure_candidates(library, kinds, geography):
        chances = expit(weigh(measured, "filling")) * sureness[tag]
        there = np.r_[library.pictures_of(tag), rows[chances > 0.5]]
        place = geography.places.get(tag)
        is_local = kinds.kinds[tag] == "place" and not (place and place.level == COUNTRY)
        if is_local and len(np.unique(library.occasions.of[there])) >= HOME_OCCASIONS:
            chances = np.minimum(chances, SURE - 0.01)
        chances[np.isin(rows, library.addresses.get(tag, []))] = ADDRESS
        cells.append(np.array([chances, rows, np.full(len(rows), tag)])[:, chances > LEAST])
    table = np.hstack(cells)
    found = sparse.csc_array((table[0], tuple(table[1:].astype(int))), shape, np.float32)
    by_picture = found.tocsr()
    for tag in np.flatnonzero(np.diff(found.indptr)).tolist():
        # Rivals for one picture share its probability, unless its position tells the place.
        span = slice(*found.indptr[tag : tag + 2])
        rows, chances = found.indices[span], found.data[span]
        others = by_picture[rows] @ _rivals(library, kinds, tag)
        chances /= np.maximum(chances + others * ~np.isin(rows, geography.inside.get(tag, [])), 1)
    wrong = [(row, tag) for tag, rows in geography.outside.items() for row in rows]
    rows, tags = np.array(wrong, int).reshape(-1, 2).T
    flagged = sparse.csc_array((1 - CONTRADICTED * sureness[tags], (rows, tags)), shape, np.float32)
    return (found + flagged).tocsr()


def _rivals(library: Library, kinds: Kinds, tag: int) -> np.ndarray:
    """Return which tags of the same kind the owner never gives together with this one."""
    is_rival = (library.shared_with(tag) == 0) & (kinds.kinds == kinds.kinds[tag])
    return is_rival & (np.arange(len(is_rival)) != tag)


def measure_candidates(
    library: Library, kinds: Kinds, geography: Geography
) -> Iterator[tuple[int, np.ndarray, Measurements]]:
    """Yield each place and event, the pictures that could get it, and their measurements."""
    occasions, given = library.occasions, library.by_picture
    located = np.flatnonzero(np.isfinite(occasions.points[:, 0]))
    for tag in np.flatnonzero(np.isin(kinds.kinds, FILLED)).tolist():
        tagged = np.setdiff1d(library.pictures_of(tag), geography.outside.get(tag, []))
        spots = occasions.points[np.intersect1d(tagged, located)]
        inside = geography.inside.get(tag, located[:0])
        kilometres = np.full(len(occasions.of), np.inf)
        kilometres[located] = kilometres_to_nearest(occasions.points[located], spots)
        at_spot = np.flatnonzero((kilometres < SAME_SPOT) & (kinds.kinds[tag] == "place"))
        if not len(rows := occasions.around(np.r_[tagged, inside, at_spot])):
            continue
        has_tag, keywords = np.isin(rows, tagged), given[rows]
        has_rival = keywords @ _rivals(library, kinds, tag) > 0
        is_inside, is_near = np.isin(rows, inside), np.isin(rows, at_spot)
        elsewhere = np.isfinite(kilometres[rows]) & (kilometres[rows] > ELSEWHERE)
        measured = _measure_times(library, rows, has_tag, has_rival) | {
            "bias": np.ones(len(rows)),
            "no keyword": np.diff(keywords.indptr) == 0,
            "inside": is_inside,
            "usual inside": is_inside * np.sqrt(has_tag[is_inside].sum() / (is_inside.sum() + 1)),
            "usual at the spot": is_near * has_tag[is_near].sum() / (is_near.sum() + 1),
        }
        may_be = (measured["between"] | ~elsewhere) & (measured["expected"] < LEFT_OUT)
        lacks = ~np.isin(rows, library.pictures_of(tag)) & (may_be | is_inside | is_near)
        yield tag, rows[lacks], {name: values[lacks] for name, values in measured.items()}


def _measure_times(
    library: Library, rows: np.ndarray, has_tag: np.ndarray, has_rival: np.ndarray
) -> Measurements:
    """Measure, for pictures in the order of time, how the tagged ones lie before and after each."""
    times, number = library.occasions.times[rows], np.arange(len(rows))
    occasion = np.unique(library.occasions.of[rows], return_inverse=True)[1]
    before = np.maximum.accumulate(np.where(has_tag, number, 0))
    after = np.minimum.accumulate(np.where(has_tag, number, number[-1])[::-1])[::-1]
    sides = np.array([before, after])
    is_there = has_tag[sides] & (occasion[sides] == occasion)
    seconds = np.where(is_there, abs(times[sides] - times), PAUSE).clip(0, PAUSE)
    closeness = 1 - np.log1p(seconds / 60) / np.log1p(PAUSE / 60)
    rivals = np.cumsum(has_rival)
    is_open = is_there & (rivals[sides] == rivals)
    tagged = np.bincount(occasion, has_tag)[occasion]
    ends = np.searchsorted(occasion, [occasion, occasion + 1]) - [[1], [0]]
    run = np.diff(np.where(is_there, sides, ends), axis=0)[0] - 1
    rate = tagged / (np.bincount(occasion)[occasion] - run + 1).clip(1)
    expected = run.clip(0) * rate  # so many of this run the owner would have tagged
    return {
        "nearer side": closeness.max(0),
        "farther side": closeness.min(0),
        "rival": has_rival,
        "open side": is_open.any(0),
        "between": is_open.all(0),
        "beside a rival": ~has_rival & (np.convolve(has_rival, [1, 0, 1])[1:-1] > 0),
        "tagged on the occasion": np.log1p(tagged.clip(0, 20)),
        "share of the occasion": tagged / np.bincount(occasion)[occasion],
        "expected": expected.clip(0, 10),
    }
