"""What the owner's use of a tag says of its kind. Each measurement is 0 where nothing is known.

A place or an event covers its hours whatever the photos show. A subject follows what they show, and
a person's name follows people.
"""

from typing import NamedTuple

import numpy as np

from retag.methods.auc import auc
from retag.methods.meanings import SHOWS_PEOPLE
from retag.system.vectors import recentre
from retag.tags import lexicon
from retag.tags.fitted import Measurements
from retag.tags.library import Library, evenly

MOST_COMPARED, BACKGROUND = 24, 512
"""So many of a tag's pictures are looked at, and so many of the library's."""
LOOKS = ("alike", "alike in one outing", "unlike skipped", "unlike its days", "told from skipped")
NAMED = ("name fits", "people", "no people")


class _Pictures(NamedTuple):
    """The pictures that have a tag, and others from its days that lack it."""

    tagged: np.ndarray
    skipped: np.ndarray
    """Taken between two that have it."""
    rest: np.ndarray


def measure_usage(library: Library) -> Measurements:
    """Return m×1 measurements. Each is drawn towards 0 by the fewer photos it rests on."""
    uses, occasions = library.uses, library.occasions
    counts, sampled = np.zeros((len(uses), 5)), []
    for tag in range(len(uses)):
        pictures = _pictures_around(library, tag)
        dated = pictures.tagged[np.isfinite(occasions.times[pictures.tagged])]
        units = (len(np.unique(unit[dated])) for unit in (occasions.of, occasions.days))
        counts[tag] = len(dated), *units, len(pictures.skipped), len(pictures.rest)
        sampled.append(_Pictures(*(evenly(rows, MOST_COMPARED) for rows in pictures)))
    dated, outings, days, skipped, rest = counts.T
    repeats = dated - days
    found = {
        "one outing": (outings == 1) * (1 - 1 / dated.clip(1)),
        "outings": outings / (outings + 2),
        "many to an outing": (dated - outings) / (dated + 4),
        "skips": skipped / (skipped + 4),
        "covers its hours": (repeats - skipped) / (repeats + skipped + 2),
        "covers its days": (repeats - skipped - rest) / (repeats + skipped + rest + 2),
    }
    found |= zip(LOOKS + NAMED, _measure_looks(library, sampled).T, strict=True)
    found["far from skipped"] = (2 * found["unlike skipped"].clip(0)) ** 2
    found["one thing"] = 4 * found["no people"] * (found["alike"] + found["alike in one outing"])
    return {name: values.reshape(-1, 1) for name, values in found.items()}


def _pictures_around(library: Library, tag: int) -> _Pictures:
    tagged, days = library.pictures_of(tag), library.occasions.days
    if np.isnan(library.occasions.times[tagged]).all():
        return _Pictures(tagged, tagged[:0], tagged[:0])
    rows = library.occasions.around(tagged)
    rows = rows[np.isin(days[rows], days[tagged])]
    has_tag = np.isin(rows, tagged)
    tagged_days = np.r_[-1, days[rows[has_tag]], -1]
    earlier = np.cumsum(has_tag)
    between = tagged_days[earlier] == tagged_days[earlier + 1]
    return _Pictures(tagged, rows[~has_tag & between], rows[~has_tag & ~between])


def _measure_looks(library: Library, sampled: list[_Pictures]) -> np.ndarray:
    """Return a column for each of `LOOKS` and `NAMED`."""
    found = np.zeros((len(sampled), len(LOOKS + NAMED)))
    if library.looks is None or not library.uses.any():
        return found
    background = evenly(np.arange(library.given.shape[0]), BACKGROUND)
    used, lacks = np.flatnonzero(library.uses), library.by_picture[background].toarray().T == 0
    groups = library.looks_of([background, *(np.concatenate(sampled[tag]) for tag in used)])
    centre = (usual := next(groups)).mean(0)
    if library.read:
        names, subjects = (vectors.pictured for vectors in library.vectors)
        people, usual_fits = subjects[lexicon.are_people()], names @ usual.T
        least_fit = SHOWS_PEOPLE * (usual @ subjects.T).std()
    recentre(usual, centre)
    for tag, looks in zip(used, groups, strict=True):
        tagged, skipped, _ = sampled[tag]
        count = len(tagged)
        if library.read:
            peopled = 2 * np.mean((looks[:count] @ people.T).max(1) > least_fit) - 1
            fits = _lead(looks[:count] @ names[tag], usual_fits[tag, lacks[tag]])
            found[tag, len(LOOKS) :] = fits, max(peopled, 0), max(-peopled, 0)
            found[tag, len(LOOKS) :] *= count / (count + 1)
        if count > 1:
            recentre(looks, centre)
            others = (usual @ looks[:count].mean(0))[lacks[tag]]
            parts = looks[:count], *np.split(looks[count:], [len(skipped)])
            found[tag, : len(LOOKS)] = _compare(
                _Pictures(*parts), library.occasions.of[tagged], others
            )
    return found


def _compare(looks: _Pictures, outings: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Return the `LOOKS` of one tag, from the centred features of its pictures.

    `others` has the product of their mean with each background picture that lacks the tag.
    """
    (tagged, skipped, rest), count = looks, len(outings)
    cosines, centre, apart = tagged @ tagged.T, tagged.mean(0), outings[:, None] != outings
    within = (cosines.sum(1) - cosines.diagonal()) / (count - 1)
    across = (cosines * apart).sum(1) / apart.sum(1) if apart.any() else within
    alike = max(_lead(across, others), 0) ** 2
    gaps = [(within.mean() - rows @ centre).sum() / (len(rows) + 1) for rows in (skipped, rest)]
    told = 0.0
    if len(skipped):  # is each picture, left out, nearer to the tagged or to the skipped ones?
        among = (skipped @ skipped.sum(0) - 1) / max(len(skipped) - 1, 1)
        lead = _lead(within - tagged @ skipped.mean(0), skipped @ centre - among)
        told = 4 * max(lead, 0) ** 4 * len(skipped) / (len(skipped) + 2)
    found = [alike * apart.any(), alike * ~apart.any(), *np.tanh(3 * np.array(gaps)), told]
    return np.array(found) * (1 - 1 / count)


def _lead(higher: np.ndarray, lower: np.ndarray) -> float:
    """Return how surely `higher` lies above `lower`, from −1 to 1."""
    return 2 * auc(higher, lower) - 1 if len(lower) else 0
