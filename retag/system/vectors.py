"""Features of any kind and scale, as rows of length one."""

import numpy as np


def unit_rows(features: np.ndarray) -> np.ndarray:
    """Return float32 rows of length one or zero. Word counts take their square roots first."""
    if features.dtype.kind != "f":
        features = np.sqrt(features.clip(0), dtype=np.float32)
    features = features.astype(np.promote_types(features.dtype, np.float32), copy=False)
    largest = np.abs(features).max(1, keepdims=True)
    rows = (features / np.where(largest > 0, largest, 1)).astype(np.float32, copy=False)
    recentre(rows, 0)
    return rows


def recentre(rows: np.ndarray, centre: np.ndarray | float) -> np.ndarray:
    """Turn each row into its unit direction from `centre`, in place. Returns the distances."""
    rows -= centre
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))[:, None]
    rows /= np.where(lengths > 1e-5, lengths, np.inf)
    return lengths[:, 0]
