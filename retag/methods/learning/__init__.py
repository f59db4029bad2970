"""Learn each tag from the photos that have it, and score every photo leave-one-out."""

import numpy as np
from scipy import sparse

from retag.methods.problem import Matrix, Problem, Solution


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)


def _read(features: Matrix) -> np.ndarray:
    rows = np.asarray(features[:], np.float32)
    return _unit(np.sqrt(rows) if features.dtype.kind in "iu" else rows)


def learn(problem: Problem) -> Solution:
    assert problem.features is not None
    rows, given = _read(problem.features), problem.given.toarray()
    centre, share = rows.mean(0), given.mean(0)
    rows = _unit(rows - centre)
    inverse = np.linalg.inv(rows.T @ rows + (1 + len(rows) / 200) * np.eye(rows.shape[1]))
    weights = inverse @ (rows.T @ (given - share))
    own = ((rows @ inverse) * rows).sum(1, keepdims=True)
    scores = problem.allocate(given.shape)
    scores[:] = (rows @ weights - own * (given - share)) / (1 - own) + share + 0.03 * given
    return Solution(scores, model={"centre": centre, "weights": weights, "share": share})


def predict(model: dict[str, np.ndarray], features: Matrix, given: sparse.csr_array) -> np.ndarray:
    rows = _unit(_read(features) - model["centre"])
    return (rows @ model["weights"] + model["share"] + 0.03 * given.toarray()).astype(np.float32)
