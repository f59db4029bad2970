"""The fitted part of the scorer: small neural networks over named measurements."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import resources

import numpy as np

from retag.system.blocks import map_blocks

Measurements = Iterable[tuple[str, np.ndarray]]
"""Each broadcasts to pictures × tags: so one of a picture is a column, one of a tag is a vector,
and one of the whole library is a single number."""

FARTHEST = 4.0
"""A measurement counts as at most so many standard deviations from its mean in the fit, so that a
library unlike any of those cannot drive the result to an extreme."""
SUREST = 14.0
"""Log odds are kept within this, so that a 32-bit probability gives them back."""
UNITS_AT_ONCE = 2**19


def probabilities(log_odds: np.ndarray) -> np.ndarray:
    """Returns the logistic function. NumPy works it out several times as fast as SciPy."""
    return 1 / (1 + np.exp(-log_odds.clip(-SUREST, SUREST), dtype=np.float32))


def log_odds_of(chances: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(chances / (1 - chances)).clip(-SUREST, SUREST)


class Table:
    """The measurements of the `chosen` cells among pictures × tags, in the order of the rows."""

    def __init__(self, measurements: Measurements, chosen: np.ndarray) -> None:
        self.cells, self.width = np.flatnonzero(chosen), chosen.shape[1]
        self.of_cells: dict[str, np.ndarray] = {}
        self.of_tags: dict[str, np.ndarray] = {}
        pictures = self.cells // self.width
        for name, values in measurements:
            if np.ndim(values) < 2:
                self.of_tags[name] = np.full(self.width, values, np.float32)
            else:
                places = self.cells if values.shape == chosen.shape else pictures
                self.of_cells[name] = values.take(places).astype(np.float32, copy=False)


@dataclass(frozen=True)
class Network:
    """The mean of a few perceptrons, each with two hidden layers of rectified units.

    They differ only in their random start, and so in how they err on an unusual library.
    """

    inputs: np.ndarray
    """The measurements' names."""
    means: np.ndarray
    deviations: np.ndarray
    first: np.ndarray
    """Like the next two, perceptrons × units × a weight for each input, and then the bias."""
    second: np.ndarray
    last: np.ndarray

    def log_odds(self, table: Table, jobs: int = 1) -> np.ndarray:
        """Returns one number a cell. What holds for a whole tag is weighed once."""
        varies = np.array([name in table.of_cells for name in self.inputs])
        reach = FARTHEST * self.deviations
        lowest, highest = (self.means - reach)[:, None], (self.means + reach)[:, None]
        # The first layers of all perceptrons, as one layer that takes the raw measurements.
        weights = np.vstack([*self.first[..., :-1]]) / self.deviations
        biases = self.first[..., -1].ravel() - weights @ self.means

        def weighed(measured: dict[str, np.ndarray], read: np.ndarray, block: slice) -> np.ndarray:
            values = np.array([measured[name][block] for name in self.inputs[read]])
            return values.clip(lowest[read], highest[read], out=values).T @ weights.T[read]

        of_tags = weighed(table.of_tags, ~varies, slice(None)) + biases

        def score(block: slice) -> np.ndarray:
            hidden = weighed(table.of_cells, varies, block)
            hidden += of_tags.take(table.cells[block] % table.width, axis=0)
            hidden = hidden.reshape(len(hidden), len(self.first), -1).transpose(1, 2, 0)
            for layer in (self.second, self.last):  # `clip` is four times as fast as `maximum`
                hidden = layer[..., :-1] @ hidden.clip(0, np.inf, out=hidden)
                hidden += layer[..., -1:]
            return hidden.mean(0)[0]

        scored = map_blocks(score, len(table.cells), UNITS_AT_ONCE // len(biases), jobs)
        return np.concatenate([np.zeros(0, np.float32), *scored])


Scorer = tuple[Network, ...]
"""The networks in the order in which `rounds.reason` asks them."""


def read_scorer(text: str | bytes) -> Scorer:
    return tuple(
        Network(**{k: np.array(v, str if k == "inputs" else np.float32) for k, v in fields.items()})
        for fields in json.loads(text)
    )


@cache
def default_scorer() -> Scorer:
    return read_scorer((resources.files(__package__) / "scorer.json").read_text())
