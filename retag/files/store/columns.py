"""How text, sparse matrices and scores lie in an HDF5 file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import h5py
import numpy as np

if TYPE_CHECKING:
    from scipy import sparse

SCORE_BLOCK = (4096, 16)
"""Scores are stored in such tiles, so that both a tag and a run of photos are quick to read."""


def put_text(group: h5py.Group, name: str, texts: Sequence[str]) -> None:
    group.create_dataset(name, data=np.array(texts, object), dtype=h5py.string_dtype())


def get_text(group: h5py.Group, name: str) -> list[str]:
    return group[name].asstr()[:].tolist()


def put_sparse(group: h5py.Group, name: str, matrix: "sparse.csr_array") -> None:
    parts = group.create_group(name)
    parts.attrs["shape"] = matrix.shape
    parts.update(data=matrix.data, indices=matrix.indices, indptr=matrix.indptr)


def get_sparse(group: h5py.Group, name: str) -> "sparse.csr_array":
    from scipy import sparse

    parts = group[name]
    arrays = parts["data"][:], parts["indices"][:], parts["indptr"][:]
    return sparse.csr_array(arrays, shape=tuple(parts.attrs["shape"]))


def create_scores(group: h5py.Group, shape: tuple[int, int], name: str = "scores") -> h5py.Dataset:
    tile = tuple(map(min, shape, SCORE_BLOCK)) if all(shape) else None
    return group.create_dataset(name, shape, np.float32, chunks=tile)


def get_arrays(group: h5py.Group) -> dict[str, np.ndarray]:
    return {name: np.asarray(dataset[()]) for name, dataset in group.items()}
