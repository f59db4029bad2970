import numpy as np

from retag.methods.paper.dvw import RESTART, dvw_scores


def scores_of(collection, tagged):
    return dvw_scores(
        collection[tagged], collection.sum(0), (collection > 0).sum(0), len(collection)
    )


def test_matches_a_walk_taken_step_by_step():
    collection = np.random.default_rng(0).poisson(0.7, (30, 7))
    collection[:10, 6] = 0
    collection[0] = [0, 0, 0, 0, 0, 0, 3]  # a word that meets no other
    counts = collection[:10]
    start = counts.sum(0) / collection.sum(0) * np.log(31 / (collection > 0).sum(0))
    start /= start.sum()
    walk = start
    for _ in range(300):
        after = RESTART * start
        for word in range(7):
            met = np.array(
                [sum(a != word and h[a] > 0 and h[word] > 0 for h in counts) for a in range(7)]
            )
            after = after + (1 - RESTART) * walk[word] * (met / met.sum() if met.any() else start)
        walk = after
    np.testing.assert_allclose(scores_of(collection, slice(10)), walk, atol=1e-9)


def test_finds_the_words_of_the_tag():
    collection = np.random.default_rng(0).poisson(0.3, (200, 20))
    collection[:40, [3, 8, 11]] += 3
    assert set(np.argsort(-scores_of(collection, slice(40)))[:3]) == {3, 8, 11}


def test_a_tag_without_photos_favours_no_word():
    assert scores_of(np.ones((5, 4), int), slice(0)).tolist() == [0.25] * 4
