"""Gives the HDF5 files of releases 0.1 and 0.2 the fields that they lack."""

import io
from typing import Any

import h5py
import numpy as np


def in_current_layout(artifact: str, file: h5py.File) -> h5py.File:
    """Return the open file, or else a completed copy in memory. The file itself stays as it is."""
    if artifact == "collection" and "dataset" not in file:
        return _completed(file, _unknown_facts(len(file["photos"])), {})
    if artifact == "labels" and "added" not in file.attrs:
        return _completed(file, {}, {"aliases": "{}", "added": 0})
    return file


def _unknown_facts(photos: int) -> dict[str, Any]:
    text = h5py.string_dtype()
    return {
        "second_sidecars": np.full(photos, "", text),
        "catalogued": np.zeros(photos, bool),
        "times": np.full(photos, np.nan),
        "positions": np.full((photos, 2), np.nan),
        "circumstances": np.array(["[]"], text),
        "circumstance_of": np.zeros(photos, int),
        "synonyms": np.array([], text),
        "dataset": np.array([], text),
    }


def _completed(file: h5py.File, datasets: dict[str, Any], attributes: dict[str, Any]) -> h5py.File:
    copy = h5py.File(io.BytesIO(), "w")
    with file:
        for name in file:
            file.copy(name, copy)
        copy.attrs.update(attributes | dict(file.attrs))
    copy.update({name: values for name, values in datasets.items() if name not in copy})
    return copy
