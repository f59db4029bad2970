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
    """Where probabilities may become changes, in a run and in the review page."""

    def __init__(self, given: sparse.csr_array, status: TagStatus) -> None:
        self._status, self._covered = status, pooled(given, status.leaders) > 0
        marks = np.ones(status.exceptions.shape[1], bool), tuple(status.exceptions)
        self._exceptions = sparse.csr_array(marks, given.shape)

    def may_change(self, rows: slice, tags: slice, learned: np.ndarray) -> np.ndarray:
        """Returns the cells of the `learned` tags (m booleans), and the status's exceptions."""
        return learned[tags] | self._exceptions[rows, tags].toarray()

    def may_add(self, rows: slice, tags: slice, learned: np.ndarray) -> np.ndarray:
        """Of tags that mean the same, only the one most used is added, to a photo that has none."""
        leads = self._status.leaders == np.arange(len(learned))
        lacks = ~self._covered[rows, tags].toarray()
        return self.may_change(rows, tags, learned) & leads[tags] & lacks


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
    rule, every, learned, has = LikelyRule(given, status), slice(None), status.learned, given > 0
    hierarchy = Hierarchy(listed, status.reasons == "name") if listed else None

    def decide(rows: slice) -> list[sparse.csr_array]:
        true, may_add = scores[rows], rule.may_add(rows, every, learned)
        false, is_given = 1 - true, has[rows].toarray()
        may_remove = rule.may_change(rows, every, learned) & is_given
        if hierarchy:
            true = choose_additions(true, may_add, is_given, hierarchy, confidence)
        return [_above(confidence, true, may_add), _above(confidence, false, may_remove)]

    parts = zip(*map_blocks(decide, given.shape[0], 4096, jobs), strict=True)
    add, remove = (sparse.vstack(part, format="csr") for part in parts)
    why = status.kinds, status.reasons, status.leaders
    return Decision(add, remove, status.aucs, learned, *why)


def _above(least: float, chances: np.ndarray, allowed: np.ndarray) -> sparse.csr_array:
    cells = np.unravel_index(np.flatnonzero(allowed & (chances > least)), chances.shape)
    return sparse.csr_array((chances[cells], cells), chances.shape)
