"""NTTSVSV, equation (15): how well each visual word describes a tag, despite wrong tags."""

import numpy as np
from scipy import optimize, sparse


class WordObjective:
    """The objective for one tag, from the M×N word counts of its photos.

    The sum over pairs of words is taken photo by photo, so a step costs the non-zero counts and
    no N×N matrix is formed.
    """

    def __init__(self, counts: np.ndarray, word_totals: np.ndarray) -> None:
        self.photos, self.words = max(len(counts), 1), counts.shape[1]
        self.share = counts.sum(0) / np.maximum(word_totals, 1)  # q
        self.counts = sparse.csr_array(counts[counts.any(1)].astype(float))
        self.present = self.counts.sign()
        self.counts_by_word, self.present_by_word = self.counts.T, self.present.T
        self.degrees = self.present_by_word @ self.present.sum(1)

    def sums(self, f: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the three sums of (15), signed but without their weights, and their gradients."""
        pull = (self.degrees * f - self.present_by_word @ (self.present @ f)) / self.photos
        grown = np.exp(f)
        mass = self.counts @ grown
        soft_maximum = self.counts @ (f * grown) / mass  # P of (14)
        rise = (1 + f) * (self.counts_by_word @ (1 / mass))
        rise -= self.counts_by_word @ (soft_maximum / mass)
        values = [((f - self.share) ** 2).sum(), 2 * f @ pull, -soft_maximum.sum()]
        return np.array(values), np.array([2 * (f - self.share), 4 * pull, -grown * rise])

    def weighted(self, f: np.ndarray, c1: float, c2: float) -> tuple[float, np.ndarray]:
        weights = np.array([1, c1 / self.words, c2 / self.photos])
        values, gradients = self.sums(f)
        return weights @ values, weights @ gradients


def nttsvsv_scores(
    counts: np.ndarray, word_totals: np.ndarray, c1: float, c2: float
) -> tuple[np.ndarray, float]:
    """Return each word's score in [0, 1], and the unweighted sum by which (c1, c2) is picked."""
    objective = WordObjective(counts, word_totals)
    f = optimize.minimize(
        objective.weighted,
        objective.share,
        (c1, c2),
        "L-BFGS-B",
        jac=True,
        bounds=optimize.Bounds(0, 1),
        options={"ftol": 1e-12, "gtol": 1e-7},
    ).x
    return f, float(objective.sums(f)[0].sum())


def best_words(scores: np.ndarray, word_totals: np.ndarray, size: int) -> np.ndarray:
    """Return the indices of the `size` best words, the best first. The commoner wins a tie."""
    return np.lexsort((-word_totals.astype(float), -scores))[:size]
