"""The scorer's parts, each on a planted answer or against a version that does it the long way."""

from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from retag.methods.learning import learn, predict, rounds, sampling
from retag.methods.learning.network import FARTHEST, Table, default_scorer
from retag.methods.learning.owner import GivenTags, Mistakes, Owner
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.rates import rates_of_giving
from retag.methods.learning.rivals import compete, find_rivals, weigh
from retag.methods.learning.totals import Totals
from retag.methods.learning.views import NEIGHBOURS, View
from retag.methods.problem import Problem
from tests.helpers import as_marks, subjects

GROUPS = np.float32([0, 0, 0, 1, 1])
TWO_GROUPS = np.float32(GROUPS[:, None] == GROUPS) - np.eye(5, dtype=np.float32)


def test_a_network_gives_what_its_layers_give_cell_by_cell():
    network, rng = default_scorer()[-1], np.random.default_rng(0)
    shapes = [(5, 3), (5, 1), (3,), ()]
    measured = {
        name: mean + 2 * deviation * rng.normal(size=shapes[number % 4])
        for number, (name, mean, deviation) in enumerate(
            zip(network.inputs, network.means, network.deviations, strict=True)
        )
    }
    chosen = rng.random((5, 3)) < 0.7
    found = network.log_odds(Table(measured.items(), chosen))
    for cell, log_odds in zip(map(tuple, np.argwhere(chosen)), found, strict=True):
        row = np.array([np.broadcast_to(measured[name], (5, 3))[cell] for name in network.inputs])
        row = ((row - network.means) / network.deviations).clip(-FARTHEST, FARTHEST)
        opinions = []
        for first, second, last in zip(network.first, network.second, network.last, strict=True):
            hidden = np.maximum(second @ np.append(np.maximum(first @ np.append(row, 1), 0), 1), 0)
            opinions.append(last @ np.append(hidden, 1))
        assert log_odds == pytest.approx(np.mean(opinions), abs=1e-3)


def test_the_nearest_examples_leave_the_picture_itself_out():
    features, _, given = subjects(60)
    pictures = Pictures(*centred(features, 0))
    view = View.of(pictures, np.arange(60), 6, Totals())
    points = pictures.rows - pictures.rows.mean(0)
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    found = view.nearest(given)
    for photo, tag in np.ndindex(given.shape):
        others = sorted(set(range(60)) - {photo}, key=lambda other: -points[photo] @ points[other])
        cosines = [points[photo] @ points[k] for k in others[:NEIGHBOURS] if given[k, tag]]
        assert found[photo, tag] == pytest.approx(max([0, *cosines]), abs=1e-4)


def test_weighing_is_bayes_rule_over_every_combination_of_two_groups():
    chances, ratios = np.array([0.5, 0.2, 0.1, 0.3, 0.6]), np.array([0.2, 5, 1, 3, 0.5])
    colours, garments = [(0, 0.5), (1, 0.2), (2, 0.1), (5, 0.2)], [(3, 0.3), (4, 0.6), (5, 0.1)]
    true, total = np.zeros(6), 0
    for (colour, first), (garment, second) in product(colours, garments):
        weight = first * second * np.append(ratios, 1)[[colour, garment]].prod()
        true[[colour, garment]] += weight
        total += weight
    np.testing.assert_allclose(weigh(chances[None], ratios, TWO_GROUPS)[0], true[:5] / total, 1e-6)


def test_rivals_are_found_in_several_groups_and_not_among_independent_tags():
    rng = np.random.default_rng(0)
    colours, garments = (np.eye(count)[rng.integers(count, size=400)] for count in (3, 2))
    truth = np.hstack([colours, garments, rng.random((400, 1)) < 0.3])
    np.testing.assert_allclose(find_rivals(truth, truth), np.pad(TWO_GROUPS, (0, 1)), atol=0.03)


def test_tags_that_are_true_together_are_no_rivals_though_never_given_together():
    truth = np.float32(np.random.default_rng(0).random((2000, 6)) < 0.3)
    given = truth.copy()
    given[truth[:, 1] > 0, 0] = 0
    assert find_rivals(given, given)[0, 1] > 0.9 > 0.01 > find_rivals(given, truth)[0, 1]


def test_the_owners_confusion_is_recovered_from_a_calibrated_opinion():
    rng = np.random.default_rng(0)
    true = rng.integers(3, size=6000)
    planted = np.array([[0.7, 0.3, 0], [0.05, 0.95, 0], [0, 0, 1]])
    given = np.float32(rng.multinomial(1, planted[true]))
    likelihoods = np.exp(2 * (2 * np.eye(3)[true] + rng.normal(size=(6000, 3))))
    shown, rivals = likelihoods / likelihoods.sum(1, keepdims=True), TWO_GROUPS[:3, :3]
    beliefs, tags = shown, GivenTags(given, as_marks(given), rivals)
    for _ in range(20):
        owner = Owner.estimate(tags, beliefs)
        beliefs = owner.posterior(tags, compete(shown, rivals))
    np.testing.assert_allclose(owner.confusion * rivals, planted * rivals, atol=0.03)
    mistakes = Mistakes.of(given, beliefs)
    assert mistakes.wrong.sum() == pytest.approx((given.argmax(1) != true).sum(), rel=0.15)
    assert (mistakes.swaps.argmax(), mistakes.in_place_of[1]) == (1, 0)


@pytest.mark.parametrize("share", [0.25, 0.9])
def test_the_rate_levels_off_at_the_share_that_is_given(share):
    rng = np.random.default_rng(0)
    log_odds = np.float32(rng.choice([-7, 5], (4000, 30)))
    given = (rng.random(log_odds.shape) < share * expit(log_odds)) & (np.arange(4000) < 2000)[
        :, None
    ]
    measured = dict(rates_of_giving(np.float32(given), log_odds, Totals()))
    assert measured["library_level"] == pytest.approx(share, abs=0.02)
    assert measured["library_flatness"] > 0.97


def test_a_library_too_large_to_learn_whole_is_scored_from_a_sample(monkeypatch):
    features, truth, given = subjects(900)
    given[:, 5] = False
    given[[5, 11, 17, 23], 5] = True
    monkeypatch.setattr(sampling, "PICTURES", (300, 300))
    sample = sampling.training_sample(as_marks(given))
    assert len(sample) <= 304 and {5, 11, 17, 23} <= set(sample)
    problem = Problem(as_marks(given), features)
    solution, rest = learn(problem), np.setdiff1d(np.arange(900), sample)
    np.testing.assert_allclose(
        solution.scores[rest], predict(solution.model, problem)[rest], atol=1e-5
    )
    assert ((solution.scores > 0.5) == truth)[rest, :5].mean() > 0.98


def test_measuring_only_the_likeliest_tags_again_repairs_about_as_much(monkeypatch):
    features, truth, given = subjects(600, noise=2, tags=20)
    problem = Problem(as_marks(given), features)
    whole = learn(problem).scores
    monkeypatch.setattr(rounds, "CELLS_AGAIN", 0)
    monkeypatch.setattr(rounds, "TAGS_AGAIN", 4)
    limited = learn(problem).scores
    assert (limited != whole).any()
    before, after, unlimited = (((v > 0.6) != truth).sum() for v in (given, limited, whole))
    assert before - after > 0.8 * (before - unlimited) > 0
    assert limited[given].min() > 0.4
