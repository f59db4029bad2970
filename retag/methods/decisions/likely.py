"""Add the tags that are likely true, and remove those that are likely false."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from retag.methods.decisions import Decision
from retag.methods.decisions.hierarchy import Hierarchy, choose_additions
from retag.methods.meanings import pooled
from retag.methods.status import TagStatus
from retag.system.blocks import Matrix, map_blocks


class LikelyRule:
    """The one rule by which probabilities become changes, in a run and in the review page."""

    def __init__(self, given: sparse.csr_array, status: TagStatus, confidence: float) -> None:
        self.status, self.confidence = status, confidence
        self._given, self._covered = given, pooled(given, status.leaders)
        marks = np.ones(status.exceptions.shape[1], bool), tuple(status.exceptions)
        self._exceptions = sparse.csr_array(marks, given.shape)

    def may_add(self, rows: slice, tags: slice, learned: np.ndarray | None = None) -> np.ndarray:
        """Returns where a tag may be added. `learned` (m booleans) replaces that of the status.

        Of tags that mean the same, only the one most used is added, to a photo that has none.
        """
        leads = self.status.leaders == np.arange(len(self.status.leaders))
        lacks = self._covered[rows, tags].toarray() == 0
        return self._may_change(rows, tags, learned) & leads[tags] & lacks

    def may_remove(self, rows: slice, tags: slice, learned: np.ndarray | None = None) -> np.ndarray:
        return self._may_change(rows, tags, learned) & (self._given[rows, tags].toarray() > 0)

    def changes(
        self, probabilities: np.ndarray, may_add: np.ndarray, may_remove: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Returns the confidence of each addition and each removal, or 0 where there is none."""
        true, false = probabilities, 1 - probabilities
        add, remove = may_add & (true > self.confidence), may_remove & (false > self.confidence)
        return true * add, false * remove

    def _may_change(self, rows: slice, tags: slice, learned: np.ndarray | None) -> np.ndarray:
        learned = self.status.learned if learned is None else learned
        return learned[tags] | self._exceptions[rows, tags].toarray()


def decide_likely(
    scores: Matrix,
    given: sparse.csr_array,
    status: TagStatus,
    confidence: float,
    jobs: int,
    listed: Sequence[tuple[str, ...]] | None = None,
) -> Decision:
    """Takes any method's n×m probabilities, and returns the changes above `confidence`.

    If the tags come from a keyword list, `listed` has their paths, and siblings compete.
    """
    rule, every = LikelyRule(given, status, confidence), slice(None)
    hierarchy = Hierarchy(listed, status.reasons == "name") if listed else None

    def decide(rows: slice) -> list[sparse.csr_array]:
        probabilities, may_add = scores[rows], rule.may_add(rows, every)
        add, remove = rule.changes(probabilities, may_add, rule.may_remove(rows, every))
        if hierarchy:
            has = given[rows].toarray() > 0
            add = choose_additions(probabilities, may_add, has, hierarchy, confidence)
        return [sparse.csr_array(add), sparse.csr_array(remove)]

    parts = zip(*map_blocks(decide, given.shape[0], 4096, jobs), strict=True)
    add, remove = (sparse.vstack(part, format="csr") for part in parts)
    why = status.kinds, status.reasons, status.leaders
    return Decision(add, remove, status.aucs, status.learned, *why)
