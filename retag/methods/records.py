"""Typed records of arrays, to and from the flat arrays that are stored with the scores."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar, get_args, get_origin

import numpy as np

R = TypeVar("R")


def flattened(record: Any, prefix: str = "") -> dict[str, np.ndarray]:
    """Returns every array of a record by its dotted path. Text becomes bytes; None is left out."""
    arrays: dict[str, np.ndarray] = {}
    for name, value in (record if isinstance(record, dict) else vars(record)).items():
        value = dict(enumerate(value)) if isinstance(value, tuple) else value
        if is_dataclass(value) or isinstance(value, dict):
            arrays |= flattened(value, f"{prefix}{name}.")
        elif value is not None:
            array = np.asarray(value)
            arrays[f"{prefix}{name}"] = array.astype("S") if array.dtype.kind == "U" else array
    return arrays


def restored(kind: type[R], arrays: Mapping[str, np.ndarray], prefix: str = "") -> R:
    """Returns the record of that `kind` which `flattened` made into `arrays`."""
    values: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        path = prefix + field.name
        inner: Any = (get_args(field.type) or [field.type])[0]
        below = under_prefix(arrays, f"{path}.")
        if get_origin(field.type) is dict:
            values[field.name] = below
        elif get_origin(field.type) is tuple:
            count = len({key.partition(".")[0] for key in below})
            values[field.name] = tuple(restored(inner, below, f"{k}.") for k in range(count))
        elif isinstance(inner, type) and is_dataclass(inner):
            values[field.name] = restored(inner, below) if below else None
        else:
            array = arrays[path]
            array = array.astype("U") if array.dtype.kind == "S" else array
            values[field.name] = array if array.ndim else array.item()
    return kind(**values)


def under_prefix(arrays: Mapping[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
    """Returns the arrays whose names begin so, by the rest of their names."""
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}
