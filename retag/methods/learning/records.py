"""Typed records of arrays, to and from the flat arrays that are stored with the scores."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

R = TypeVar("R")


def flattened(*records: Any) -> dict[str, np.ndarray]:
    """Every field by its own name, however deep it lies. Text is stored as bytes."""
    arrays: dict[str, np.ndarray] = {}
    for record in records:
        for name, value in vars(record).items():
            if is_dataclass(value):
                arrays |= flattened(value)
            else:
                array = np.asarray(value)
                arrays[name] = array.astype("S") if array.dtype.kind == "U" else array
    return arrays


def restored(kind: type[R], arrays: Mapping[str, np.ndarray]) -> R:
    values: dict[str, Any] = {}
    for field in fields(kind):  # type: ignore[arg-type]
        if isinstance(field.type, type) and is_dataclass(field.type):
            values[field.name] = restored(field.type, arrays)
        else:
            array = arrays[field.name]
            array = array.astype("U") if array.dtype.kind == "S" else array
            values[field.name] = array if array.ndim else array.item()
    return kind(**values)


def joined(parts: Sequence[R]) -> R:
    """One record for all tags, from records that have a row for each of some."""
    arrays = [flattened(part) for part in parts]
    return restored(type(parts[0]), {k: np.concatenate([a[k] for a in arrays]) for k in arrays[0]})
