"""Reads and writes lists of text and sparse matrices in an HDF5 file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import h5py
import numpy as np

if TYPE_CHECKING:
    from scipy import sparse


class Cells(NamedTuple):
    """The positions of a sparse matrix's entries, for queries that avoid importing SciPy."""

    rows: np.ndarray
    columns: np.ndarray
    shape: tuple[int, int]

    def column_counts(self) -> np.ndarray:
        """Return the number of entries in each column."""
        return np.bincount(self.columns, minlength=self.shape[1])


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


def get_cells(group: h5py.Group, name: str) -> Cells:
    """Return the positions of a stored sparse matrix's entries, without their values."""
    parts = group[name]
    height, width = parts.attrs["shape"].tolist()
    rows = np.arange(height).repeat(np.diff(parts["indptr"][:]))
    return Cells(rows, parts["indices"][:], (height, width))


def get_arrays(group: h5py.Group) -> dict[str, np.ndarray]:
    """Return every dataset of a group as an array, by name."""
    return {name: np.asarray(dataset[()]) for name, dataset in group.items()}
