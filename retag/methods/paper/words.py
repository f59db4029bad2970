"""Visual words: k-means over local descriptors, and each photo's counts of them."""

import warnings

import numpy as np
from scipy.cluster.vq import kmeans2

from retag.system.blocks import Matrix, blocks, map_blocks, one_blas_thread

SAMPLES_A_WORD = 200
ITERATIONS = 20


def train_codebook(descriptors: Matrix, words: int, seed: int) -> np.ndarray:
    """Return at most `words` k-means centres, from a sample of the collection's descriptors."""
    total, width = descriptors.shape
    if not total:
        return np.zeros((1, width), np.float32)
    rng = np.random.default_rng(seed)
    picked = np.zeros(total, bool)
    picked[rng.choice(total, min(total, SAMPLES_A_WORD * words), replace=False)] = True
    parts = [descriptors[block][picked[block]] for block in blocks(total, 2**16)]
    sample = np.concatenate(parts).astype(np.float32)
    start = sample[rng.choice(len(sample), min(words, len(sample)), replace=False)]
    with one_blas_thread(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # a centre that loses all its points stays where it is
        return kmeans2(sample, start, ITERATIONS, minit="matrix")[0]


def nearest_words(descriptors: np.ndarray, codebook: np.ndarray) -> np.ndarray:
    """Return the index of each descriptor's nearest centre in the codebook."""
    closeness = descriptors.astype(np.float32) @ codebook.T
    closeness -= (codebook**2).sum(1) / 2
    return closeness.argmax(1)


def count_words(
    descriptors: Matrix, offsets: np.ndarray, codebook: np.ndarray, jobs: int
) -> np.ndarray:
    """Return the n×N word counts. Photo i has the descriptors `offsets[i]:offsets[i + 1]`."""
    sizes, words = np.diff(offsets), len(codebook)
    dtype = np.min_scalar_type(sizes.max())

    def count(block: slice) -> np.ndarray:
        lengths = sizes[block]
        found = nearest_words(descriptors[offsets[block.start] : offsets[block.stop]], codebook)
        cells = np.repeat(np.arange(len(lengths)) * words, lengths) + found
        return np.bincount(cells, minlength=len(lengths) * words).reshape(-1, words).astype(dtype)

    return np.concatenate(list(map_blocks(count, len(sizes), 64, jobs)))
