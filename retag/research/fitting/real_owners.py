"""Libraries with the tags that real owners gave, of which the truth is known only in part."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import expit

from retag.research.fitting.labelled import Collection
from retag.research.fitting.library import Library
from retag.research.fitting.tastes import (
    LARGEST,
    Random,
    draw_favourites,
    draw_theme,
    measure_typicality,
    uneven_chances,
    with_unused_tags,
)
from retag.system.vectors import unit_rows

HARDLY_FITS = 0.3
"""On a photo that was checked, an unchecked tag counts as false if its name fits this badly."""


def sample_real_owners(collection: Collection, count: int, random: Random) -> Iterator[Library]:
    """Yields `count` samples of the collection's photos and of its real owners' tags."""
    assert collection.owner is not None
    whole, has_truth = _with_known_truth(collection)
    is_leader = collection.owner.leaders == np.arange(len(has_truth))
    for _ in range(count):
        if whole.names and has_truth.any() and random.random() < 0.6:
            library = _one_keen_owner(whole, has_truth, random)
        else:
            share = np.exp(random.uniform(-1.7 if has_truth.any() else -0.9, 0.5))
            library = whole.of_pictures(np.flatnonzero(random.random(len(whole.given)) < share))
            library = library if has_truth.any() else _less_thorough(library, random)
        shares = [0, 0.2, 0.5, 1, 1, 1] if has_truth.any() else [0.4, 0.7, 1, 1]
        kept = random.random(len(is_leader)) < random.choice(shares)
        kept = is_leader & (
            has_truth | kept & (library.given.sum(0) >= random.choice([1, 1, 2, 4]))
        )
        hints = sparse.csr_array(library.given[:, is_leader & ~kept], dtype=np.float32)
        library = replace(library.of_tags(np.flatnonzero(kept)), hints=hints)
        subjects, chance = collection.owner.is_subject[kept], random.random()
        if library.names and chance < 0.1:  # a list of subjects, and no keywords yet
            library = library.of_tags(np.flatnonzero(subjects))
            library = replace(library, given=np.zeros_like(library.given), hints=None)
        elif library.names and chance < 0.3:
            library = with_unused_tags(library, subjects, random)
        yield library


def _with_known_truth(collection: Collection) -> tuple[Library, np.ndarray]:
    """Returns the owners' library, and which of its tags have ground truth on every photo.

    A tag that is no subject is true just where it was given. In a collection with no ground truth,
    every tag that was given counts as true.
    """
    owner, truth, answers = collection.owner, collection.truth, collection.checked
    assert owner is not None
    library = Library.of(collection, owner)
    true, known = owner.marks.copy(), ~owner.is_subject | owner.marks & (truth is None)
    checked = None
    if answers is not None and library.names:
        checked = (answers != 0) & owner.is_subject
        true[checked] = answers[checked] > 0
        unlikely = (_name_fits(library) < HARDLY_FITS) & ~owner.marks
        known |= checked | unlikely & checked.any(1, keepdims=True)
    has_truth = np.zeros(len(owner.spellings), bool)
    for spelling, marks in zip(truth.spellings, truth.marks.T, strict=True) if truth else ():
        if spelling in owner.spellings:
            leader = owner.leaders[owner.spellings.index(spelling)]
            true[:, leader], known[:, leader], has_truth[leader] = marks, True, True
    checked = None if checked is None else checked & ~has_truth
    weight = 3 if library.names else 6
    return replace(library, truth=true, known=known, checked=checked, weight=weight), has_truth


def _less_thorough(library: Library, random: Random) -> Library:
    """Returns the library with some keywords taken away. Their truth is not used."""
    hidden = library.given & (random.random(library.given.shape) < random.choice([0, 0, 0.2, 0.4]))
    return replace(library, given=library.given & ~hidden, known=library.known & ~hidden)


def _one_keen_owner(whole: Library, has_truth: np.ndarray, random: Random) -> Library:
    """Returns photos as one photographer has them: of a few themes, and with many keywords each.

    This owner adds tags that are true, and, where nothing is known, tags whose names fit.
    """
    size = round(np.exp(random.uniform(np.log(150), np.log(LARGEST))))
    liking = draw_theme(whole.of_tags(np.flatnonzero(has_truth)), random) * random.uniform(0, 3)
    liking += np.log(whole.given.sum(1) + 0.2) * random.uniform(0, 1.5)
    library = whole.of_pictures(draw_favourites(liking, size, random))
    fits = _name_fits(library)
    chances = np.where(
        library.known,
        library.truth * uneven_chances(library.truth, measure_typicality(library), random),
        expit(random.normal(random.uniform(-4, -1), 1, fits.shape[1]) + 1.5 * (fits - 3.5)),
    )
    more = (random.random(chances.shape) < chances) & library.given.any(1, keepdims=True)
    return replace(library, given=library.given | more)


def _name_fits(library: Library) -> np.ndarray:
    """Returns n×m similarities of pictures and names, in deviations of the common subjects'."""
    assert library.names
    photos = unit_rows(library.features)
    return photos @ library.names.tags.T / (photos @ library.names.subjects.T).std()
