"""Pick a method's parameters, under the paper's protocol and under a clean one."""

from collections.abc import Iterable, Mapping
from functools import partial
from itertools import product
from typing import Any, TypedDict

import numpy as np

from retag.research.measures import MEASURES, Predictions, bootstrap, margin

Point = dict[str, float]
"""A value for each parameter that is searched."""


class Estimate(TypedDict):
    """One measure of one method, at the parameters that were best for that measure."""

    value: float
    parameters: Point
    resampled: list[float]
    """The measure on bootstrap resamples, which are the same for every method."""


class SearchResult(TypedDict):
    """One method's measures under one protocol."""

    figures: dict[str, Estimate]
    ndcg_by_depth: list[float]


def summary(result: SearchResult) -> dict[str, Any]:
    """Return the result with margins in place of the resamples."""
    figures = {
        name: {"value": e["value"], "margin": margin(e["resampled"]), "parameters": e["parameters"]}
        for name, e in result["figures"].items()
    }
    return figures | {"ndcg_by_depth": result["ndcg_by_depth"]}


def difference(one: Estimate, other: Estimate) -> dict[str, float]:
    """Return how far one estimate is above the other, and the paired 95% margin of that."""
    gaps = np.subtract(one["resampled"], other["resampled"])
    return {"value": one["value"] - other["value"], "margin": margin(gaps)}


def grid_points(grid: Mapping[str, Iterable[float]]) -> list[Point]:
    """Return every combination of the grid's values."""
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def random_half(photos: int, seed: int) -> np.ndarray:
    """Return n booleans that pick half of the photos.

    They come from a random stream of their own, which no method's use of the seed can match.
    """
    return np.random.default_rng([seed, 2]).permutation(photos) < photos // 2


def search(
    candidates: Iterable[tuple[Point, Predictions]], tuning: np.ndarray, seed: int
) -> dict[str, SearchResult]:
    """Return the result of the best candidate for each measure, by protocol. The first wins ties.

    `paper` picks on all photos and reports on them too, which flatters. `clean` picks on the
    `tuning` photos (n booleans) and reports on the rest. Only the best candidates stay in memory.
    """
    everything = np.ones_like(tuning)
    protocols = {"paper": (everything, everything), "clean": (tuning, ~tuning)}
    best: dict[tuple[str, str], tuple[float, Point, Predictions]] = {}
    for point, predictions in candidates:
        for key in product(protocols, MEASURES):
            protocol, name = key
            value = MEASURES[name](predictions, protocols[protocol][0].astype(int))
            if key not in best or value > best[key][0]:
                best[key] = value, point, predictions

    def outcome(protocol: str, reported: np.ndarray) -> SearchResult:
        times, figures = reported.astype(int), {}
        for name, function in MEASURES.items():
            _, point, predictions = best[protocol, name]
            measure = partial(function, predictions)
            resampled = bootstrap(measure, reported, seed).tolist()
            figures[name] = Estimate(value=measure(times), parameters=point, resampled=resampled)
        by_depth = best[protocol, "ndcg100"][2].mean(Predictions.ndcg, times)
        return SearchResult(figures=figures, ndcg_by_depth=by_depth.tolist())

    return {protocol: outcome(protocol, parts[1]) for protocol, parts in protocols.items()}
