"""The fitted part of the scorer: small neural networks over named measurements."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from functools import cache
from importlib import resources

import numpy as np

from retag.system.blocks import map_blocks

Measurements = dict[str, np.ndarray]
"""By name. Each broadcasts to pictures × tags: so one of a picture is a column, one of a tag is a
vector, and one of the whole library is a single number."""

FARTHEST = 4.0
"""A measurement counts as at most so many standard deviations from its mean in the fit, so that a
library unlike any of those cannot drive the result to an extreme."""
CELLS_AT_ONCE = 32768


@dataclass(frozen=True)
class Network:
    """A perceptron with two hidden layers of rectified units, from measurements to log odds."""

    inputs: np.ndarray
    """The measurements' names."""
    means: np.ndarray
    deviations: np.ndarray
    first: np.ndarray
    """Like the next two, a row for each unit: a weight for each of its inputs, then its bias."""
    second: np.ndarray
    last: np.ndarray

    def log_odds(self, measurements: Measurements, shape: tuple[int, int]) -> np.ndarray:
        """Returns pictures × tags. What holds for a whole tag is weighed once, not in each cell."""
        values = [measurements[name] for name in self.inputs]
        varies = np.array([np.ndim(value) == 2 for value in values])
        of_tags, of_cells = (
            self._standardised(values, np.flatnonzero(chosen), own_shape)
            for chosen, own_shape in ((~varies, shape[1:]), (varies, shape))
        )
        weights = self.first[:, :-1]
        hidden = (weights[:, varies] @ of_cells).reshape(-1, *shape)
        hidden += (weights[:, ~varies] @ of_tags + self.first[:, -1:])[:, None]
        hidden = hidden.reshape(len(hidden), -1)
        for layer in (self.second, self.last):
            hidden = layer[:, :-1] @ np.maximum(hidden, 0, out=hidden)
            hidden += layer[:, -1:]
        return hidden.reshape(shape)

    def of_every_cell(
        self, measure: Callable[[slice], Measurements], shape: tuple[int, int], jobs: int
    ) -> np.ndarray:
        """Returns pictures × tags log odds. `measure` is called for a few pictures at a time."""

        def score(block: slice) -> np.ndarray:
            return self.log_odds(measure(block), (block.stop - block.start, shape[1]))

        return np.vstack(list(map_blocks(score, shape[0], CELLS_AT_ONCE // shape[1] + 1, jobs)))

    def _standardised(
        self, values: list[np.ndarray], chosen: np.ndarray, shape: tuple[int, ...]
    ) -> np.ndarray:
        table = np.empty((len(chosen), *shape), np.float32)
        for row, index in zip(table, chosen, strict=True):
            row[:] = values[index]
            row -= self.means[index]
            row /= self.deviations[index]
            row.clip(-FARTHEST, FARTHEST, out=row)
        return table.reshape(len(chosen), int(np.prod(shape)))


@dataclass(frozen=True)
class Networks:
    visual: Network
    """Says how likely a picture is to show a tag, without seeing that picture's keywords."""
    final: Network
    """Says how likely the tag is true, given also the keywords and the owner's habits."""


@dataclass(frozen=True)
class Scorer:
    """A pair of networks for each of three kinds of library."""

    for_labels: Networks
    """For tags that may be meant to be complete, as a data set's labels are."""
    for_keywords: Networks
    """For a person's keywords, which leave out much that a photo shows."""
    without_text: Networks
    """For features in whose space the tags' names cannot be read."""

    @classmethod
    def from_json(cls, text: str | bytes) -> "Scorer":
        def network(fields: Mapping[str, list]) -> Network:
            arrays = {
                k: np.array(v, str if k == "inputs" else np.float32) for k, v in fields.items()
            }
            return Network(**arrays)

        def networks(pair: Mapping[str, Mapping[str, list]]) -> Networks:
            return Networks(**{name: network(fields) for name, fields in pair.items()})

        return cls(**{name: networks(pair) for name, pair in json.loads(text).items()})

    def reads_as(self, other: "Scorer") -> bool:
        """Return whether the `other` reads every measurement that this one does."""
        return all(
            set(network.inputs) <= set(getattr(other.for_keywords, name).inputs)
            for pair in vars(self).values()
            for name, network in vars(pair).items()
        )

    def to_json(self) -> str:
        def plain(array: np.ndarray) -> list:
            return (array if array.dtype.kind == "U" else array.astype(float).round(4)).tolist()

        text = json.dumps(asdict(self), default=plain, separators=(",", ":"))
        return text.replace("],", "],\n") + "\n"


@cache
def default_scorer() -> Scorer:
    """Returns the scorer that `make fit` wrote into the package."""
    return Scorer.from_json((resources.files(__package__) / "scorer.json").read_text())
