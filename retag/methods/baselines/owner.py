"""The owners' tags, unchanged: the line that every method has to beat."""

from retag.methods.problem import Problem, Solution
from retag.system.blocks import blocks


def owner(problem: Problem) -> Solution:
    """Return a score of 1 where the owner gave the tag, and 0 elsewhere."""
    scores = problem.allocate(problem.given.shape)
    for block in blocks(scores.shape[0], 4096):
        scores[block] = problem.given[block].toarray()
    return Solution(scores)
