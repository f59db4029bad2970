"""Add the tags that are likely true, and remove those that are likely false."""

import numpy as np
from scipy import optimize, sparse, stats

from retag.methods.decisions import Decision
from retag.methods.problem import Matrix


def decide_likely(
    scores: Matrix,
    given: sparse.csr_array,
    verdicts: sparse.csr_array | None,
    model: dict[str, np.ndarray],
    confidence: float,
    jobs: int,
) -> Decision:
    owned = given.toarray() > 0
    held_out = scores[:] - (0.03 * owned if "weights" in model else 0)
    add, remove = np.zeros((2, *owned.shape), np.float32)
    skill = np.full(owned.shape[1], np.nan)
    for tag, (score, has) in enumerate(zip(held_out.T, owned.T, strict=True)):
        if has.sum() < 2 or has.all():
            continue
        ranks = stats.rankdata(score) / len(score)
        skill[tag] = 0.5 + ranks[has].mean() - ranks[~has].mean()
        if skill[tag] > 0.8:
            order = np.argsort(score, kind="stable")
            rate = np.empty(len(score))
            rate[order] = optimize.isotonic_regression(has[order].astype(float)).x
            chance = np.minimum(2 * rate / rate[order[-has.sum() :]].mean(), 1)
            add[:, tag] = chance * ((chance > confidence) & ~has)
            remove[:, tag] = (1 - ranks) * ((ranks < 0.6 * (1 - confidence)) & has)
    return Decision(sparse.csr_array(add), sparse.csr_array(remove), skill, skill > 0.8)


def decide_new(
    scores: Matrix, given: sparse.csr_array, model: dict[str, np.ndarray], confidence: float
) -> Decision:
    chance = np.clip(4 * scores[:], 0, 1) * (given.toarray() == 0)
    add = sparse.csr_array(chance * (chance > confidence), dtype=np.float32)
    tags = given.shape[1]
    nothing = sparse.csr_array(given.shape, dtype=np.float32)
    return Decision(add, nothing, np.full(tags, np.nan), np.ones(tags, bool))
