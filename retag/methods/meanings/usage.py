"""Whether an owner uses two names for different things, judged by the photos that have each."""

import numpy as np

from retag.system.vectors import unit_rows

TOLD_APART = 0.75
"""Two sets of photos differ if a score tells them apart with this area under the ROC curve."""
CLEARLY_APART = 0.9
"""The same area, where the photos' looks alone must keep two forms of one word apart."""
STANDARD_ERRORS = 2.0
"""That area must also lie this far above one half, which a few photos reach only when all agree."""


def differ_as_named(one: np.ndarray, other: np.ndarray, direction: np.ndarray) -> bool:
    """Return whether the photos `one` (a×d) fit their name better than the photos `other` (b×d) do.

    `direction` is the first name's vector less the second's. One outing's look cannot sway this.
    """
    return _told_apart(one @ direction, other @ direction)


def differ_in_looks(one: np.ndarray, other: np.ndarray, least: float = TOLD_APART) -> bool:
    """Return whether photos are nearer to the rest of their own set than to the other set."""
    if min(len(one), len(other)) < 2:
        return False

    def lead(own: np.ndarray, others: np.ndarray) -> np.ndarray:
        rest = unit_rows(own.sum(0) - own)
        return (own * rest).sum(1) - own @ unit_rows(others.sum(0)[None])[0]

    return _told_apart(lead(one, other), -lead(other, one), least)


def _told_apart(higher: np.ndarray, lower: np.ndarray, least: float = TOLD_APART) -> bool:
    """Return whether `higher` lies clearly above `lower`, by the Mann-Whitney test with its normal
    approximation.
    """
    if not (pairs := len(higher) * len(lower)):
        return False
    area = np.mean(np.sign(higher[:, None] - lower)) / 2 + 0.5
    standard_error = np.sqrt((len(higher) + len(lower) + 1) / (12 * pairs))
    return bool(area > max(least, 0.5 + STANDARD_ERRORS * standard_error))
