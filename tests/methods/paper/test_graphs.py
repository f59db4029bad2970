from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from retag.methods.neighbours import nearest_neighbours
from retag.methods.paper.graphs import coverage
from retag.methods.paper.graphs.approximate import approximate_graph, shared_candidates
from retag.methods.paper.graphs.exact import exact_graph


def random_counts(seed, photos, words, most, density=0.4):
    rng = np.random.default_rng(seed)
    counts = rng.integers(1, most + 1, (photos, words)) * (rng.random((photos, words)) < density)
    return counts.astype(np.min_scalar_type(most))


def naive_lists(counts, k):
    """Each photo's (neighbour, weight) pairs, in exact arithmetic."""
    counts = counts.astype(np.int64)
    totals, lists = counts.sum(1).tolist(), []
    for photo, row in enumerate(counts):
        shared = np.minimum(row, counts).sum(1).tolist()
        weights = {
            other: Fraction(2 * shared[other], totals[photo] + totals[other])
            for other in range(len(counts))
            if other != photo and shared[other]
        }
        best = sorted(weights.items(), key=lambda pair: -pair[1])[:k]
        lists.append(best + [(photo, 0)] * (k - len(best)))
    return lists


def assert_matches_naive(graph, counts, k):
    expected = np.array(naive_lists(counts, k), float)
    np.testing.assert_array_equal(graph.neighbours, expected[..., 0])
    np.testing.assert_allclose(graph.weights, expected[..., 1], atol=1e-7)


def test_three_photos_by_hand():
    graph = exact_graph(np.array([[2, 1, 0], [1, 1, 1], [0, 0, 5]], np.uint8), 2)
    assert graph.neighbours.tolist() == [[1, 0], [0, 2], [1, 2]]
    np.testing.assert_allclose(graph.weights, [[2 / 3, 0], [2 / 3, 1 / 4], [1 / 4, 0]])


def test_weights_are_those_of_scipys_nearest_by_bray_curtis():
    counts = random_counts(0, 1500, 200, 4)
    likeness = 1 - cdist(counts, counts, "braycurtis")
    np.fill_diagonal(likeness, 0)
    graph = exact_graph(counts, 20)
    np.testing.assert_allclose(graph.weights, -np.sort(-likeness)[:, :20], atol=1e-6)
    listed = np.take_along_axis(likeness, graph.neighbours.astype(int), 1)
    np.testing.assert_allclose(graph.weights, listed, atol=1e-6)


@given(
    seed=st.integers(0, 1000),
    photos=st.sampled_from([1, 2, 7, 64, 65, 128, 129, 270]),
    words=st.integers(1, 30),
    most=st.sampled_from([1, 3, 40, 255, 900, 16_000]),
    density=st.sampled_from([0, 0.05, 0.4, 1]),
    k=st.sampled_from([1, 7, 8, 9, 20, 150]),
)
def test_exact_for_ties_empty_photos_and_large_counts(seed, photos, words, most, density, k):
    counts = random_counts(seed, photos, words, most, density)
    assert_matches_naive(exact_graph(counts, k), counts, k)


@pytest.mark.parametrize("most", [300, 70_000])
def test_a_few_photos_whose_sums_outgrow_the_lanes(most):
    counts = random_counts(1, 400, 12, 3).astype(np.uint32)
    counts[[3, 200, 201, 390]] = random_counts(2, 4, 12, most, density=0.5)
    assert_matches_naive(exact_graph(counts, 5), counts, 5)


def test_identical_photos_take_the_earliest():
    graph = exact_graph(np.ones((300, 4), np.uint8), 3)
    assert graph.neighbours[[0, 2, 299]].tolist() == [[1, 2, 3], [0, 1, 3], [0, 1, 2]]
    assert (graph.weights == 1).all()


@pytest.mark.parametrize(("words", "most"), [(15, 300), (64, 255), (75, 3), (5, 70_000)])
def test_ranking_every_photo_as_a_candidate_is_exact(words, most):
    counts = random_counts(3, 90, words, most)
    everyone = np.tile(np.arange(90, dtype=np.int32), (90, 1))
    assert_matches_naive(approximate_graph(counts, 6, everyone), counts, 6)


def test_shared_candidates_hold_most_true_neighbours_of_clustered_photos():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(0.4, 3, (40, 120)).repeat(30, axis=0)).astype(np.uint8)
    own_words = counts[:, :50]
    found = approximate_graph(own_words, 10, shared_candidates(counts, 10, 2)).neighbours
    true = exact_graph(own_words, 10).neighbours
    assert (found[:, :, None] == true[:, None]).any(1).mean() > 0.95


def test_coverage_has_a_floor_of_one_word():
    counts = np.array([[0, 0, 0, 0], [9, 0, 0, 0], [1, 2, 0, 7]])
    assert coverage(counts).tolist() == [0.25, 0.25, 0.75]


def test_most_alike_is_centred_cosine_without_the_photo_itself():
    features = np.random.default_rng(0).normal(3, 1, (200, 16)).astype(np.float32)
    cosines = 1 - cdist(*[features - features.mean(0)] * 2, "cosine")
    np.fill_diagonal(cosines, -2)
    found, likeness = nearest_neighbours(features, 5, 2)
    np.testing.assert_array_equal(found, np.argsort(-cosines)[:, :5])
    np.testing.assert_allclose(likeness, -np.sort(-cosines)[:, :5], atol=1e-5)
