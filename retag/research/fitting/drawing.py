"""Draws the libraries on which the scorer is fitted."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from retag.methods.learning.pictures import centred
from retag.research.fitting.labelled import Collection
from retag.research.fitting.library import Library
from retag.research.fitting.owners import simulate_owner
from retag.research.fitting.real_owners import sample_real_owners
from retag.research.fitting.tastes import Random
from retag.system.vectors import unit_rows


def draw_libraries(
    collections: Sequence[Collection], owners: int, random: Random
) -> Iterator[Library]:
    """Yields so many simulated `owners` of each collection, and samples of its real owners.

    Every other library is also yielded as a backbone that reads no text would see it.
    """
    labelled = [own for own in collections if own.truth]
    for collection in collections:
        libraries = []
        if collection.truth:
            others = [labelled[index] for index in random.integers(len(labelled), size=owners)]
            libraries += [simulate_owner(collection, other, random) for other in others]
        if collection.owner:
            # With both truth and names, most of the samples are made keener, so more are drawn.
            share = 1.2 if collection.truth and collection.truth.names else 0.4
            libraries += sample_real_owners(collection, round(share * owners), random)
        for index, library in enumerate(libraries):
            if library.names:
                yield replace(library, windows=None) if random.random() < 0.25 else library
            if collection.truth and library.given.any() and (index % 2 or not library.names):
                yield _without_text(library, random)


def _without_text(library: Library, random: Random) -> Library:
    """Returns the library without names and windows, and now and then with poorer features."""
    # The checked cells were chosen by their names' fit, so without names they are no fair sample.
    known = library.known if library.checked is None else library.known & library.known.all(0)
    # Real owners have hundreds of places and cameras, which would outweigh their few subjects.
    if not (is_whole := known.all(0)).all():
        as_given = is_whole & (library.truth == library.given).all(0)
        known = known & ~(as_given & (np.cumsum(as_given) % 12 != 0))
    library = replace(library, names=None, windows=None, known=known, checked=None)
    library = library.of_tags(np.flatnonzero(library.given.any(0)))
    if random.random() < 0.3:
        rows = centred(library.features, seed=0)[1]
        rows = unit_rows(
            rows @ random.standard_normal((rows.shape[1], random.choice([32, 128, 384])))
        )
        noise = unit_rows(random.standard_normal(rows.shape)) * random.uniform(0, 1.2)
        library = replace(library, features=(rows + noise).astype(np.float32))
    return library
