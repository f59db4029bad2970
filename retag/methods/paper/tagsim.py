"""How related two tags are: equation (3), the normalised Google distance."""

import numpy as np
from scipy import sparse


def co_occurrence(given: sparse.csr_array) -> np.ndarray:
    """Return m×m: how many photos carry both tags, and on the diagonal each tag's uses."""
    counts = given.astype(np.int64)
    return (counts.T @ counts).toarray()


def tag_similarity(together: np.ndarray, photos: float) -> np.ndarray:
    """Return S: exp(−distance), but 0 on the diagonal and for tags that never meet."""
    first, second = np.nonzero(together)
    uses = np.log(np.maximum(together.diagonal(), 1))
    apart = np.maximum(uses[first], uses[second]) - np.log(together[first, second])
    # Two tags that are both on every photo are 0 ÷ 0 apart: as close as can be.
    scale = np.maximum(np.log(photos) - np.minimum(uses[first], uses[second]), 1e-12)
    similarity = np.zeros(together.shape, np.float32)
    similarity[first, second] = np.exp(-apart / scale)
    np.fill_diagonal(similarity, 0)
    return similarity


def normalised(similarity: np.ndarray) -> np.ndarray:
    """Return D^−½ S D^−½, which is I less the normalised Laplacian. A lone tag's row is 0."""
    degrees = similarity.sum(1, dtype=float)
    scale = np.where(degrees > 0, degrees, np.inf) ** -0.5
    return scale[:, None] * similarity * scale
