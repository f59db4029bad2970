"""A name's kind, from its vector: kernel ridge regression on names whose kind is known."""

import numpy as np
from scipy.special import softmax

from retag.system.vectors import unit_rows

REACH, PENALTY, SHARPNESS = 2.0, 0.1, 8.0
"""Chosen by leaving out each example in turn."""


def kind_chances(names: np.ndarray, examples: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Return m×k chances for the m×d `names`.

    `kinds` numbers the kind of each of the e×d `examples`.
    """
    centre = examples.mean(0)
    known, targets = unit_rows(examples - centre), np.eye(kinds.max() + 1)[kinds]

    def kernel(rows: np.ndarray) -> np.ndarray:
        return np.exp(REACH * (rows @ known.T - 1))

    crowding = np.sqrt(targets.sum(0))[kinds]  # a kind with many examples is not thereby likelier
    penalties = PENALTY * crowding * (1 / crowding).mean()
    weights = np.linalg.solve(kernel(known) + np.diag(penalties), targets - 1 / targets.shape[1])
    return softmax(SHARPNESS * kernel(unit_rows(names - centre)) @ weights, axis=1)
