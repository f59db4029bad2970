"""All that the default method has learned, as it is stored with the scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from retag.methods.learning.examples import Relations
from retag.methods.learning.library import LibraryModel

SUREST = 14.0
"""Log odds are kept within this, so that a 32-bit probability gives them back."""


@dataclass(frozen=True)
class Learned:
    """What serves for any photos."""

    library: LibraryModel
    relations: Relations


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    return expit(log_odds.clip(-SUREST, SUREST), dtype=np.float32)
