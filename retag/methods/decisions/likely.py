"""Add the tags that are likely true, and remove those that are very likely false."""

import numpy as np
from scipy import sparse

from retag.methods.decisions import Decision
from retag.methods.learning.model import Findings, Learned, chances_of_evidence, holds_evidence
from retag.methods.meanings import pooled
from retag.methods.problem import Model
from retag.system.blocks import Matrix, map_blocks


class Chances:
    """The default method's scores, and where they may lead to a change."""

    def __init__(self, scores: Matrix, given: sparse.csr_array, model: Model) -> None:
        self._scores, self._given, self._model = scores, given, model
        self.learned, self.findings = Learned.stored(model), Findings.stored(model)
        self.standing, self.leaders = self.learned.standing, self.learned.relations.leaders
        self._covered = pooled(given, self.leaders)
        filled = self.findings.filled
        self._filled = sparse.csr_array(
            (np.ones(filled.shape[1], bool), tuple(filled)), given.shape
        )

    def of(self, rows: slice, tags: slice) -> np.ndarray:
        scores = self._scores[rows, tags]
        if holds_evidence(self._model):
            return chances_of_evidence(self._model, scores, self._given[rows], tags)
        return scores

    def may_add(self, rows: slice, tags: slice, learned: np.ndarray) -> np.ndarray:
        """Of tags that mean the same, only the one most used, and only to a photo that has none."""
        leads = self.leaders == np.arange(len(self.leaders))
        wanted = (learned & leads)[tags] | self._filled[rows, tags].toarray()
        return wanted & (self._covered[rows, tags].toarray() == 0)


def decide_likely(
    scores: Matrix, given: sparse.csr_array, model: Model, confidence: float, jobs: int
) -> Decision:
    """Add above `confidence`. Remove only where the risk of an error is half as large."""
    chances, every = Chances(scores, given, model), slice(None)
    standing = chances.standing

    def decide(rows: slice) -> tuple[sparse.csr_array, sparse.csr_array]:
        true = chances.of(rows, every)
        add = chances.may_add(rows, every, standing.learned) & (true > confidence)
        remove = standing.learned & (given[rows].toarray() > 0) & (1 - true > (1 + confidence) / 2)
        return sparse.csr_array(true * add), sparse.csr_array((1 - true) * remove)

    parts = zip(*map_blocks(decide, given.shape[0], 4096, jobs), strict=True)
    add, remove = (sparse.vstack(part, format="csr") for part in parts)
    why = standing.kinds, standing.reasons, chances.leaders
    return Decision(add, remove, standing.skills, standing.learned, *why)
