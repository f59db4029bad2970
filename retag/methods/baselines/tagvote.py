"""Neighbour voting (Li, Snoek and Worring 2009), the field's standard baseline."""

import numpy as np

from retag.methods.baselines.similarity import alike
from retag.methods.problem import Problem, Solution
from retag.system.blocks import blocks


def tagvote(problem: Problem, votes: int) -> Solution:
    """Score a tag by its count among the `votes` nearest photos, less that expected by chance.

    The photo's own tags have no say. A photo with no neighbours is its own only voter.
    """
    voters = alike(problem, votes).sign()
    rate = problem.given.mean(0)
    scores = problem.allocate(problem.given.shape)
    for block in blocks(scores.shape[0], 4096):
        heard = voters[block].sum(1)[:, None]
        excess = (voters[block] @ problem.given).toarray() - heard * rate
        scores[block] = np.where(heard > 0, excess, problem.given[block].toarray())
    return Solution(scores)
