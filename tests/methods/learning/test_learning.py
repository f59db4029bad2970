"""The default method's parts, each against a version that does it the long way."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logit

from retag.methods.learning import learn, predict
from retag.methods.learning.bursts import find_bursts
from retag.methods.learning.context import PENALTY, Context
from retag.methods.learning.recipe import ByLooks, Recipe
from retag.methods.learning.ridge import PENALTIES, Ridge, best_penalty, principal_basis
from retag.methods.problem import Problem
from tests.helpers import as_marks, subjects


def naive_ridge(rows, targets, penalty):
    """The intercept and the weights."""
    centred = rows - rows.mean(0)
    gram = centred.T @ centred + penalty * np.eye(rows.shape[1])
    weights = np.linalg.solve(gram, centred.T @ targets)
    return targets.mean(0) - rows.mean(0) @ weights, weights


@pytest.mark.parametrize("shape", [(40, 6), (12, 30)])
def test_held_out_scores_are_those_of_refitting_without_each_photo(shape):
    rng = np.random.default_rng(0)
    rows, targets = rng.normal(size=shape), rng.random((shape[0], 3))
    fit = Ridge(principal_basis(rows.astype(np.float32), 1), 2.0).fit(targets.T)
    for photo in range(len(rows)):
        others = np.arange(len(rows)) != photo
        intercept, weights = naive_ridge(rows[others], targets[others], 2.0)
        expected = intercept + rows[photo] @ weights - targets.mean(0)
        np.testing.assert_allclose(fit.held_out[:, photo], expected, atol=2e-4)
    np.testing.assert_allclose(fit.weights.T, naive_ridge(rows, targets, 2.0)[1], atol=1e-5)


def test_the_penalty_has_the_least_cross_validated_error():
    features, _, given = subjects(150, noise=2)
    rows, targets = features - features.mean(0), given - given.mean(0)
    penalties = PENALTIES * (rows**2).sum() / rows.shape[1]

    def error(penalty):
        hat = rows @ np.linalg.solve(rows.T @ rows + penalty * np.eye(rows.shape[1]), rows.T)
        left = ((targets - hat @ targets) ** 2).sum(0) / (targets**2).sum(0)
        return left.mean() / (len(rows) - 1 - hat.trace()) ** 2

    chosen = best_penalty(principal_basis(features.copy(), 1), as_marks(given))
    assert chosen == pytest.approx(min(penalties, key=error), rel=1e-4)
    assert penalties[0] < chosen < penalties[-1]


def test_a_tag_is_regressed_on_the_other_tags_alone():
    rng = np.random.default_rng(0)
    given, scores = rng.random((200, 5)) < 0.3, rng.normal(size=(5, 200))
    weights = Context(as_marks(given)).fit(scores, np.arange(5))
    for tag in range(5):
        _, expected = naive_ridge(np.delete(given, tag, 1).astype(float), scores[tag], PENALTY)
        np.testing.assert_allclose(weights[tag], np.insert(expected, tag, 0), atol=1e-6)


def test_twins_are_a_burst_only_if_their_tags_are_equal():
    features, _, given = subjects(200)
    features[[10, 20, 30]] = features[0] + np.float32([[0.01], [0.02], [0.01]])
    given[[10, 20]], given[30] = given[0], ~given[0]
    bursts = find_bursts(features, as_marks(given), 1)
    assert bursts[0] == bursts[10] == bursts[20] != bursts[30]
    assert bursts.max() + 1 == 198


def test_a_wrongly_tagged_burst_cannot_vouch_for_itself():
    features, truth, given = subjects(300, width=200)
    burst = np.flatnonzero(~truth[:, 0])[:15]
    features[burst], given[burst] = features[burst[0]], np.eye(6, dtype=bool)[0]
    problem = Problem(as_marks(given), features)
    rightly = given[:, 0] & truth[:, 0]
    counted_once, counted_each = (
        learn(problem, Recipe(by_looks=ByLooks(owner=0), bursts=once)).scores[:, 0]
        for once in (True, False)
    )
    assert counted_once[burst].max() < counted_once[rightly].min()
    assert counted_each[burst].max() > counted_each[rightly].min()


def test_a_tag_from_outside_the_vocabulary_speaks_for_one_in_it():
    features, truth, given = subjects(600)
    hints = as_marks(truth[:, :1] & (np.arange(600) < 400)[:, None])
    model = learn(Problem(as_marks(given), features, hints=hints)).model
    twice = Problem(sparse.csr_array((2, 6)), features[[1, 1]], hints=as_marks([[0], [1]]))
    plain, hinted = logit(predict(model, twice))
    assert (hinted - plain).argmax() == 0
    assert hinted[0] > plain[0] + 0.1


def test_rejections_teach_what_a_tag_is_not():
    features, truth, given = subjects(600)
    lookalikes = np.flatnonzero(truth[:, 0] & ~given[:, 0])[:40]
    features[lookalikes] += np.random.default_rng(1).normal(size=40) / 2
    verdicts = np.zeros(given.shape, np.int8)
    verdicts[lookalikes[:20], 0] = -1
    problem = Problem(as_marks(given), features)
    before = learn(problem).scores[:, 0]
    after = learn(replace(problem, verdicts=sparse.csr_array(verdicts))).scores[:, 0]
    assert after[lookalikes[20:]].mean() < before[lookalikes[20:]].mean() - 0.2


@pytest.mark.parametrize("factor", [1e-20, 1e20])
def test_the_scale_of_the_features_does_not_matter(factor):
    features, _, given = subjects(200)
    plain, scaled = (
        learn(Problem(as_marks(given), rows)).scores for rows in (features, features * factor)
    )
    np.testing.assert_allclose(scaled, plain, atol=1e-3)


def test_without_its_groups_influence_a_score_is_that_of_a_fit_to_the_other_groups():
    rows = np.random.default_rng(0).normal(size=(50, 8))
    rows -= rows.mean(0)
    examples, groups = np.array([3, 4, 5, 9]), as_marks([[1, 1, 1, 0], [0, 0, 0, 1]])
    ridge = Ridge(principal_basis(rows.astype(np.float32), 1), 2.0)
    others = np.delete(rows, 3, 0)
    naive = rows[3] @ np.linalg.solve(others.T @ others + 2 * np.eye(8), rows[4] + rows[5])
    assert ridge.influence(examples, groups)[[0, 3]] == pytest.approx(
        [naive, 0], rel=0.03, abs=1e-6
    )
