"""What the answers of a review change. The page applies the same correction as they come."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.methods.learning.pictures import Space
from retag.methods.teaching import correct
from retag.system.blocks import Matrix, blocks


@dataclass(frozen=True)
class Lessons:
    """A `Correction` for each of the t tags that have answers."""

    taught: np.ndarray
    slopes: np.ndarray
    shifts: np.ndarray
    directions: np.ndarray

    @classmethod
    def none(cls, width: int) -> "Lessons":
        return cls(np.zeros(0, int), np.zeros(0), np.zeros(0), np.zeros((0, width), np.float32))

    def apply(self, untaught: np.ndarray, features: Matrix, space: Space) -> np.ndarray:
        """The t×n log odds, corrected."""
        log_odds = (self.slopes[:, None] * untaught + self.shifts[:, None]).astype(np.float32)
        for block in blocks(len(features) if len(self.taught) else 0, 8192):
            log_odds[:, block] += self.directions @ space.rows(features[block])[0].T
        return log_odds


def take_lessons(
    taught: np.ndarray,
    untaught: np.ndarray,
    verdicts: sparse.csr_array,
    features: Matrix,
    space: Space,
) -> Lessons:
    """For the t tags `taught`, from their t×n log odds and the n×m verdicts."""
    if not len(taught):
        return Lessons.none(len(space.mean))
    answered = np.unique(verdicts.nonzero()[0])
    rows, said = space.rows(features[answered])[0], verdicts[answered][:, taught].T.toarray()
    corrections = [
        correct(log_odds[answered], rows, np.flatnonzero(own), own[own != 0] > 0)
        for log_odds, own in zip(untaught, said, strict=True)
    ]
    return Lessons(taught, *map(np.array, zip(*corrections, strict=True)))
