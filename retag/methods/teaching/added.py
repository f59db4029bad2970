"""Tags that are in the vocabulary only because an answer gave them to a picture.

The scorer weighs all its tags together, so one more would change the scores of the others. An added
tag therefore starts from its name alone, and learns the rest from the answers.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from retag.methods.meanings import CROWD

UNKNOWN = -4.0
"""The log odds of a tag of which nothing is known."""
NAME_WEIGHT, CROWD_WEIGHT, NAME_OFFSET = 2.0, -1.0, -3.5
"""Fitted to what the scorer's networks say of a name with no examples; no label went into them."""


@dataclass(frozen=True)
class AddedTags:
    """The last k tags of the vocabulary."""

    kinds: np.ndarray
    grounds: np.ndarray
    """With `kinds`, as `Meanings` has them."""
    names: np.ndarray
    """k×d, as `Names.tags`; k×0 where no model reads text."""
    subjects: np.ndarray
    """s×d, as `Names.subjects`."""
    people: np.ndarray
    """s booleans, whether the subject is a person."""


@dataclass(frozen=True)
class NameScorer:
    """Holds d×k names and d×s common subjects, scaled so that the subjects' fits deviate by 1."""

    names: np.ndarray
    subjects: np.ndarray

    @classmethod
    def of(cls, names: np.ndarray, subjects: np.ndarray, sample: np.ndarray) -> "NameScorer":
        """Takes vectors in the space of `sample`, the unit features of some pictures."""
        if not subjects.size:
            return cls(names.T, subjects.T)
        deviation = (sample @ subjects.T).std() + np.float32(1e-9)
        return cls(names.T / deviation, subjects.T / deviation)

    def crowd(self, embeddings: np.ndarray) -> np.ndarray:
        """Returns n×1: how well ordinary subjects fit each picture."""
        if not self.subjects.size:
            return np.zeros((len(embeddings), 1), np.float32)
        return np.partition(embeddings @ self.subjects, -CROWD, 1)[:, [-CROWD]]

    def probabilities(self, embeddings: np.ndarray, crowd: np.ndarray | None = None) -> np.ndarray:
        """Returns n×k for n unit features. `crowd` is theirs, if it has been worked out."""
        if not self.subjects.size:
            return np.full((len(embeddings), self.names.shape[1]), expit(UNKNOWN), np.float32)
        crowd = self.crowd(embeddings) if crowd is None else crowd
        return expit(NAME_WEIGHT * embeddings @ self.names + CROWD_WEIGHT * crowd + NAME_OFFSET)
