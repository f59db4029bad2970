"""What the tags mean, as `retag.tags` has found it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

CROWD = 8
"""The fit of a picture's eighth best common subject says how readily any word fits it."""
SHOWS_PEOPLE = 2.3
"""A picture shows people if a name for them fits it by so many standard deviations."""


@dataclass(frozen=True)
class Names:
    """The m tags' names and the s common subjects, in the space of the features.

    Each is taken from the subjects' mean, so a photo's product with it says how much better than
    an ordinary subject it fits.
    """

    tags: np.ndarray
    """m×d."""
    subjects: np.ndarray
    """s×d."""
    narrower: np.ndarray
    """m×s booleans: the subjects of which a picture is a picture of the tag."""
    similar: np.ndarray
    """m×s booleans: the other subjects that could be taken for the tag."""
    writing: np.ndarray
    """k×d: sentences that describe writing, the first of them large letters."""

    def only(self, kept: np.ndarray) -> "Names":
        """Return the names of only some of the tags."""
        narrower, similar = self.narrower[kept], self.similar[kept]
        return replace(self, tags=self.tags[kept], narrower=narrower, similar=similar)


@dataclass(frozen=True)
class Meanings:
    """An entry for each of the m tags."""

    kinds: np.ndarray
    """Text: `subject`, `place` and so on."""
    grounds: np.ndarray
    """Text: how the kind is known. `owner`, `class`, `judgement` and `list` are beyond doubt.
    Otherwise it is the weightiest of `spelling`, `branch`, `fields`, `position` and `use`, or
    `guess` where the kind is unsure."""
    leaders: np.ndarray
    """Of the tags that mean the same as this one, the one that is used most."""
    parents: np.ndarray
    """2×k pairs of tags: the owner's hierarchy has the first under the second."""
    particular: np.ndarray
    """Booleans: the tag is the name of one particular thing, such as a certain church."""
    names: Names | None = None
    filled: sparse.csr_array | None = None
    """n×m probabilities of places and events, in the cells where time and position tell one: the
    suggestions, and the owner's places that are contradicted."""

    @classmethod
    def unknown(cls, tags: int) -> "Meanings":
        """Return the meanings of tags that are taken for unrelated subjects."""
        unrelated = np.zeros((2, 0), int)
        kinds, grounds = np.full(tags, "subject"), np.full(tags, "guess")
        return cls(kinds, grounds, np.arange(tags), unrelated, np.zeros(tags, bool))


def pooled(marks: sparse.csr_array, leaders: np.ndarray) -> sparse.csr_array:
    """Return an n×m matrix, with 1 where a picture has the tag or one that means the same."""
    members = sparse.csr_array(
        (np.ones(len(leaders), np.float32), (np.arange(len(leaders)), leaders)), (len(leaders),) * 2
    )
    return (marks @ members @ members.T).sign()
