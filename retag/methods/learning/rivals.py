"""Rivals are tags that exclude each other, such as two kinds of gull, or two colours of a shirt."""

import numpy as np

APART = 0.15
"""Rivals are given together less than about this share as often as chance would have it."""
LEAST_FOR_NONE = 0.02
"""Where a tag is false, there is at least this chance that none of its rivals is true."""


def find_rivals(given: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
    """Returns m×m numbers from 0 to 1: how surely two tags are never true together.

    Rivals are not `given` together. Where a pair is too rare to tell, it is taken to be like the
    library's other pairs. An owner who often gives several tags may just not think of these two at
    once, so then the n×m `beliefs` must not have them together either.
    """
    is_pair, confirmed = ~np.eye(given.shape[1], dtype=bool), given * beliefs
    uses, together = confirmed.sum(0), confirmed.T @ confirmed * is_pair
    by_chance = np.outer(uses, uses) / (confirmed.max(1, initial=0).sum() + 1) * is_pair
    usual = min((together.sum() + 0.5) / (by_chance.sum() + 0.5), 1)
    believed = beliefs.sum(0)
    seen_together = beliefs.T @ beliefs * len(beliefs) / (np.outer(believed, believed) + 1e-6)
    lift = np.maximum((together + usual) / (by_chance + 1), usual**2 * seen_together.clip(max=1))
    return np.exp(-np.square(lift / APART)) * is_pair


def compete(chances: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Returns the n×m `chances`, lowered where a tag and its rivals have more than 1 together."""
    return chances / np.maximum(chances + chances @ rivals, 1)


def weigh(chances: np.ndarray, ratios: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Returns the n×m `chances`, updated by Bayes' rule for these likelihood `ratios`.

    A picture shows the tag, or one of its rivals, or none of them. So what speaks for a rival
    speaks against the tag.
    """
    weighed, of_rivals = chances * ratios, chances @ rivals
    none = np.maximum(1 - chances - of_rivals, LEAST_FOR_NONE * (1 - chances)) + 1e-9
    against = (1 - chances) * (none + weighed @ rivals) / (none + of_rivals)
    return weighed / (weighed + against + 1e-20)
