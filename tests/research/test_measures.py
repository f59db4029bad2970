from math import log

import numpy as np
import pytest

from retag.research.measures import MEASURES, Predictions, best_first, bootstrap, margin

ALL = np.ones(4, int)
SMALL = Predictions(
    scores=np.array([[0.9, 0.1], [0.8, 0.85], [0.7, 0.3], [0.1, 0.2]]),
    chosen=np.array([[1, 0], [1, 1], [0, 1], [0, 0]], bool),
    levels=np.array([[1, 0], [0, 0], [2, 1], [0, 1]], np.int8),
)


def random_answer(photos=60):
    random = np.random.default_rng(0)
    shape = photos, 3
    return random.random(shape), random.random(shape) < 0.4, random.integers(0, 3, shape)


def test_values_worked_by_hand():
    assert SMALL.f(ALL) == pytest.approx([1 / 2, 1 / 2])
    assert SMALL.average_precision(ALL) == pytest.approx([(1 + 2 / 3) / 2, (1 / 2 + 2 / 3) / 2])
    assert SMALL.miap(ALL) == pytest.approx(1)
    ideal = 3 / log(2) + 1 / log(3)
    deep = (1 / log(2) + 3 / log(4)) / ideal
    assert SMALL.ndcg(ALL, 6)[0] == pytest.approx([1 / 3, 1 / log(2) / ideal, *[deep] * 4])


def test_miap_judges_the_order_of_a_photos_tags():
    judged = Predictions(np.array([[3.0, 2, 1], [1, 2, 3]]), None, np.array([[0, 1, 1], [0, 0, 0]]))
    assert judged.miap(np.ones(2, int)) == pytest.approx((1 / 2 + 2 / 3) / 2)


@pytest.mark.parametrize("name", MEASURES)
def test_counting_a_photo_twice_is_listing_it_twice(name):
    arrays = random_answer()
    times = np.random.default_rng(1).poisson(1, 60)
    listed = Predictions(*(np.repeat(array, times, 0) for array in arrays))
    expected = MEASURES[name](listed, np.ones(times.sum(), int))
    assert MEASURES[name](Predictions(*arrays), times) == pytest.approx(expected)


def test_a_tag_that_is_true_of_no_counted_photo_is_left_out():
    assert MEASURES["map"](SMALL, np.array([1, 1, 0, 0])) == 1


def test_ties_do_not_favour_the_first_photos():
    order = best_first(np.zeros(1000))
    assert sorted(order) == list(range(1000)) and 400 < order[:100].mean() < 600


def test_the_margin_of_a_mean_is_the_textbook_one():
    values = np.random.default_rng(0).normal(size=800)
    part = np.arange(800) < 400
    values[~part] = 1e6
    means = bootstrap(lambda times: times @ values / times.sum(), part, seed=0)
    assert margin(means) == pytest.approx(1.96 * values[part].std() / 20, rel=0.15)
