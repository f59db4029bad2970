import numpy as np

from retag.methods.meanings import one_of_each_pair, pooled
from tests.helpers import as_marks


def test_a_photo_with_one_synonym_has_all():
    marks, leaders = as_marks([[1, 0, 1, 0], [0, 0, 0, 1]]), np.array([2, 1, 2, 1])
    assert pooled(marks, leaders).toarray().tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]


def test_one_person_is_not_both_a_boy_and_a_girl():
    boy_girl_dog = np.array([[0.9, 0.8, 0.9], [0.9, 0.2, 0.1], [0.9, 0.7, 0.1], [0.3, 0.9, 0.1]])
    given = np.array([[0, 0, 0], [0, 1, 0], [1, 1, 0], [0, 0, 0]], bool)
    limited = one_of_each_pair(boy_girl_dog, given, np.array([[0], [1]]))
    assert limited.tolist() == [[0.9, 0.5, 0.9], [0.5, 0.2, 0.1], [0.9, 0.7, 0.1], [0.3, 0.9, 0.1]]
