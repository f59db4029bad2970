"""The default method's parts, each against a version that does it the long way."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from retag.methods.learning import learn
from retag.methods.learning.bursts import find_bursts
from retag.methods.learning.ridge import Basis
from retag.methods.learning.totals import Totals
from retag.methods.problem import Problem
from retag.methods.teaching.added import AddedTags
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

    def regress(rows, targets, totals):
        return Basis.of(np.float32(rows), totals).regress(np.float32(targets), (2.0,), totals)[0]

    held_out = regress(rows, targets, totals := Totals())
    for photo in range(len(rows)):
        others = np.arange(len(rows)) != photo
        intercept, weights = naive_ridge(rows[others], targets[others], 2.0)
        expected = intercept + rows[photo] @ weights - targets.mean(0)
        np.testing.assert_allclose(held_out[photo], expected, atol=2e-4)
    new, (intercept, weights) = rng.normal(size=(5, shape[1])), naive_ridge(rows, targets, 2.0)
    scores = regress(new, np.zeros((5, 3)), replace(totals, is_learning=False))
    np.testing.assert_allclose(scores + targets.mean(0), intercept + new @ weights, atol=2e-4)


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
    scores = learn(problem).scores[:, 0]
    assert scores[burst].max() < min(np.quantile(scores[rightly], 0.1), 0.5)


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


def test_an_answer_may_give_a_library_its_first_tag():
    features, nothing = subjects(5)[0], np.zeros((1, 0), np.float32)
    added = AddedTags(np.array(["subject"]), np.array(["guess"]), nothing, nothing[:0], nothing[0])
    verdicts = sparse.csr_array(np.int8([[1], [0], [0], [0], [0]]))
    problem = Problem(as_marks([[0]] * 5), features, verdicts=verdicts, added=added)
    assert learn(problem).scores[:, 0].round().tolist() == [1, 0, 0, 0, 0]
