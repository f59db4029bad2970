"""What every method of the catalog promises, whoever wrote it."""

import numpy as np
import pytest
from scipy import sparse

from retag.methods.catalog import METHODS, resolve
from retag.methods.decisions.top import top_tags
from retag.methods.laplacians import Laplacians
from retag.methods.paper.graphs import coverage
from retag.methods.paper.graphs.exact import exact_graph
from retag.methods.paper.tagsim import co_occurrence, tag_similarity
from retag.methods.problem import Problem
from retag.settings import Settings

PHOTOS, TAGS = 240, 6
RANDOM = np.random.default_rng(0)
SCENES = np.eye(3, dtype=bool)[np.arange(PHOTOS) % 3]
TRUTH = SCENES.repeat(2, axis=1)  # each scene has two tags, and eight features
GIVEN = TRUTH & (RANDOM.random(TRUTH.shape) < 0.7)
FEATURES = {
    "counts": RANDOM.poisson(0.2 + 3 * SCENES.repeat(8, axis=1)).astype(np.uint8),
    "embeddings": RANDOM.normal(2 * SCENES.repeat(8, axis=1)).astype(np.float32),
}
CASES = [(name, "counts") for name in METHODS]
CASES += [(name, "embeddings") for name, method in METHODS.items() if method.features]
SEEING = [(name, kind) for name, kind in CASES if METHODS[name].features or METHODS[name].graphs]


def pose(name, given, features, **more):
    """The problem with only those parts that the catalog promises the method."""
    method, given = METHODS[name], sparse.csr_array(given.astype(np.float32))
    parts = {"features": features} if method.features else {}
    if method.similarity:
        parts["similarity"] = tag_similarity(co_occurrence(given), given.shape[0])
    if method.graphs:
        copies = given.shape[1] if method.graphs == "per tag" else 1
        graph = exact_graph(features, max(min(10, len(features) - 1), 1))
        parts["graphs"] = Laplacians(
            *(np.stack([a] * copies) for a in (*graph, coverage(features)))
        )
    return Problem(given, **parts, **more)


def solve(name, problem, **changes):
    settings = Settings(**{"votes": 20} | changes)
    parameters = {parameter: getattr(settings, parameter) for parameter in METHODS[name].parameters}
    solution = resolve(METHODS[name].score)(problem, **parameters)
    assert solution.scores.shape == problem.given.shape
    assert np.isfinite(solution.scores).all()
    return solution


@pytest.mark.parametrize(("name", "kind"), CASES)
def test_scores_repeat_for_any_jobs_and_the_input_is_left_alone(name, kind):
    problem = pose(name, GIVEN, FEATURES[kind].copy())
    first = solve(name, problem)
    assert first.converged
    for again in (problem, pose(name, GIVEN, FEATURES[kind], jobs=3)):
        np.testing.assert_array_equal(solve(name, again).scores, first.scores)
    np.testing.assert_array_equal(problem.given.toarray(), GIVEN)
    assert problem.features is None or (problem.features == FEATURES[kind]).all()


@pytest.mark.parametrize(("name", "kind"), [case for case in CASES if case[0] != "owner"])
def test_a_missing_tag_beats_the_wrong_ones(name, kind):
    scores = solve(name, pose(name, GIVEN, FEATURES[kind])).scores
    missing = TRUTH & ~GIVEN & GIVEN.any(1, keepdims=True)
    best_wrong = np.where(TRUTH, -np.inf, scores).max(1, keepdims=True)
    assert np.mean((scores > best_wrong)[missing]) > 0.95


@pytest.mark.parametrize(("name", "kind"), SEEING)
def test_an_untagged_photo_is_tagged_by_its_looks(name, kind):
    scores = solve(name, pose(name, GIVEN, FEATURES[kind])).scores
    untagged = np.flatnonzero(~GIVEN.any(1))
    assert np.mean(TRUTH[untagged, scores[untagged].argmax(1)]) > 0.9


@pytest.mark.parametrize(("name", "kind"), CASES)
@pytest.mark.parametrize("oddity", ["blank photo", "all alike", "unused tag", "no tags", "tiny"])
def test_odd_collections_get_scores(name, kind, oddity):
    given, features = GIVEN[:30].copy(), FEATURES[kind][:30].copy()
    match oddity:
        case "blank photo":
            features[0] = 0
        case "all alike":
            features[:], given[:, 0] = features[0], True
        case "unused tag":
            given[:, 0] = False
        case "no tags":
            given[:] = False
        case "tiny":
            given, features = np.ones((1, 1), bool), features[:1]
    scores = solve(name, pose(name, given, features)).scores
    np.testing.assert_array_equal(top_tags(scores, TAGS + 1).toarray(), scores > 0)


@pytest.mark.parametrize("name", METHODS)
def test_every_parameter_that_is_searched_matters(name):
    problem = pose(name, GIVEN, FEATURES["counts"])
    for parameter, values in METHODS[name].grid.items():
        first, last = (solve(name, problem, **{parameter: x}) for x in (min(values), max(values)))
        assert not np.array_equal(first.scores, last.scores)


@pytest.mark.parametrize(("name", "kind"), [case for case in CASES if METHODS[case[0]].predict])
def test_new_photos_are_tagged_without_refitting(name, kind):
    model = solve(name, pose(name, GIVEN[:200], FEATURES[kind][:200])).model
    no_tags = sparse.csr_array((PHOTOS - 200, TAGS), dtype=np.float32)
    scores = resolve(METHODS[name].predict)(model, Problem(no_tags, FEATURES[kind][200:]))
    assert TRUTH[np.arange(200, PHOTOS), scores.argmax(1)].all()
