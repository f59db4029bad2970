"""Descriptive visual words: a reconstruction of Zhang et al. 2009 (see docs/method.md)."""

import numpy as np

RESTART = 0.15


def dvw_scores(
    counts: np.ndarray, word_totals: np.ndarray, word_photos: np.ndarray, photos: int
) -> np.ndarray:
    """Score N words for one tag by a random walk with restart; the scores add up to 1.

    `counts` (M×N) are the tag's photos. `word_totals` and `word_photos` are each word's
    occurrences, and the number of photos that hold it, among all `photos`. The walk steps
    between words in proportion to the tag's photos that hold both, and restarts at the words'
    tf-idf weights. Its stationary distribution is solved for directly, in O(M·N² + N³).
    """
    frequency = counts.sum(0, dtype=np.float64) / np.maximum(word_totals, 1)
    start = frequency * np.log((1 + photos) / np.maximum(word_photos, 1))
    if not start.any():
        return np.full(len(start), 1 / len(start))
    held = (counts > 0).astype(np.float32)
    together = (held.T @ held).astype(np.float64)
    np.fill_diagonal(together, 0)
    steps = together / np.maximum(together.sum(0), 1)
    # A word that meets no other restarts at once, which only rescales the solution.
    visits = np.linalg.solve(np.eye(len(start)) - (1 - RESTART) * steps, start)
    return visits / visits.sum()
