"""The weights that `fitting/kinds` and `fitting/synonyms` have fitted, and their use."""

import json
from functools import cache
from pathlib import Path
from typing import Any

WEIGHTS = Path(__file__).with_name("weights.json")

Measurements = dict[str, Any]
"""A number or an array, by the name of what was measured."""


@cache
def fitted_weights() -> dict[str, dict[str, list[float] | float]]:
    """Return each model's weights, by the names of its measurements."""
    return json.loads(WEIGHTS.read_text("utf-8"))


def weigh(measurements: Measurements, model: str) -> Any:
    """Return the log odds that the measurements add up to."""
    weights = fitted_weights()[model]
    return sum(values * weights[name] for name, values in measurements.items())
