"""What the default method changes, on collections whose truth is known."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given as drawn
from hypothesis import strategies as st

from retag.methods.decisions.likely import decide_likely
from retag.methods.learning import learn
from retag.methods.learning.owner import Mistakes
from retag.methods.meanings import Meanings
from retag.methods.problem import Problem
from retag.methods.records import restored
from retag.methods.status import TagStatus
from tests.helpers import as_marks, subjects


def decide(features, given, confidence=0.5):
    solution = learn(Problem(as_marks(given), features))
    return decide_likely(
        solution.scores, as_marks(given), TagStatus.stored(solution.model), confidence, 1
    )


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
    marks = as_marks(np.column_stack([given, camera]))
    solution = learn(Problem(marks, features))
    status = TagStatus.stored(solution.model)
    decision = decide_likely(solution.scores, marks, status, 0.5, 1)
    assert status.learned[:6].all()
    assert uses < 5 or not status.learned[6]
    assert not (decision.add[:, [6]].nnz or decision.remove[:, [6]].nnz)


def test_a_seldom_tagged_subject_on_most_photos_is_ranked_well_and_added_with_caution():
    features, truth, given = subjects(1000)
    outdoors = truth[:, :4].any(1)
    tagged = outdoors & (np.random.default_rng(0).random(1000) < 0.3)
    given = np.column_stack([given, tagged])
    scores = learn(Problem(as_marks(given), features)).scores[:, 6]
    assert outdoors[np.argsort(-scores)[: outdoors.sum()]].mean() > 0.95
    add = decide(features, given).add.toarray()[:, 6] > 0
    assert outdoors[add].mean() > 0.95
    assert add[outdoors & ~tagged].mean() > 0.25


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


def test_a_faultless_owners_look_alikes_are_left_as_they_are():
    features, truth, _ = subjects(400, tags=20, width=64, noise=1.2)
    features += 2 * np.random.default_rng(1).normal(size=(4, 64))[truth.argmax(1) % 4]
    decision = decide(features, truth)
    assert decision.add.nnz + decision.remove.nnz <= 0.02 * truth.sum()


def test_a_photo_with_no_keywords_is_open_even_if_its_tag_has_two_uses():
    features, truth, _ = subjects(150, tags=30, width=128, noise=0.6)
    given = truth & (np.arange(150) < 60)[:, None]
    add = decide(features, given).add.toarray() > 0
    assert truth[add].mean() > 0.95
    assert add[truth & ~given].mean() > 0.7


def test_a_swap_is_a_removal_with_its_addition():
    features, truth, _ = subjects(400, tags=10, width=64)
    given = truth.copy()
    given[:20] = np.roll(truth[:20], 1, axis=1)
    decision = decide(features, given)
    repaired = (given | (decision.add.toarray() > 0)) & ~(decision.remove.toarray() > 0)
    assert (repaired[:20] == truth[:20]).all(1).mean() > 0.8
    assert (repaired[20:] == truth[20:]).all(1).mean() > 0.99


def test_any_methods_probabilities_can_be_decided_on():
    scores, given = np.float32([[0.9, 0.1], [0.2, 0.95]]), as_marks([[0, 1], [0, 1]])
    decision = decide_likely(scores, given, TagStatus.of_subjects(2), 0.6, 1)
    np.testing.assert_allclose(decision.add.toarray(), [[0.9, 0], [0, 0]])
    np.testing.assert_allclose(decision.remove.toarray(), [[0, 0.9], [0, 0]])


def crowd(photos=600):
    """A third of the first class is given the second, and a tenth of all labels is any class."""
    features, truth, _ = subjects(photos, width=64, noise=1.6)
    rng, labels = np.random.default_rng(2), truth.argmax(1)
    labels[(labels == 0) & (rng.random(photos) < 1 / 3)] = 1
    labels = np.where(rng.random(photos) < 0.1, rng.integers(6, size=photos), labels)
    return features, truth, np.eye(6, dtype=bool)[labels]


def test_a_crowds_confusion_is_stated_and_repaired():
    features, truth, given = crowd()
    solution = learn(Problem(as_marks(given), features))
    errors, mistakes = (given & ~truth).sum(), restored(Mistakes, solution.model, "mistakes.")
    assert mistakes.wrong.sum() == pytest.approx(errors, rel=0.3)
    assert (mistakes.swaps.argmax(), mistakes.in_place_of[1]) == (1, 0)
    assert (solution.scores.argmax(1) != truth.argmax(1)).sum() < errors / 4
    assert solution.scores.sum(1).max() < 1.02


def test_a_keyword_that_is_no_subject_hardly_changes_the_rest():
    features, _, given = subjects(400, noise=2.5)
    dates = np.eye(3, dtype=bool)[np.arange(400) // 134]
    kinds = np.array(["subject"] * 6 + ["date"] * 3)
    meanings = replace(Meanings.unknown(9), kinds=kinds)
    dated = learn(Problem(as_marks(np.hstack([given, dates])), features, meanings=meanings)).scores
    plain = learn(Problem(as_marks(given), features)).scores
    assert np.abs(dated[:, :6] - plain).mean() < 0.01


@pytest.mark.parametrize("clue", ["hour", "keyword outside the vocabulary"])
def test_a_clue_tells_dawn_from_dusk_where_the_pictures_cannot(clue):
    features, truth, _ = subjects(600)
    is_dawn = np.arange(600) // 6 % 2 == 0
    truth = np.column_stack([truth[:, 0] & is_dawn, truth[:, 0] & ~is_dawn, truth[:, 1:]])
    hours = np.where(truth[:, 0], 6, np.where(truth[:, 1], 19, np.arange(600) % 11 + 8))
    clues = {"times": hours * 3600.0}
    clues = clues if clue == "hour" else {"hints": as_marks(truth[:, :2])}
    given = truth & (np.arange(600) < 400)[:, None]
    scores = learn(Problem(as_marks(given), features, **clues)).scores[400:]
    twilight = truth[400:, :2].any(1)
    assert (scores[twilight, :2].argmax(1) == truth[400:][twilight, :2].argmax(1)).mean() > 0.9


def test_the_name_of_one_thing_goes_only_to_views_of_that_thing():
    features, _, given = subjects(300, width=200)
    features[[6, 12]] = features[0] + 0.2 * np.random.default_rng(1).normal(size=(2, 200))
    named = np.isin(np.arange(300), [0, 6])
    meanings = replace(Meanings.unknown(7), particular=np.arange(7) == 6)
    problem = Problem(as_marks(np.column_stack([given, named])), features, meanings=meanings)
    assert np.flatnonzero(learn(problem).scores[:, 6] > 0.5).tolist() == [0, 6, 12]
