import numpy as np
import pytest

from retag.methods.auc import auc, shares_below


def test_it_is_the_share_of_pairs_in_order_with_ties_counting_half():
    positives, negatives = np.random.default_rng(0).integers([[1], [0]], 6, (2, 30))
    pairs = [1 if p > n else 0.5 if p == n else 0 for p in positives for n in negatives]
    assert auc(positives, negatives) == pytest.approx(np.mean(pairs))
    assert shares_below(np.array([0, 2, 9]), np.array([3, 2, 1, 2])).tolist() == [0, 0.5, 1]


def test_an_empty_group_has_no_area():
    assert np.isnan([auc(np.ones(2), np.ones(0)), auc(np.ones(0), np.ones(2))]).all()
