import numpy as np

from retag.methods.meanings import one_of_each_pair, pooled, synonyms, usage
from tests.helpers import as_marks


def test_likeness_is_the_mean_of_the_cosine_and_the_correlation_over_photos():
    rng = np.random.default_rng(0)
    photos, names = rng.normal(size=(60, 8)) * np.arange(8), rng.normal(size=(5, 8))
    unit, rows = (
        names / np.linalg.norm(names, axis=1)[:, None],
        synonyms.likeness_rows(photos, names),
    )
    expected = (unit @ unit.T + np.corrcoef(names @ photos.T)) / 2
    np.testing.assert_allclose(rows @ rows.T, expected, atol=1e-5)


def test_no_chain_joins_two_common_subjects_unless_the_owner_does():
    dusk_sunset_sunrise = np.array([synonyms.NO_SUBJECT, 7, 8])
    groups, subjects = synonyms.group([], [(0, 1), (0, 2), (1, 2)], dusk_sunset_sunrise)
    assert groups[0] == groups[1] != groups[2]
    assert subjects.tolist() == [7, 7, 8]
    assert len(set(synonyms.group([(1, 2)], [(0, 1)], dusk_sunset_sunrise)[0])) == 1


def test_the_most_used_leads_and_a_photo_with_one_has_all():
    leaders = synonyms.most_used(np.array([5, 2, 5, 2]), np.array([1, 4, 3, 4]))
    assert leaders.tolist() == [2, 1, 2, 1]
    marks = as_marks([[1, 0, 1, 0], [0, 0, 0, 1]])
    assert pooled(marks, leaders).toarray().tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]


def test_an_owners_join_keeps_no_other_name_out_of_the_group():
    flora_plant_plants = np.array([9, 7, 7])
    assert len(set(synonyms.group([(0, 1)], [(1, 2)], flora_plant_plants)[0])) == 1


def test_a_translation_is_no_bridge_between_two_distinct_names():
    groups, _ = synonyms.group(
        [], [(0, 1), (1, 2)], np.full(3, -1), lambda *pair: {*pair} == {0, 2}
    )
    assert groups[0] == groups[1] != groups[2]


def test_photos_differ_only_where_they_are_drawn_from_two_looks():
    rng = np.random.default_rng(0)
    look = np.eye(40)[0]
    one, same, other = (rng.normal(size=(30, 40)) + 2 * sign * look for sign in (1, 1, -1))
    assert usage.differ_in_looks(one, other) and usage.differ_as_named(one, other, look)
    assert not usage.differ_in_looks(one, same) and not usage.differ_as_named(one, same, look)
    assert not usage.differ_as_named(one[:1], other[:1], look)
    assert not usage.differ_as_named(one, other[:0], look)


def test_one_person_is_not_both_a_boy_and_a_girl():
    boy_girl_dog = np.array([[0.9, 0.8, 0.9], [0.9, 0.2, 0.1], [0.9, 0.7, 0.1], [0.3, 0.9, 0.1]])
    given = np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]], bool)
    limited = one_of_each_pair(boy_girl_dog, given, np.array([[0], [1]]))
    assert limited.tolist() == [[0.9, 0.5, 0.9], [0.5, 0.2, 0.1], [0.9, 0.7, 0.1], [0.3, 0.9, 0.1]]
