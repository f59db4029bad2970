import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from retag.methods.decisions.top import decide_top, top_tags


@given(seed=st.integers(0, 1000), tags=st.integers(1, 9), count=st.integers(1, 12))
def test_takes_the_best_positive_scores(seed, tags, count):
    scores = np.random.default_rng(seed).integers(-1, 5, (20, tags)).astype(np.float32)
    for row, chosen in zip(scores, top_tags(scores, count).toarray(), strict=True):
        assert sorted(row[chosen]) == sorted(row[row > 0])[-count:]


def test_adds_the_best_that_are_missing_and_removes_the_rest():
    scores = np.array([[0.8, 0.4, 0.2, 0.0]], np.float32)
    decision = decide_top(scores, sparse.csr_array([[1.0, 0, 1, 0]]), 2)
    np.testing.assert_allclose(decision.add.toarray(), [[0, 0.5, 0, 0]])
    np.testing.assert_allclose(decision.remove.toarray(), [[0, 0, 0.75, 0]])
