"""What a method that gives probabilities says of its tags, for the rule that decides."""

from dataclasses import dataclass, replace

import numpy as np

from retag.methods.problem import Model
from retag.methods.records import flattened, restored

LEARNED = ("name and examples", "name", "examples", "answers")
"""The reasons of a subject that is suggested: what it was learned from."""
STATUS = "status."
"""How the names of a stored status's arrays begin."""


@dataclass(frozen=True)
class TagStatus:
    """An entry for each of the m tags. A method stores it among its model's arrays."""

    kinds: np.ndarray
    reasons: np.ndarray
    """One of `LEARNED`; for a subject `few`, `unseen` or `disagrees`; and for another kind
    its ground, as `Meanings` has it."""
    aucs: np.ndarray
    """How well the owner's examples are found when each is left out, or NaN."""
    leaders: np.ndarray
    """Of the tags that mean the same as this one, the one that is added."""
    exceptions: np.ndarray
    """2×k pictures and tags: cells that may change although the tag is not learned, such as a
    place that the time or the position speaks for or against."""

    @classmethod
    def of_subjects(cls, tags: int) -> "TagStatus":
        """Returns the status for a method that says nothing: unrelated subjects, all learned."""
        kinds, reasons = np.full(tags, "subject"), np.full(tags, "examples")
        return cls(kinds, reasons, np.full(tags, np.nan), np.arange(tags), np.zeros((2, 0), int))

    @classmethod
    def stored(cls, model: Model) -> "TagStatus | None":
        return restored(cls, model, STATUS) if STATUS + "kinds" in model else None

    def arrays(self) -> Model:
        return flattened(self, STATUS)

    def for_new_pictures(self) -> "TagStatus":
        return replace(self, exceptions=np.zeros((2, 0), int))

    @property
    def learned(self) -> np.ndarray:
        """Whether the tag is added and removed by what the pictures show."""
        return np.isin(self.reasons, LEARNED)

    @property
    def teachable(self) -> np.ndarray:
        """Whether answers that confirm it make it a subject that is suggested."""
        return (self.kinds == "subject") | (self.kinds == "other") & (self.reasons == "guess")
