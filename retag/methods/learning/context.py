"""What a photo's other tags say of a tag."""

import numpy as np
from scipy import sparse

MOST_CLUES = 1500
"""Only this many of the commonest tags speak of others, since the fit is cubic in their number."""
PENALTY = 30.0
"""In photos: a tag on this many says half of what it would if it were common."""


class Context:
    """Regression of a tag's visual scores on the photos' other tags.

    The target is how a photo looks and not whether it was tagged, so `dog` speaks for `animals`
    even if the owner never gives both, and a camera's name speaks for nothing.
    """

    def __init__(self, given: sparse.csr_array) -> None:
        uses = given.sum(0)
        self.clues = np.sort(np.argsort(-uses, kind="stable")[:MOST_CLUES])
        self.marks, uses = given[:, self.clues], uses[self.clues].astype(float)
        scatter = (self.marks.T @ self.marks).toarray() - np.outer(uses, uses) / given.shape[0]
        self.inverse = np.linalg.inv(scatter + PENALTY * np.eye(len(uses)))

    def fit(self, scores: np.ndarray, tags: np.ndarray) -> np.ndarray:
        """t×clues weights for the t×n scores of `tags`. No tag is a clue to itself."""
        weights = (scores - scores.mean(1, keepdims=True)) @ self.marks @ self.inverse
        for row, clue in np.argwhere(tags[:, None] == self.clues):
            weights[row] -= self.inverse[clue] * weights[row, clue] / self.inverse[clue, clue]
            weights[row, clue] = 0
        return weights.astype(np.float32)


def from_context(weights: np.ndarray, marks: sparse.csr_array, others: np.ndarray) -> np.ndarray:
    """t×n evidence. `others` counts each photo's other tags: many tags repeat one another."""
    return (marks @ weights.T).T / np.sqrt(np.maximum(others, 1))
