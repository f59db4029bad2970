"""Rivals are tags that look alike and are hardly ever both true, such as two kinds of gull.

An answer on one of them says something of the others, on that picture.
"""

import numpy as np
from scipy import sparse

from retag.system.vectors import unit_rows

FEWEST_USES = 3
GIVEN_TOGETHER, BELIEVED_TOGETHER = 0.1, 0.3
"""Of the rarer rival's pictures, at most such shares have both tags, and seem to show both."""
LIKENESS = 0.3
"""The least cosine of two rivals' mean pictures."""
BEATEN = 0.05
"""The factor on a tag's odds where a rival of it is confirmed."""
NONE_OF_THEM = 0.1
"""The least probability that is left for a picture's showing none of some rivals."""


def find_rivals(probabilities: np.ndarray, rows: np.ndarray, own: sparse.csr_array) -> np.ndarray:
    """Returns m×m booleans. Takes some pictures' probabilities, centred rows and owner's tags."""
    uses, together = own.sum(0), (own.T @ own).toarray()
    believed, means = probabilities.sum(0), unit_rows(own.T @ rows)
    rarer = np.minimum.outer(uses, uses)
    apart = (rarer >= FEWEST_USES) & (together <= GIVEN_TOGETHER * rarer)
    apart &= probabilities.T @ probabilities < BELIEVED_TOGETHER * np.minimum.outer(*[believed] * 2)
    return apart & (means @ means.T > LIKENESS)


def weigh_rivals(probabilities: np.ndarray, said: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Returns one picture's m `probabilities`, given its m verdicts of +1, −1 or 0.

    A confirmed tag makes its rivals unlikely. A denied one leaves its probability to them.
    """
    weighed = probabilities.copy()
    for denied in np.flatnonzero(said < 0):
        heirs = rivals[denied] & (said == 0)
        theirs = probabilities[heirs].sum()
        lost = probabilities[denied] + probabilities[rivals[denied] & (said < 0)].sum()
        left = min(theirs + max(1 - lost - theirs, NONE_OF_THEM), 1)
        weighed[heirs] = np.maximum(weighed[heirs], probabilities[heirs] / left)
    beaten = rivals[said > 0].any(0)
    lowered = BEATEN * probabilities[beaten]
    weighed[beaten] = lowered / (lowered + 1 - probabilities[beaten])
    return weighed
