"""The scorer's measurements, each against a version that does it the long way."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit

from retag.methods.learning import learn, predict, sampling
from retag.methods.learning.habits import Company, Habits, Keywords
from retag.methods.learning.network import FARTHEST, Scorer, default_scorer
from retag.methods.learning.parts import NEIGHBOURS, Parts, TagGraphs
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.similarity import References
from retag.methods.learning.visual import lead
from retag.methods.problem import Problem
from retag.system.vectors import unit_rows
from retag.system.windows import decode_windows, encode_windows, window_masks
from tests.helpers import as_marks, subjects


def test_a_network_gives_what_its_layers_give_cell_by_cell():
    network, rng = default_scorer().for_keywords.final, np.random.default_rng(0)
    shapes = [(5, 3), (5, 1), (3,), ()]
    measured = {
        name: mean + 2 * deviation * rng.normal(size=shapes[number % 4])
        for number, (name, mean, deviation) in enumerate(
            zip(network.inputs, network.means, network.deviations, strict=True)
        )
    }
    found = network.log_odds(measured, (5, 3))
    for cell in np.ndindex(5, 3):
        row = np.array([np.broadcast_to(measured[name], (5, 3))[cell] for name in network.inputs])
        row = ((row - network.means) / network.deviations).clip(-FARTHEST, FARTHEST)
        for layer in (network.first, network.second):
            row = np.maximum(layer @ np.append(row, 1), 0)
        assert found[cell] == pytest.approx((network.last @ np.append(row, 1))[0], abs=1e-3)


def test_the_scorer_is_written_as_it_was_read():
    text = default_scorer().to_json()
    assert Scorer.from_json(text).to_json() == text


def test_the_nearest_examples_leave_the_picture_itself_out():
    features, _, given = subjects(60)
    pictures = Pictures(*centred(features, 0))
    found = References.choose(pictures, given).compare(pictures, is_library=True)
    cosines = pictures.rows @ pictures.rows.T
    np.fill_diagonal(cosines, -1)
    for tag in range(given.shape[1]):
        second, first = np.sort(cosines[:, given[:, tag]], axis=1)[:, -2:].T
        np.testing.assert_allclose(found.nearest_example[:, tag], first, atol=1e-4)
        np.testing.assert_allclose(found.second_example[:, tag], second, atol=1e-4)
    np.testing.assert_array_equal(found.neighbours.toarray().argmax(1), cosines.argmax(1))


def test_a_lead_is_over_the_best_other_tag():
    np.testing.assert_array_equal(
        lead(np.float32([[1, 5, 3], [2, 2, 0]])), [[-4, 2, -2], [0, 0, -2]]
    )


@pytest.mark.parametrize("share", [0.25, 0.9])
def test_thoroughness_is_the_share_given_on_photos_that_have_keywords(share):
    rng = np.random.default_rng(0)
    truth = rng.random((4000, 3)) < 0.3
    reached = (np.arange(4000) < 2000)[:, None]
    keywords = Keywords(truth & reached & (rng.random(truth.shape) < share), as_marks(reached))
    log_odds = np.where(truth, 5, -7).astype(np.float32)
    habits = Habits.learn(keywords, log_odds, expit(log_odds))
    np.testing.assert_allclose(habits.of_tags["thoroughness"], share, atol=0.04)
    np.testing.assert_allclose(
        habits.rate(np.float32([[5] * 3, [-7] * 3])), [[share] * 3, [0] * 3], atol=0.04
    )


def test_support_and_context_come_from_the_other_keywords_on_the_other_photos():
    rng = np.random.default_rng(0)
    given, shown = rng.random((30, 4)) < 0.4, rng.random((30, 4)).astype(np.float32)
    keywords = Keywords(given, sparse.csr_array((30, 0), dtype=np.float32))
    measured = Company.learn(keywords, shown, shown, np.eye(4)).measure(keywords, shown, True)
    for photo, tag in np.ndindex(given.shape):
        others = [
            own & (np.arange(30) != photo) for own in np.delete(given, tag, 1).T if own[photo]
        ]
        support = max((given[own, tag].sum() / (own.sum() + 2) for own in others), default=0)
        above = shown[:, tag] - shown[:, tag].mean()
        context = (
            sum(above[own].sum() / (own.sum() + 6) for own in others) / max(len(others), 1) ** 0.5
        )
        assert measured["support"][photo, tag] == pytest.approx(support, abs=1e-5)
        assert measured["context"][photo, tag] == pytest.approx(context, abs=1e-5)


def test_a_tags_graph_averages_the_nearest_other_parts():
    rng = np.random.default_rng(0)
    points = unit_rows(rng.normal(size=(80, 8))).reshape(40, 2, 8).astype(np.float16)
    parts, beliefs = Parts(np.tile([2, 0], (40, 1)), points, np.zeros((40, 2))), rng.random((40, 3))
    smoothed = TagGraphs.of(parts, beliefs).smooth(parts, beliefs, is_library=True)
    for rank, tag in enumerate([2, 0]):
        cosines = np.float32(points[:, rank]) @ np.float32(points[:, rank]).T - 9 * np.eye(40)
        nearest = np.argsort(-cosines, axis=1)[:, :NEIGHBOURS]
        np.testing.assert_allclose(smoothed[:, tag], beliefs[nearest, tag].mean(1))
    np.testing.assert_array_equal(smoothed[:, 1], beliefs[:, 1])


def test_windows_cover_the_picture_and_survive_in_under_16_kb():
    masks, rng = window_masks(14), np.random.default_rng(0)
    assert masks.sum(1).tolist() == [49] * 9 + [16] * 25
    assert masks[9:].any(0).all()
    whole = unit_rows(rng.normal(size=(1, 768)))
    windows = unit_rows(whole + unit_rows(rng.standard_t(4, size=(34, 768))))[None]
    stored = encode_windows(windows, whole)
    assert stored.nbytes + whole.astype(np.float16).nbytes < 16_000
    assert np.linalg.norm(whole + decode_windows(stored) - windows, axis=2).max() < 0.2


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
