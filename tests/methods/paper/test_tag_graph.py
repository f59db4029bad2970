from itertools import combinations
from math import exp, log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from retag.methods.paper.partition import partition_tags
from retag.methods.paper.tagsim import co_occurrence, tag_similarity


def similarity_of(rows):
    return tag_similarity(co_occurrence(sparse.csr_array(np.array(rows, np.float32))), len(rows))


def test_similarity_by_hand():
    rows = [[1, 1, 0, 0]] * 2 + [[1, 0, 0, 0]] * 4 + [[0, 1, 0, 0], [0, 0, 1, 0]] + [[0] * 4] * 2
    expected = np.zeros((4, 4))
    expected[0, 1] = expected[1, 0] = exp(-(log(6) - log(2)) / (log(10) - log(3)))
    np.testing.assert_allclose(similarity_of(rows), expected, rtol=1e-6)


def test_tags_on_every_photo_are_as_close_as_can_be():
    assert similarity_of([[1, 1]] * 3).tolist() == [[0, 1], [1, 0]]


def random_similarity(seed, tags, density):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((tags, tags)) * (rng.random((tags, tags)) < density), 1)
    return upper + upper.T


@pytest.mark.parametrize("between", [0, 0.02])
def test_finds_planted_groups(between):
    group = np.array([0, 1, 2, 0, 1, 2, 0, 1, 0, 0])
    similarity = random_similarity(0, 10, 1) * np.where(group[:, None] == group, 1, between)
    assert partition_tags(similarity, 3) == [(0, 3, 6, 8, 9), (1, 4, 7), (2, 5)]


def test_the_cut_is_near_the_best_of_all_cuts():
    similarity = random_similarity(3, 9, 0.5)

    def cost(side):
        inside = np.isin(range(9), side)
        cut = similarity[inside][:, ~inside].sum()
        return cut / similarity[inside].sum() + cut / similarity[~inside].sum()

    best = min(cost(side) for size in range(1, 5) for side in combinations(range(9), size))
    assert cost(partition_tags(similarity, 2)[0]) <= 1.05 * best


@given(
    seed=st.integers(0, 1000),
    tags=st.integers(1, 25),
    density=st.sampled_from([0, 0.05, 0.3, 1]),
    count=st.integers(1, 30),
    largest=st.none() | st.integers(1, 10),
)
def test_every_tag_is_in_one_group_of_a_size_that_fits(seed, tags, density, count, largest):
    groups = partition_tags(random_similarity(seed, tags, density), count, largest)
    assert sorted(tag for group in groups for tag in group) == list(range(tags))
    if largest:
        assert max(map(len, groups)) <= largest
        assert len(groups) >= min(count, tags)
    else:
        assert len(groups) == min(count, tags)
