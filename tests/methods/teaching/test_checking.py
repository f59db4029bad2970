import numpy as np
import pytest
from scipy.stats import betabinom

from retag.methods.teaching.checking import precision_range, sample_size


@pytest.mark.parametrize(("right", "asked"), [(22, 24), (24, 24), (0, 12)])
def test_the_range_is_the_beta_binomial_interval(right, asked):
    wanted = np.array(betabinom(500, right + 1, asked - right + 1).interval(0.95)) / 500
    assert precision_range(right, asked, 500) == pytest.approx(wanted, abs=0.01)


@pytest.mark.parametrize("precision", [0.6, 0.8, 0.9, 0.97])
@pytest.mark.parametrize("suggestions", [40, 600])
def test_the_range_holds_the_rests_precision_nine_times_in_ten(precision, suggestions):
    truth = np.random.default_rng(0).random((300, suggestions)) < precision
    ranges = [precision_range(row[:24].sum(), 24, suggestions - 24) for row in truth]
    held = [low <= row[24:].mean() <= high for (low, high), row in zip(ranges, truth, strict=True)]
    assert np.mean(held) >= 0.9


@pytest.mark.parametrize(
    ("answered", "size"), [("", 0), ("1111000", 4), ("11101100", 6), ("1010010001", 1)]
)
def test_a_sample_may_pass_over_a_few(answered, size):
    assert sample_size(np.array([mark == "1" for mark in answered], bool)) == size
