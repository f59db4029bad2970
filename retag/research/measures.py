"""Measures of scores and tags against ground truth.

Every measure takes `times`, which says how often each photo counts. Zeros and ones pick a part of
the collection, and other numbers give a bootstrap resample without sorting anything again.
"""

from collections.abc import Callable

import numpy as np

BEST = 5
"""The papers judge each photo's five best tags."""
DEPTH = 100
RESAMPLES = 200


def best_first(scores: np.ndarray) -> np.ndarray:
    """Return the indices that sort the last axis downwards. Ties get a fixed random order."""
    shuffled = np.random.default_rng(0).permutation(scores.shape[-1])
    signed = scores.take(shuffled, axis=-1).astype(np.promote_types(scores.dtype, np.int8))
    return shuffled[np.argsort(-signed, kind="stable")]


def precision_recall_f(
    chosen: np.ndarray, true: np.ndarray, times: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return each tag's precision, recall and F from n×t booleans; 0 where undefined."""
    counts = times.astype(float)
    hits, claimed, wanted = (counts @ marks for marks in (chosen & true, chosen, true))
    return (
        hits / np.maximum(claimed, 1),
        hits / np.maximum(wanted, 1),
        2 * hits / np.maximum(claimed + wanted, 1),
    )


class Predictions:
    """One method's output beside the truth, for the t tags that have any. Arrays are n×t.

    `chosen` marks the tags that each photo is given. `levels` is the truth: 0 where the tag is
    false, and the higher the more relevant.
    """

    def __init__(self, scores: np.ndarray, chosen: np.ndarray, levels: np.ndarray) -> None:
        self.chosen, self.levels = chosen, levels
        self._true = (levels.T > 0).astype(np.float32)
        self._orders = best_first(scores.T)
        self._ideal = np.argsort(-levels.T.astype(np.int8), kind="stable")
        ranked = np.take_along_axis(self._true, self._orders, 1)
        self._hits = [np.flatnonzero(row) for row in ranked]  # the ranks of each tag's true photos
        hits = np.take_along_axis(levels > 0, best_first(scores), 1)
        precisions = hits * hits.cumsum(1) / np.arange(1, hits.shape[1] + 1)
        self._photo_precision = precisions.sum(1) / np.maximum(hits.sum(1), 1)

    def f(self, times: np.ndarray) -> np.ndarray:
        """Return each tag's F-score, with each photo given its chosen tags."""
        return precision_recall_f(self.chosen, self.levels > 0, times)[2]

    def average_precision(self, times: np.ndarray) -> np.ndarray:
        """Return the average precision of each tag's ranking of the photos."""
        result = np.zeros(len(self._orders))
        for tag, (order, hits) in enumerate(zip(self._orders, self._hits, strict=True)):
            counts = times[order]
            misses = counts.cumsum()[hits] - counts[hits].cumsum()  # before each hit
            found = np.arange(counts[hits].sum()) + 1
            result[tag] = np.sum(found / (found + misses.repeat(counts[hits]))) / max(len(found), 1)
        return result

    def ndcg(self, times: np.ndarray, depth: int = DEPTH) -> np.ndarray:
        """Return t×depth: each tag's NDCG at the depths 1 to `depth`."""
        found, ideal = (self._gain(orders, times, depth) for orders in (self._orders, self._ideal))
        return np.divide(found, ideal, out=np.zeros_like(found), where=ideal > 0)

    def miap(self, times: np.ndarray) -> float:
        """Return the mean average precision of the tags' order, over photos with a true tag."""
        return float(times @ self._photo_precision / max(times @ self._true.any(0), 1))

    def mean(self, measure: Callable[..., np.ndarray], times: np.ndarray) -> np.ndarray:
        """Return a measure's mean over the tags that are true of some photo that counts."""
        present = self._true @ times.astype(np.float32) > 0
        return measure(self, times)[present].sum(0) / max(present.sum(), 1)

    def _gain(self, orders: np.ndarray, times: np.ndarray, depth: int) -> np.ndarray:
        """Return a t×depth array of the discounted cumulative gain of each tag's order."""
        levels = np.zeros((len(orders), depth))
        reach = depth + np.count_nonzero(times == 0)
        for tag, order in enumerate(orders[:, :reach]):
            top = order[times[order] > 0][:depth]
            listed = self.levels[top, tag].repeat(times[top])[:depth]
            levels[tag, : len(listed)] = listed
        return np.cumsum((2**levels - 1) / np.log(np.arange(2, depth + 2)), 1)


MEASURES: dict[str, Callable[[Predictions, np.ndarray], float]] = {
    "f_top5": lambda found, times: float(found.mean(Predictions.f, times)),
    "map": lambda found, times: float(found.mean(Predictions.average_precision, times)),
    "miap": Predictions.miap,
    "ndcg100": lambda found, times: float(found.mean(Predictions.ndcg, times)[-1]),
}


def bootstrap(measure: Callable[[np.ndarray], float], part: np.ndarray, seed: int) -> np.ndarray:
    """Return the measure on each resample of the photos in `part` (n booleans).

    One seed gives the same resamples for every method, so that differences are paired.
    """
    random, photos = np.random.default_rng(seed), np.flatnonzero(part)
    draws = (random.choice(photos, len(photos)) for _ in range(RESAMPLES))
    return np.array([measure(np.bincount(drawn, minlength=len(part))) for drawn in draws])


def margin(resampled: np.ndarray | list[float]) -> float:
    """Return half the width of the 95% interval, from the bootstrap's standard error."""
    return float(1.96 * np.std(resampled, ddof=1))
