"""Reads and writes the arrays, lists of text and sparse matrices of an HDF5 file."""

from typing import TYPE_CHECKING, Any, NamedTuple

import h5py
import numpy as np

from retag.system.blocks import Matrix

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


def store(group: h5py.Group, **columns: Any) -> None:
    """Store each column by its type. A list is taken for text, and None is left out."""
    for name, column in columns.items():
        if isinstance(column, list):
            group[name] = np.array(column, h5py.string_dtype())
        elif hasattr(column, "indptr"):
            group.create_group(name).attrs["shape"] = column.shape
            group[name].update(data=column.data, indices=column.indices, indptr=column.indptr)
        elif column is not None:
            group[name] = column


def text(group: h5py.Group, name: str) -> list[str]:
    return group[name].asstr()[:].tolist()


def array(group: h5py.Group, name: str) -> np.ndarray:
    return np.asarray(group[name][()])


def on_disk(group: h5py.Group, name: str) -> Matrix:
    """Return an array of which only the slices that are asked for are read."""
    return group[name]


def sparse_matrix(group: h5py.Group, name: str) -> "sparse.csr_array":
    from scipy import sparse

    parts = tuple(array(group[name], part) for part in ("data", "indices", "indptr"))
    return sparse.csr_array(parts, shape=tuple(group[name].attrs["shape"]))


def cells(group: h5py.Group, name: str) -> Cells:
    """Return the positions of a sparse matrix's entries, without their values."""
    height, width = group[name].attrs["shape"].tolist()
    rows = np.arange(height).repeat(np.diff(array(group[name], "indptr")))
    return Cells(rows, array(group[name], "indices"), (height, width))
