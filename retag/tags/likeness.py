"""How alike names are in meaning, to each other and to the common subjects."""

import numpy as np

from retag.methods.auc import auc
from retag.system.vectors import unit_rows

STANDS_FOR = 0.7
"""The likeness at which a name stands for a common subject."""
NO_SUBJECT = -1


class NameLikeness:
    """Compares m×d `names` and s×d common `subjects`, on the unit rows of some `pictures`.

    The likeness of two names is the mean of their cosine, and of the correlation of their fit to
    the pictures. The second sees past the language that a name is in.
    """

    def __init__(self, names: np.ndarray, subjects: np.ndarray, pictures: np.ndarray) -> None:
        self.names, self._pictures = names, pictures
        centred, vectors = pictures - pictures.mean(0), np.vstack([names, subjects])
        covariances, directions = vectors @ (centred.T @ centred), unit_rows(vectors)
        deviations = np.sqrt((covariances * vectors).sum(1, keepdims=True).clip(1e-12))
        self._left = np.hstack([directions, covariances / deviations]) / 2
        self._right = np.hstack([directions, vectors / deviations])
        self.to_subjects = self._left[: len(names)] @ self._right[len(names) :].T
        """m×s: each name's likeness to each common subject."""
        stands_for = self.to_subjects.max(1) > STANDS_FOR
        self.subjects = np.where(stands_for, self.to_subjects.argmax(1), NO_SUBJECT)
        """The common subject that each name stands for, or `NO_SUBJECT`."""

    def between(self, tags: list[int], others: list[int]) -> np.ndarray:
        """Return the likeness of each of `tags` to each of `others`, from about 0 to 1."""
        return self._left[tags] @ self._right[others].T

    def ranks(self, name: np.ndarray, *examples: np.ndarray) -> list[float]:
        """Return how well each set of examples shows a name's vector: 0 to 1, by chance a half."""
        fits = self._pictures @ name
        return [auc(looks @ name, fits) if len(looks) else 0.5 for looks in examples]
