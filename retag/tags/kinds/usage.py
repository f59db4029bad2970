"""What the owner's use of a tag says of its kind. Each measurement is 0 where nothing is known.

A place or an event covers its hours whatever the photos show. A subject follows what they show, and
a person's name follows people.
"""

from typing import NamedTuple

import numpy as np

from retag.methods.auc import auc
from retag.system.blocks import blocks
from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.fitted import Measurements
from retag.tags.library import Library

MOST_COMPARED, BACKGROUND = 24, 512
"""So many of a tag's pictures are looked at, and so many of the library's."""
SHOWS_PEOPLE = 2.3
"""A picture shows people if a name for them fits it by so many standard deviations."""
LOOKS = ("alike", "alike in one outing", "unlike skipped", "unlike its days", "told from skipped")
NAMED = ("name fits", "people", "no people")


class _Pictures(NamedTuple):
    """The rows of the pictures that have a tag, and of others from its days that lack it."""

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
        sampled.append(_Pictures(*(_evenly(rows, MOST_COMPARED) for rows in pictures)))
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
    background = _evenly(np.arange(library.given.shape[0]), BACKGROUND)
    usual = unit_rows(library.looks(background))
    for block in blocks(len(sampled), 256):
        rows = np.unique(np.concatenate([background, *map(np.concatenate, sampled[block])]))
        looks = unit_rows(library.looks(rows))
        centred = unit_rows(looks - usual.mean(0))
        if library.vectors:
            names, subjects = (vectors.pictured for vectors in library.vectors)
            best = (looks @ subjects[lexicon.are_people()].T).max(1)
            shows_people = best > SHOWS_PEOPLE * (usual @ subjects.T).std()
        for tag in block.start + np.flatnonzero(library.uses[block]):
            others = background[~np.isin(background, library.pictures_of(tag))]
            tagged, *lacking = (np.searchsorted(rows, some) for some in (*sampled[tag], others))
            outings = library.occasions.of[sampled[tag].tagged]
            found[tag, : len(LOOKS)] = _compare(
                centred[tagged], outings, *(centred[r] for r in lacking)
            )
            if library.vectors:
                people = 2 * shows_people[tagged].mean() - 1
                fits = _lead(looks[tagged] @ names[tag], looks[lacking[-1]] @ names[tag])
                found[tag, len(LOOKS) :] = np.r_[fits, max(people, 0), max(-people, 0)]
                found[tag, len(LOOKS) :] *= len(tagged) / (len(tagged) + 1)
    return found


def _compare(
    tagged: np.ndarray,
    outings: np.ndarray,
    skipped: np.ndarray,
    rest: np.ndarray,
    others: np.ndarray,
) -> np.ndarray:
    """Return the `LOOKS` of one tag, from the centred features of its pictures and of others."""
    if (count := len(tagged)) < 2:
        return np.zeros(len(LOOKS))
    cosines, centre, apart = tagged @ tagged.T, tagged.mean(0), outings[:, None] != outings
    within = (cosines.sum(1) - cosines.diagonal()) / (count - 1)
    across = (cosines * apart).sum(1) / apart.sum(1) if apart.any() else within
    alike = max(_lead(across, others @ centre), 0) ** 2
    gaps = [(within.mean() - rows @ centre).sum() / (len(rows) + 1) for rows in (skipped, rest)]
    told = 0.0
    if len(skipped):  # is each picture, left out, nearer to the tagged or to the skipped ones?
        among = (skipped @ skipped.sum(0) - 1) / max(len(skipped) - 1, 1)
        lead = _lead(within - tagged @ skipped.mean(0), skipped @ centre - among)
        told = 4 * max(lead, 0) ** 4 * len(skipped) / (len(skipped) + 2)
    found = np.r_[alike * apart.any(), alike * ~apart.any(), np.tanh(3 * np.array(gaps)), told]
    return found * (1 - 1 / count)


def _lead(higher: np.ndarray, lower: np.ndarray) -> float:
    """Return how surely `higher` lies above `lower`, from −1 to 1."""
    return 2 * auc(higher, lower) - 1 if len(lower) else 0


def _evenly(rows: np.ndarray, most: int) -> np.ndarray:
    return np.sort(rows[:: len(rows) // most + 1])
