"""The paper's decision: each photo's few best tags."""

import numpy as np
from scipy import sparse

from retag.methods.decisions import Decision
from retag.system.blocks import Matrix, blocks

LEAST_SURE = 1e-6


def top_tags(scores: Matrix, count: int) -> sparse.csr_array:
    """Return n×m booleans that mark each photo's `count` best tags among those that score above 0.

    Ties fall in one fixed random order, so that the order of the vocabulary favours no tag.
    """
    photos, tags = scores.shape
    shuffle = np.random.default_rng(0).permutation(tags)
    parts = []
    for block in blocks(photos, 4096):
        values = scores[block][:, shuffle]
        rows, chosen = np.arange(len(values)), np.zeros(values.shape, bool)
        for _ in range(min(count, tags)):
            best = values.argmax(1)
            chosen[rows, shuffle[best]] |= values[rows, best] > 0
            values[rows, best] = 0
        parts.append(sparse.csr_array(chosen))
    return sparse.vstack(parts, format="csr")


def decide_top(scores: Matrix, given: sparse.csr_array, count: int) -> Decision:
    """Make each photo's tags its `count` best.

    This rule has no probabilities. An addition is as sure as its score is near the photo's best,
    and a removal as sure as its score is far from that.
    """
    add, remove = [], []
    for block in blocks(scores.shape[0], 4096):
        values, has = scores[block], given[block].toarray() > 0
        best = top_tags(values, count).toarray()
        share = values / np.maximum(values.max(1, keepdims=True, initial=0), np.float32(1e-30))
        add.append(sparse.csr_array(np.clip(share, LEAST_SURE, 1) * (best & ~has)))
        remove.append(sparse.csr_array(np.clip(1 - share, LEAST_SURE, 1) * (has & ~best)))
    return Decision(sparse.vstack(add, format="csr"), sparse.vstack(remove, format="csr"))
