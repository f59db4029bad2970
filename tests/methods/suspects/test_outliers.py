import numpy as np
from scipy import sparse, special

from retag.methods.suspects import outliers
from retag.system.vectors import unit_rows
from tests.helpers import subjects


def test_the_closed_forms_agree_with_leaving_each_picture_out(monkeypatch):
    monkeypatch.setattr(outliers, "_ROWS_AT_ONCE", 7)
    vectors, classes = unit_rows(subjects(24, 3, width=6)[0]), np.arange(24) % 3
    centred, targets, naive = unit_rows(vectors - vectors.mean(0)), np.eye(3)[classes] - 1 / 3, []
    for row in range(24):
        rest = np.arange(24) != row
        members = [vectors[rest & (classes == label)] for label in range(3)]
        squares = [((vectors[row] - m.mean(0)) ** 2).sum() / (1 + 1 / len(m)) for m in members]
        gram = centred[rest].T @ centred[rest] + outliers.RIDGE * np.eye(6)
        scores = centred[row] @ np.linalg.solve(gram, centred[rest].T @ targets[rest])
        best = special.softmax(-outliers.SHARPNESS * np.log(squares) / 2).max()
        naive.append([best, scores[classes[row]]])
    measured = outliers.measure(vectors, classes)[:, 1:]
    np.testing.assert_allclose(measured, naive - np.median(naive, axis=0), atol=1e-4)


def test_a_stranger_is_an_outlier_and_a_wrong_or_a_rare_class_is_not():
    features, classes = subjects(120, 4, noise=0.6)[0], np.arange(120) % 4
    features[:2] = np.random.default_rng(1).normal(size=(2, 40))
    classes[1:3] = 4, 0
    found = outliers.outlier_probabilities(features, sparse.csr_array(np.eye(5)[classes]))
    assert np.flatnonzero(found > 0.5).tolist() == [0]
