"""The owner's examples of each tag, with synonyms pooled and the hierarchy followed."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.methods.learning.context import Keywords
from retag.methods.meanings import pooled
from retag.methods.problem import Problem


@dataclass(frozen=True)
class Relations:
    """Among the m tags, as `Meanings` has them. Of tags that mean the same, one is scored."""

    leaders: np.ndarray
    parents: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        """The tags that are scored, in order."""
        return np.unique(self.leaders)

    @property
    def columns(self) -> np.ndarray:
        """For each tag, which of the `scored` stands for it."""
        return np.searchsorted(self.scored, self.leaders)

    def keywords(self, problem: Problem, rows: slice | np.ndarray) -> Keywords:
        """Returns what the scorer reads of some pictures' keywords.

        A picture is an example of a tag if it has the tag, a synonym, or a tag filed under it.
        """
        given = problem.given[rows][:, : len(self.leaders)]
        links = np.ones(self.parents.shape[1], np.float32), tuple(self.parents)
        given = pooled(given + given @ sparse.csr_array(links, (given.shape[1],) * 2), self.leaders)
        none = sparse.csr_array((given.shape[0], 0), dtype=np.float32)
        times = np.nan if problem.times is None else problem.times[rows]
        return Keywords(
            given[:, self.scored].toarray().astype(np.float32),
            none if problem.hints is None else problem.hints[rows],
            np.full(given.shape[0], times / 3600 % 24),
        )
