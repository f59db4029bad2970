"""Each reconstruction against a naive version that holds every matrix in full."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from retag.methods.baselines import cbar, moments, ptnmf, related, similarity, tagvote, trvsc
from retag.methods.problem import Problem

PHOTOS, WORDS, TAGS = 50, 12, 6
RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.poisson(RANDOM.gamma(1, 20, (PHOTOS, WORDS)))
GIVEN = (RANDOM.random((PHOTOS, TAGS)) < COUNTS[:, :TAGS] / 60).astype(np.float32)
SIMILARITY = np.triu(RANDOM.random((TAGS, TAGS)), 1)
SIMILARITY += SIMILARITY.T


@pytest.fixture
def problem():
    return Problem(sparse.csr_array(GIVEN), COUNTS, SIMILARITY)


def nearest(k):
    cosine = 1 - cdist(COUNTS**0.5, COUNTS**0.5, "cosine") - 9 * np.eye(PHOTOS)
    return cosine * (cosine >= np.sort(cosine, 1)[:, [-k]])


def normalised(weights):
    return weights / np.sqrt(np.outer(weights.sum(1), weights.sum(1)))


def photo_graph():
    edges = nearest(similarity.GRAPH_NEIGHBOURS)
    return normalised(np.maximum(edges, edges.T))


def never_rises(values):
    return all(after <= before + 1e-9 * abs(before) for before, after in pairwise(values))


def test_tagvote_counts_less_chance_whichever_k_came_first(problem):
    for k in (7, 20, 3):
        expected = (nearest(k) > 0) @ GIVEN - k * GIVEN.mean(0)
        np.testing.assert_allclose(tagvote.tagvote(problem, k).scores, expected, atol=1e-5)


def test_cbar_is_the_stationary_distribution(problem, monkeypatch):
    monkeypatch.setattr(cbar, "BLOCK", 16)
    scores = cbar.cbar(problem, 4).scores
    for photo, weights in enumerate(nearest(4) + np.eye(PHOTOS)):
        start = GIVEN[photo] if GIVEN[photo].any() else weights @ GIVEN
        start = start / start.sum()
        met = (GIVEN.T * weights) @ GIVEN * (1 - np.eye(TAGS))
        steps = np.array([row / row.sum() if row.any() else start for row in met])
        chain = (1 - cbar.RESTART) * steps + cbar.RESTART * start
        np.testing.assert_allclose(scores[photo], np.linalg.matrix_power(chain, 99)[0], atol=2e-4)


def test_trvsc_reaches_a_minimum_of_the_full_objective(problem, monkeypatch):
    monkeypatch.setattr(trvsc, "TOLERANCE", 1e-7)
    monkeypatch.setattr(trvsc, "ITERATIONS", 1000)
    meaning = np.maximum(SIMILARITY * np.e - 1, 0) / (np.e - 1) + np.eye(TAGS)
    looks = photo_graph() * (GIVEN @ meaning @ GIVEN.T).sum() / photo_graph().sum()

    def objective(y):
        return np.sum((looks - y @ meaning @ y.T) ** 2) / PHOTOS + 2 * np.sum((y - GIVEN) ** 2)

    solution = trvsc.trvsc(problem, 2.0)
    scores = solution.scores.astype(float)
    assert solution.converged and never_rises(solution.objective) and scores.min() >= 0
    gained = solution.objective[0] - solution.objective[-1]
    assert gained == pytest.approx(objective(GIVEN) - objective(scores), rel=1e-4)
    for nudge in np.random.default_rng(1).normal(0, 0.003, (20, PHOTOS, TAGS)):
        assert objective(np.maximum(scores + nudge, 0)) > objective(scores)


def test_trvsc_stays_nearer_the_owner_for_more_fidelity(problem):
    gaps = [np.abs(trvsc.trvsc(problem, c).scores - GIVEN).sum() for c in (0.5, 8, 128)]
    assert gaps[0] > gaps[1] > gaps[2] > 0


def test_trvsc_says_when_it_is_cut_short(problem, monkeypatch):
    monkeypatch.setattr(trvsc, "ITERATIONS", 2)
    assert not trvsc.trvsc(problem, 2.0).converged


def test_the_graded_reading_doubts_strangers_and_expects_companions():
    similarity = np.zeros((4, 4))
    similarity[[0, 1], [1, 0]] = 1
    given = sparse.csr_array(np.array([[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 0]], np.float32))
    expected = [[1, 1, 0, 0], [0.5, 0.25, 0.5, 0], [1, 1, 0, 0]]
    np.testing.assert_allclose(related.graded(given, similarity), expected)


def fit(problem, sparsity=0.1, smoothness=0.1, relatedness=0.1):
    return ptnmf.ptnmf(problem, 4, sparsity, smoothness, relatedness)


def ptnmf_terms(problem, solution):
    belief = related.graded(problem.given, SIMILARITY)
    by_photo = (belief * GIVEN).sum(1)
    weights = np.sqrt(np.outer(by_photo, moments.TAG_MASS / (by_photo @ belief**2)))
    scale = np.sqrt(WORDS / by_photo.sum())
    x = scale * np.sqrt(COUNTS / COUNTS.sum(1, keepdims=True))
    p, u = solution.model["projection"], solution.model["tag_factors"] / scale
    np.testing.assert_allclose(solution.scores, x @ p @ u, atol=1e-5)
    assert p.min() >= 0 and u.min() >= 0
    return {
        "fit": np.sum((weights * (belief - x @ p @ u)) ** 2),
        "smoothness": np.trace(p.T @ x.T @ (np.eye(PHOTOS) - photo_graph()) @ x @ p),
        "relatedness": np.trace(u @ (np.eye(TAGS) - normalised(SIMILARITY)) @ u.T),
        "sparsity": np.linalg.norm(p, axis=1).sum(),
        "skew": np.sum((p.T @ p - np.eye(4)) ** 2),
    }


def test_ptnmf_lowers_the_objective_as_written(problem):
    solution = fit(problem, sparsity=0.3, smoothness=2.0, relatedness=0.05)
    terms = ptnmf_terms(problem, solution)
    total = np.dot([1, 2.0, 0.05, 0.3, ptnmf.ORTHOGONALITY], list(terms.values()))
    assert solution.objective[-1] == pytest.approx(total, rel=1e-4)
    assert solution.converged and never_rises(solution.objective)
    assert solution.objective[-1] < solution.objective[1] and terms["skew"] < 0.1


@pytest.mark.parametrize("weight", ["smoothness", "relatedness", "sparsity"])
def test_each_weight_of_ptnmf_lowers_its_own_term(problem, weight):
    light, heavy = (ptnmf_terms(problem, fit(problem, **{weight: w})) for w in (0.01, 10))
    assert heavy[weight] < light[weight]


def test_a_larger_penalty_zeroes_more_feature_rows(problem):
    unused = [(~fit(problem, g).model["projection"].any(1)).sum() for g in (0, 10, 1000)]
    assert unused[0] < unused[1] < unused[2]
