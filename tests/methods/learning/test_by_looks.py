"""Decisions by chance, on collections whose truth is known."""

import numpy as np
import pytest
from hypothesis import given as drawn
from hypothesis import strategies as st

from retag.methods.decisions.likely import decide_likely
from retag.methods.learning import learn
from retag.methods.learning.by_looks.calibration import calibrate, step_of
from retag.methods.problem import Problem
from tests.helpers import as_marks, subjects


def decide(features, given, confidence=0.5):
    solution = learn(Problem(as_marks(given), features))
    return decide_likely(solution.scores, as_marks(given), solution.model, confidence, 1)


def test_the_curves_recover_a_known_rate_and_the_skill_counts_pairs():
    rng = np.random.default_rng(0)
    evidence = rng.uniform(-1, 2, (1, 20_000)).round(2)
    tagged = rng.random(evidence.shape) < np.clip(evidence, 0, 1) / 2
    nothing = as_marks(np.zeros((20_000, 0)))
    curves = calibrate(evidence, evidence, tagged, nothing)
    rates = curves.rate[0, step_of(np.array([-0.5, 0.5, 1.5]))]
    np.testing.assert_allclose(rates, [0, 0.25, 0.5], atol=0.03)
    pairs = np.sign(evidence[tagged][:, None].astype("f2") - evidence[~tagged].astype("f2"))
    assert curves.skill[0] == pytest.approx((pairs.mean(dtype=float) + 1) / 2, abs=1e-6)


def test_missing_tags_are_added_and_planted_ones_removed():
    features, truth, given = subjects(3000, noise=1.5, tags=10)
    planted = ~truth & (np.random.default_rng(1).random(truth.shape) < 0.005)
    decision = decide(features, given | planted)
    add, remove = decision.add.toarray() > 0, decision.remove.toarray() > 0
    assert truth[add].mean() > 0.9
    assert add[truth & ~given].mean() > 0.8
    assert planted[remove].mean() > 0.95
    assert remove[planted].mean() > 0.25


@pytest.mark.parametrize("uses", [3, 10, 100, 500])
def test_a_tag_that_no_picture_shows_is_left_alone(uses):
    features, _, given = subjects(1000)
    camera = np.random.default_rng(uses).permutation(1000) < uses
    decision = decide(features, np.column_stack([given, camera]))
    assert decision.visible.tolist() == [True] * 6 + [False]
    assert not (decision.add[:, [6]].nnz or decision.remove[:, [6]].nnz)


def test_a_subject_on_most_photos_is_learned():
    features, truth, given = subjects(1000)
    outdoors = truth[:, :4].any(1)
    tagged = outdoors & (np.random.default_rng(0).random(1000) < 0.3)
    add = decide(features, np.column_stack([given, tagged])).add.toarray()[:, 6] > 0
    assert outdoors[add].mean() > 0.95
    assert add[outdoors & ~tagged].mean() > 0.8


@drawn(st.integers(0, 99), st.integers(1, 200), st.floats(0.05, 0.9), st.floats(0, 4))
def test_more_confidence_only_drops_changes(seed, photos, confidence, noise):
    features, _, given = subjects(photos, noise=noise, seed=seed)
    given ^= np.random.default_rng(seed).random(given.shape) < 0.01
    loose, strict = (decide(features, given, level) for level in (confidence, confidence + 0.09))
    for name, allowed in (("add", ~given), ("remove", given)):
        many, few = (getattr(decision, name).toarray() for decision in (loose, strict))
        assert not many[~allowed].any()
        assert ((many == 0) | (many > confidence - 1e-6) & (many <= 1)).all()
        np.testing.assert_array_equal(few[few > 0], many[few > 0])
