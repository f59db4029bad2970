"""Pick a method's parameters, under the paper's protocol and under a clean one."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from retag.research.measures import MEASURES, Judged, bootstrap, margin

Point = dict[str, float]
"""A value for each parameter that is searched."""


@dataclass(frozen=True)
class Figure:
    """One measure of one method, at the parameters that were best for that measure."""

    value: float
    parameters: Point
    resampled: list[float]
    """The measure on bootstrap resamples, which are the same for every method."""

    @property
    def margin(self) -> float:
        return margin(np.array(self.resampled))

    def over(self, other: "Figure") -> tuple[float, float]:
        """How far this figure is above the other, and the paired 95% margin of that."""
        return self.value - other.value, margin(np.subtract(self.resampled, other.resampled))


@dataclass(frozen=True)
class Trial:
    """One method under one protocol."""

    figures: dict[str, Figure]
    ndcg_by_depth: list[float]

    @classmethod
    def from_dict(cls, fields: dict[str, Any]) -> "Trial":
        """The inverse of `dataclasses.asdict`."""
        figures = {name: Figure(**own) for name, own in fields["figures"].items()}
        return cls(figures, fields["ndcg_by_depth"])

    def summary(self) -> dict[str, Any]:
        """Plain data, with margins in place of the resamples."""
        return {
            name: {"value": own.value, "margin": own.margin, "parameters": own.parameters}
            for name, own in self.figures.items()
        } | {"ndcg_by_depth": self.ndcg_by_depth}


def grid_points(grid: Mapping[str, Iterable[float]]) -> list[Point]:
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def random_half(photos: int, seed: int) -> np.ndarray:
    """n booleans. The stream is its own, so that no method's use of the seed can line up."""
    return np.random.default_rng([seed, 2]).permutation(photos) < photos // 2


def search(
    answers: Iterable[tuple[Point, Judged]], tuning: np.ndarray, seed: int
) -> dict[str, Trial]:
    """The best of a method's answers, for each protocol and measure. Of equals, the first.

    `paper` picks on all photos and reports on them too, which flatters. `clean` picks on the
    `tuning` photos (n booleans) and reports on the rest. Only the leading answers are kept.
    """
    everything = np.ones_like(tuning)
    protocols = {"paper": (everything, everything), "clean": (tuning, ~tuning)}
    leaders: dict[tuple[str, str], tuple[float, Point, Judged]] = {}
    for point, judged in answers:
        for key in product(protocols, MEASURES):
            protocol, name = key
            value = MEASURES[name](judged, protocols[protocol][0].astype(int))
            if key not in leaders or value > leaders[key][0]:
                leaders[key] = value, point, judged

    def outcome(protocol: str, reported: np.ndarray) -> Trial:
        times, figures = reported.astype(int), {}
        for name, function in MEASURES.items():
            _, point, judged = leaders[protocol, name]
            measure = partial(function, judged)
            resampled = bootstrap(measure, reported, seed).tolist()
            figures[name] = Figure(measure(times), point, resampled)
        judged = leaders[protocol, "ndcg100"][2]
        return Trial(figures, judged.over_tags(judged.ndcg(times), times).tolist())

    return {protocol: outcome(protocol, parts[1]) for protocol, parts in protocols.items()}
