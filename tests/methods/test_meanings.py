import numpy as np

from retag.methods.meanings import pooled
from tests.helpers import as_marks


def test_a_photo_with_one_synonym_has_all():
    marks, leaders = as_marks([[1, 0, 1, 0], [0, 0, 0, 1]]), np.array([2, 1, 2, 1])
    assert pooled(marks, leaders).toarray().tolist() == [[1, 0, 1, 0], [0, 1, 0, 1]]
