"""The weights that `python -m fitting.kinds` has fitted, and how they meet the measurements."""

import json
from functools import cache
from pathlib import Path

import numpy as np

WEIGHTS = Path(__file__).with_name("weights.json")

Measurements = dict[str, np.ndarray]


@cache
def fitted_weights() -> dict[str, dict[str, list[float] | float]]:
    """Return each model's weights, by the names of its measurements."""
    return json.loads(WEIGHTS.read_text("utf-8"))


def weigh(measurements: Measurements, model: str) -> np.ndarray:
    """Return the log odds that the measurements add up to."""
    weights = fitted_weights()[model]
    return np.sum([values * np.array(weights[name]) for name, values in measurements.items()], 0)
