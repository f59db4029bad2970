"""How well a photo is read as a name, beside the common subjects that it could be read as."""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.examples import Examples

CROWD, USUAL_CROWD = 8, 2.2
"""A photo's crowding is how far the reading of its eighth best subject is above the usual one."""
RIVAL_MARGIN = 0.3


@dataclass(frozen=True)
class Lexicon:
    """`Names`, in the learner's space and scaled so that the subjects' readings have spread 1."""

    names: np.ndarray
    subjects: np.ndarray
    narrower: np.ndarray
    rivals: np.ndarray
    narrower_cost: float
    rival_cost: float
    crowding_cost: float
    implied_gain: float


class Reader:
    """Of n photos, given as the s×n readings of the common subjects."""

    def __init__(self, lexicon: Lexicon, subjects: np.ndarray, examples: Examples) -> None:
        self.lexicon, self.subjects, self.examples = lexicon, subjects, examples
        self.crowding = np.partition(subjects, -CROWD, 0)[-CROWD] - np.float32(USUAL_CROWD)

    def weigh(self, readings: np.ndarray, tags: slice) -> np.ndarray:
        """The t×n readings of `tags`, raised by what is narrower and lowered by rivals."""
        lexicon = self.lexicon
        raised = np.maximum(readings, self.best(lexicon.narrower[tags]) - lexicon.narrower_cost)
        beaten = np.maximum(self.best(lexicon.rivals[tags]) + RIVAL_MARGIN - raised, 0)
        raised += lexicon.implied_gain * self.examples.implied[:, tags].T.toarray()
        return raised - lexicon.rival_cost * beaten - lexicon.crowding_cost * self.crowding

    def best(self, among: np.ndarray) -> np.ndarray:
        """t×n: the highest reading among each of t sets of subjects, or −∞."""
        return np.array([self.subjects[own].max(0, initial=-np.inf) for own in among])
