"""The photos most like each photo by cosine, through faiss."""

import math
from functools import partial

import numpy as np

from retag.system.blocks import Matrix, blocks, stack_blocks
from retag.system.processes import apart_from_torch
from retag.system.vectors import recentre

EXACT_UP_TO = 50_000
PROBES = 8
RANKED_AGAIN = 4
"""A search on principal axes finds so many times k photos, which all features then rank."""


def nearest_neighbours(
    features: Matrix, k: int, jobs: int, approximate: bool = False, axes: int | None = None
) -> list[np.ndarray]:
    """Return each photo's min(k, n − 1) nearest others, the best first, and their cosines.

    Embeddings are centred, and word counts are compared by their square roots. Large collections
    search only the nearest cells of an inverted index, and only on so many principal `axes`. Where
    the cells hold too few photos, the row is filled with the photo itself, at similarity 0.
    """
    photos, width = features.shape
    k, recipe = min(k, photos - 1), "Flat"
    if approximate or photos > EXACT_UP_TO:
        recipe = f"IVF{max(min(2 * math.isqrt(photos), photos // (k + 1)), 1)},Flat"
        recipe = f"PCA{axes},L2norm,{recipe},RFlat" if axes and axes < width else recipe
    return apart_from_torch(partial(_search, k, jobs, recipe), cosine_rows(features))


def _search(k: int, jobs: int, recipe: str, vectors: np.ndarray) -> list[np.ndarray]:
    index = Index(vectors, recipe, PROBES)

    def search(block: slice) -> tuple[np.ndarray, np.ndarray]:
        cosines, found = index.search(vectors[block], k + 1)
        itself = np.arange(block.start, block.stop)[:, None]
        others = np.argsort(found == itself, axis=1, kind="stable")[:, :k]
        cosines, found = (np.take_along_axis(part, others, 1) for part in (cosines, found))
        return np.where(found < 0, itself, found).astype(np.int32), np.where(found < 0, 0, cosines)

    return stack_blocks(search, len(vectors), 1024, jobs)


class Index:
    """Unit vectors in the index that a `recipe` of faiss names. Use it `apart_from_torch`."""

    def __init__(self, vectors: np.ndarray, recipe: str, probes: int) -> None:
        import faiss

        self._set_threads = faiss.omp_set_num_threads
        self._set_threads(1)
        self._index = faiss.index_factory(vectors.shape[1], recipe, faiss.METRIC_INNER_PRODUCT)
        if cells := faiss.try_extract_index_ivf(self._index):
            cells.nprobe = probes
            cells.cp.min_points_per_centroid, cells.cp.max_points_per_centroid = 1, 40
        if recipe.endswith("RFlat"):
            self._index.k_factor = RANKED_AGAIN
        self._index.train(vectors)
        self._index.add(vectors)

    def search(self, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """Return each query's k best cosines, and their vectors' numbers or −1."""
        self._set_threads(1)  # OpenMP keeps this number for each thread apart
        return self._index.search(queries, k)


def cosine_rows(features: Matrix) -> np.ndarray:
    """Return the centred embeddings, or the roots of the word counts, scaled to length one."""
    vectors = np.empty(features.shape, np.float32)
    for block in blocks(len(vectors), 8192):
        vectors[block] = features[block]
    if features.dtype.kind == "f":
        recentre(vectors, vectors.mean(0, dtype=float).astype(np.float32))
    else:
        recentre(np.sqrt(vectors, out=vectors), 0)
    return vectors
