"""How alike names are in meaning, to each other and to the common subjects."""

from typing import NamedTuple

import numpy as np

from retag.methods.auc import auc
from retag.system.blocks import Matrix
from retag.system.vectors import unit_rows
from retag.tags.library import Library

MOST_COMPARED, MOST_EXAMPLES = 4096, 40
"""At most so many pictures of the library, and of one tag, are looked at."""
STANDS_FOR = 0.7
"""The likeness at which a name stands for a common subject."""
NO_SUBJECT = -1


class NameLikeness(NamedTuple):
    """The m names of a library, as the text model reads them."""

    vectors: np.ndarray
    """m×d, in the space of the photos."""
    rows: np.ndarray
    """The product of two of these m rows is the likeness of their names, from about 0 to 1."""
    to_subjects: np.ndarray
    """m×s: each name's likeness to each common subject."""
    features: Matrix
    """A row for each picture."""
    sample: np.ndarray
    """The unit rows of the pictures on which the names were compared."""

    def examples(self, pictures: np.ndarray) -> np.ndarray:
        """Return the unit rows of an even sample of these pictures."""
        return unit_rows(self.features[np.sort(pictures)[:: len(pictures) // MOST_EXAMPLES + 1]])

    def rank(self, examples: np.ndarray, name: np.ndarray) -> float:
        """Return how well `examples` show a name's vector, from 0 to 1. Chance is one half."""
        return auc(examples @ name, self.sample @ name) if len(examples) else 0.5


def compare_names(library: Library, features: Matrix) -> NameLikeness | None:
    """Compare the tags' names on the library's photos. Returns None if no model reads text.

    The likeness of two names is the mean of their cosine, and of the correlation of their fit to
    the photos. The second sees past the language that a name is in.
    """
    if library.vectors is None:
        return None
    names, subjects = (words.bare for words in library.vectors)
    photos = unit_rows(features[:: len(features) // MOST_COMPARED + 1])
    centred, vectors = photos - photos.mean(0), np.vstack([names, subjects])
    energy, axes = np.linalg.eigh(centred.T @ centred)
    seen = vectors @ (axes * np.sqrt(energy.clip(0)))
    both = np.hstack([unit_rows(vectors), unit_rows(seen)]) / np.float32(np.sqrt(2))
    rows, subject_rows = np.split(both, [len(names)])
    return NameLikeness(names, rows, rows @ subject_rows.T, features, photos)


def nearest_subjects(likeness: np.ndarray) -> np.ndarray:
    """Return the subject that each row of names × subjects stands for, or `NO_SUBJECT`."""
    return np.where(likeness.max(1) > STANDS_FOR, likeness.argmax(1), NO_SUBJECT)
