import numpy as np
import pytest
from scipy import optimize

from retag.methods.paper.nttsvsv import WordObjective, best_words, nttsvsv_scores

RNG = np.random.default_rng(0)
EVERYONE = RNG.poisson(0.7, (40, 9))
EVERYONE[0] = 0  # a photo with no words
COUNTS, TOTALS = EVERYONE[:12], EVERYONE.sum(0)


def naive(f, c1, c2):
    """Equation (15), term by term."""
    photos, words = COUNTS.shape
    value = sum((f[j] - COUNTS[:, j].sum() / TOTALS[j]) ** 2 for j in range(words))
    for j in range(words):
        for other in range(words):
            together = np.mean((COUNTS[:, j] > 0) & (COUNTS[:, other] > 0))
            value += c1 / words * together * (f[j] - f[other]) ** 2
    for row in COUNTS[1:]:
        value -= c2 / photos * (row * f * np.exp(f)).sum() / (row * np.exp(f)).sum()
    return value


@pytest.mark.parametrize(("c1", "c2"), [(2, 8), (32, 0.125), (0, 0)])
def test_value_and_gradient_match_the_equation(c1, c2):
    f = np.random.default_rng(1).random(9)
    value, gradient = WordObjective(COUNTS, TOTALS).weighted(f, c1, c2)
    assert value == pytest.approx(naive(f, c1, c2))
    differences = [(naive(f + h, c1, c2) - naive(f - h, c1, c2)) / 2e-6 for h in 1e-6 * np.eye(9)]
    np.testing.assert_allclose(gradient, differences, atol=1e-6)


def test_reaches_the_minimum_that_another_solver_finds():
    other = optimize.minimize(
        naive, np.full(9, 0.5), (2, 2), "SLSQP", bounds=[(0, 1)] * 9, tol=1e-12
    )
    scores, bare = nttsvsv_scores(COUNTS, TOTALS, 2, 2)
    np.testing.assert_allclose(scores, other.x, atol=1e-4)
    assert bare == pytest.approx(naive(scores, 9, 12))


def test_finds_a_tags_words_though_a_third_of_its_photos_are_wrong():
    counts = np.random.default_rng(2).poisson(0.5, (300, 30))
    counts[:40, [4, 11, 17]] += 3
    scores, _ = nttsvsv_scores(counts[:60], counts.sum(0), 2, 8)
    assert set(best_words(scores, counts.sum(0), 3)) == {4, 11, 17}


def test_a_tag_with_no_photos_gets_the_commonest_words():
    scores, _ = nttsvsv_scores(COUNTS[:0], TOTALS, 2, 8)
    assert TOTALS[best_words(scores, TOTALS, 2)].tolist() == sorted(TOTALS)[:-3:-1]
