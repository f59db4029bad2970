"""What the answers on some tags say of the owner, and so of all tags.

If suggestions keep being confirmed, the owner leaves out more than the scorer assumed. If doubted
keywords keep being confirmed, the owner errs less. So an answered cell has the log odds

    z = log odds before any answer + the shift of its group + an offset of its tag.

The tags' offsets keep the answers on one tag from speaking for all. Both have Gaussian priors.
"""

import numpy as np
from scipy.special import expit

from retag.methods.teaching.correction import OFFSET_SPREAD

LACKING, UNTAGGED, GIVEN = GROUPS = range(3)
"""A cell's group: the picture has other keywords, has none at all, or has this one."""
SHIFT_SPREAD = 0.8
"""The prior's standard deviation of a group's shift."""
STEP = 0.1
"""Shifts move in such steps, so that most answers leave the other tags exactly as they were."""
_SWEEPS = 40


def learn_shifts(
    log_odds: np.ndarray, groups: np.ndarray, tags: np.ndarray, present: np.ndarray, width: int
) -> np.ndarray:
    """Takes an entry for each answer. Returns groups × `width`: what each tag's log odds gain.

    A tag gains the less, the more its own answers say: those are left to its `Correction`.
    """
    shifts, offsets = np.zeros(len(GROUPS)), np.zeros(width)
    for _ in range(_SWEEPS):
        for values, index, spread in (
            (offsets, tags, OFFSET_SPREAD),
            (shifts, groups, SHIFT_SPREAD),
        ):
            chances = expit(log_odds + shifts[groups] + offsets[tags])
            slope = np.bincount(index, present - chances, len(values)) - values / spread**2
            curvature = np.bincount(index, chances * (1 - chances), len(values)) + spread**-2
            values += (slope / curvature).clip(-1, 1)
    known = np.bincount(tags, chances * (1 - chances), width)
    return np.outer((shifts / STEP).round() * STEP, 1 / (1 + OFFSET_SPREAD**2 * known))
