"""What a photo's other tags say of a tag, with no look at the picture."""

import numpy as np
from scipy import sparse

from retag.methods.problem import Problem, Solution

CHANCE = np.exp(-1)
"""The similarity (3) of two tags that meet as often as chance has it."""


def related(problem: Problem) -> Solution:
    """Score each tag by its similarity to the photo's other tags: the paper's baseline."""
    assert problem.similarity is not None
    return Solution(mean_similarity(problem.given, problem.similarity))


def mean_similarity(given: sparse.csr_array, similarity: np.ndarray) -> np.ndarray:
    """Return n×m: each tag's mean similarity to the photo's other tags."""
    others = given.sum(1)[:, None] - given.toarray()
    return (given @ similarity.astype(np.float32)) / np.maximum(others, 1)


def closeness(similarity: np.ndarray) -> np.ndarray:
    """Return the similarity above chance: 0 for unrelated tags, and 1 for inseparable ones."""
    return np.clip((similarity - CHANCE) / (1 - CHANCE), 0, 1)


def graded(given: sparse.csr_array, similarity: np.ndarray) -> np.ndarray:
    """Return n×m: the given tags as degrees of belief, which PTNMF takes as its target.

    With c the tag's mean closeness to the photo's other tags, a given tag is believed (1 + c)/2 and
    a missing one c². A photo's only tag has nothing to be doubted by, and is believed in full.
    """
    close = mean_similarity(given, closeness(similarity))
    alone = given.sum(1)[:, None] == 1
    return np.where(given.toarray() > 0, np.where(alone, 1, (1 + close) / 2), close**2)
