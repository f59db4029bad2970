"""Add the tags that are likely true, and remove those that are likely false."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from retag.methods.decisions import Decision
from retag.methods.decisions.hierarchy import Hierarchy, choose_additions
from retag.methods.meanings import pooled
from retag.methods.status import TagStatus
from retag.system.blocks import Matrix, map_blocks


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
    hierarchy = Hierarchy(listed, status.reasons == "name") if listed else None
    marks = np.ones(status.exceptions.shape[1], bool), tuple(status.exceptions)
    exceptions, learned, has = sparse.csr_array(marks, given.shape), status.learned, given > 0
    # Of tags that mean the same, only the one most used is added, to a photo that has none.
    leads = status.leaders == np.arange(len(learned))
    has_synonym = pooled(given, status.leaders) > 0

    def decide(rows: slice) -> list[sparse.csr_array]:
        may_change, is_given = learned | exceptions[rows].toarray(), has[rows].toarray()
        true, may_add = scores[rows], may_change & leads & ~has_synonym[rows].toarray()
        remove = _above(confidence, 1 - true, may_change & is_given)
        if hierarchy:
            true = choose_additions(true, may_add, is_given, hierarchy, confidence)
        return [_above(confidence, true, may_add), remove]

    parts = zip(*map_blocks(decide, given.shape[0], 4096, jobs), strict=True)
    return Decision(*(sparse.vstack(part, format="csr") for part in parts))


def _above(least: float, chances: np.ndarray, allowed: np.ndarray) -> sparse.csr_array:
    cells = np.unravel_index(np.flatnonzero(allowed & (chances > least)), chances.shape)
    return sparse.csr_array((chances[cells], cells), chances.shape)
