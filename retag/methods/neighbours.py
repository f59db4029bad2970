"""The photos most like each photo by cosine, through faiss."""

import math
from functools import partial

import numpy as np

from retag.system.blocks import Matrix, blocks, map_blocks
from retag.system.processes import apart_from_torch
from retag.system.vectors import recentre

EXACT_UP_TO = 50_000
PROBES = 8


def nearest_neighbours(
    features: Matrix, k: int, jobs: int, approximate: bool = False
) -> tuple[np.ndarray, np.ndarray]:
    """Return each photo's min(k, n − 1) nearest others, the best first, and their cosines.

    Embeddings are centred, and word counts are compared by their square roots. Large collections
    search only the nearest cells of an inverted index. Where these hold too few photos, the row is
    filled with the photo itself, at similarity 0.
    """
    approximate = approximate or len(features) > EXACT_UP_TO
    return apart_from_torch(partial(_search, k, jobs, approximate), cosine_rows(features))


def _search(
    k: int, jobs: int, approximate: bool, vectors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    import faiss

    photos, width = vectors.shape
    k = min(k, photos - 1)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(width)
    if approximate:
        cells = max(min(2 * math.isqrt(photos), photos // (k + 1)), 1)
        index = faiss.IndexIVFFlat(index, width, cells, faiss.METRIC_INNER_PRODUCT)
        index.nprobe = PROBES
        index.cp.min_points_per_centroid, index.cp.max_points_per_centroid = 1, 40
        index.train(vectors)
    index.add(vectors)

    def search(block: slice) -> tuple[np.ndarray, np.ndarray]:
        faiss.omp_set_num_threads(1)  # OpenMP keeps this number for each thread apart
        cosines, found = index.search(vectors[block], k + 1)
        itself = np.arange(block.start, block.stop)[:, None]
        others = np.argsort(found == itself, axis=1, kind="stable")[:, :k]
        cosines, found = (np.take_along_axis(part, others, 1) for part in (cosines, found))
        return np.where(found < 0, itself, found).astype(np.int32), np.where(found < 0, 0, cosines)

    found, cosines = zip(*map_blocks(search, photos, 1024, jobs), strict=True)
    return np.concatenate(found), np.concatenate(cosines)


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
