"""What is measured of two tags: their spelling, their meaning, and how the owner uses them.

The model is linear, so signs that count only together are measured as their product.
"""

import re
from collections.abc import Mapping

import numpy as np
from rapidfuzz.distance import OSA

from retag.methods.auc import auc
from retag.system.vectors import unit_rows
from retag.tags.fitted import Measurements
from retag.tags.kinds import Kinds
from retag.tags.language import ENGLISH, home_languages
from retag.tags.library import Library
from retag.tags.likeness import NO_SUBJECT
from retag.tags.places.gazetteer import load_gazetteer
from retag.tags.synonyms.candidates import Pair
from retag.tags.word_forms import initials, squeezed


def measure_pairs(
    library: Library, kinds: Kinds, pairs: list[Pair], forms: Mapping[Pair, str]
) -> list[Measurements]:
    """Return each pair's measurements. None depends on which of the two tags comes first."""
    measured = [
        _of_spelling(library, pair, forms.get(pair) == "number")
        | _of_places(library, kinds, pair)
        | _of_use(library, pair)
        for pair in pairs
    ]
    if not (likeness := library.likeness):
        return measured
    ordered = [by_familiarity(library, pair) for pair in pairs]
    examples = library.examples_of(tag for pair in ordered for tag in pair)
    for pair, found in zip(ordered, measured, strict=True):
        names, subjects = likeness.names[pair], likeness.subjects[pair]
        photos = next(examples), next(examples)
        cosine = float(unit_rows(names).prod(0).sum())
        one_subject = subjects[0] == subjects[1] != NO_SUBJECT
        suits, usual_suits = likeness.ranks(names[1], *photos)
        found |= _of_photos(*photos, names[0] - names[1])
        found |= {
            "cosine": cosine,
            "two_subjects": NO_SUBJECT not in subjects and not one_subject,
            "one_subject_in_two_languages": one_subject * found["two_languages"],
            "suits_differently": (suits - usual_suits) ** 2,
            "typo_that_suits": found["typo"] * suits**2,
            # The text model can count, so a plural's photos always differ a little as named.
            "plural_that_differs_as_named": found["plural"] * found["differ_as_named"],
            # Each of these signs makes up for what the names lack in meaning.
            "typo_for_meaning": found["typo"] * (1 - cosine),
            "plural_for_meaning": found["plural"] * (1 - cosine),
            "use_for_meaning": one_subject * found["same_photos"] * (1 - cosine),
        }
    return measured


def by_familiarity(library: Library, pair: Pair) -> list[int]:
    """Return the two tags, first the one whose words are rarer in the library's language."""
    return sorted(pair, key=lambda tag: (_familiarity(library, tag), library.uses[tag]))


def _familiarity(library: Library, tag: int) -> float:
    frequencies = library.spellings[tag].frequencies
    return max(frequencies.get(language, 0) for language in (library.language, ENGLISH))


def _of_spelling(library: Library, pair: Pair, is_plural: bool) -> Measurements:
    one, other = (library.spellings[tag] for tag in pair)
    short, long = sorted((squeezed(one.text), squeezed(other.text)), key=len)
    words, other_words = set(one.words), set(other.words)
    languages = [{*home_languages(name.frequencies)} or {name.language} for name in (one, other)]
    rarer, commoner = sorted(_familiarity(library, tag) for tag in pair)
    letters, is_longer = OSA.normalized_similarity(short, long), len(short) < len(long)
    is_slip = (
        OSA.distance(short, long) == 1 and short.isalpha() and len(short) > 3 and not is_plural
    )
    return {
        "bias": 1,
        "plural": is_plural,
        "letters": letters**3,
        "typo": is_slip * (commoner - rarer) / (commoner + 1),
        "ending": (is_longer and long.startswith(short) and not is_plural) * letters**3 * rarer,
        "beginning": is_longer and long.endswith(short),
        "initials": short in initials(one.text) | initials(other.text),
        "shared_words": len(words & other_words) / max(len(words | other_words), 1),
        "other_number": re.findall(r"\d+", short) != re.findall(r"\d+", long),
        "few_letters": 1 / len(long),
        "two_languages": languages[0].isdisjoint(languages[1]),
        "foreign": min(max(name.frequencies.values(), default=0) for name in (one, other)) - rarer,
    }


def _of_places(library: Library, kinds: Kinds, pair: Pair) -> Measurements:
    """Places, and particular things of one sort, all mean much the same to a text model."""
    usual = by_familiarity(library, pair)[1]  # the other may be a typo, which passes for a name
    is_name = bool(kinds.kinds[usual] == "place" or kinds.particular[usual])
    places = [place for tag in pair for place in library.namesakes[tag][:1]]
    positions = {load_gazetteer().points[place.town].tobytes() for place in places}
    return {
        "proper_name": is_name,
        "one_place": len(places) == 2 and places[0] == places[1],
        "two_places": is_name and len(positions) == 2,
    }


def _of_use(library: Library, pair: Pair) -> Measurements:
    """Measure how regularly two tags are given together.

    That says little of a single photo, or of tags that are pasted onto photos with many others.
    """
    shared = np.intersect1d(library.pictures_of(pair[0]), library.pictures_of(pair[1]))
    both, pasted = len(shared), 0
    if both:
        pasted = int(np.sum(np.bincount(library.by_picture[shared].indices) > 0.75 * both)) - 2
    rare, common = sorted(library.uses[[*pair]].tolist())
    return {
        "within": both / (rare + 1),
        "same_photos": (both == common > 0) * np.log(max(both, 1)) / np.sqrt(1 + pasted),
    }


def _of_photos(one: np.ndarray, other: np.ndarray, direction: np.ndarray) -> Measurements:
    """Measure how the unit rows of two tags' photos differ: in looks, and along their names."""

    def lead(photos: np.ndarray, others: np.ndarray) -> np.ndarray:
        rest = unit_rows(photos.sum(0) - photos)
        return (photos * rest).sum(1) - photos @ unit_rows(others.sum(0)[None])[0]

    in_looks = 0.0
    if min(len(one), len(other)) > 1:  # leads that share their centroids vary more by chance
        in_looks = _separation(lead(one, other), -lead(other, one), errors=1.5)
    as_named = _separation(one @ direction, other @ direction)
    return {"differ_as_named": as_named, "differ_in_looks": in_looks**2}


def _separation(higher: np.ndarray, lower: np.ndarray, errors: float = 1) -> float:
    """Return how far `higher` lies above `lower`, from 0 to 1.

    It is the rank-biserial correlation less some standard `errors`, so a few photos say little.
    """
    if not (pairs := len(higher) * len(lower)):
        return 0
    standard_error = np.sqrt((len(higher) + len(lower) + 1) / (3 * pairs))
    return max(2 * auc(higher, lower) - 1 - errors * standard_error, 0)
