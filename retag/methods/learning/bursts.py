"""Near-identical photos with the same tags: one piece of evidence, however many they are."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from retag.system.blocks import map_blocks

WINDOW = 256
"""A photo is compared with this many others that have its tags, nearest in the collection."""
CLOSE = 0.15
"""Twins are this share as far apart, in squared distance, as photos with equal tags usually are."""


def find_bursts(rows: np.ndarray, marks: sparse.csr_array, jobs: int) -> np.ndarray:
    """Number each photo's burst, from 0. A photo with no twin is a burst of one.

    `rows` is n×d, and `marks` n×m: photos are twins only where their marks are equal.
    The measure of "near" comes from the collection, so that tight classes are no bursts.
    """
    keys = marks @ np.random.default_rng(0).random(marks.shape[1])
    order = np.argsort(keys, kind="stable")

    def nearest_earlier(block: slice) -> tuple[np.ndarray, np.ndarray, float, int]:
        photos = order[block]
        products = rows[photos] @ rows[photos].T
        distances = products.diagonal() + products.diagonal()[:, None] - 2 * products
        comparable = np.tril(keys[photos] == keys[photos, None], -1)
        usual = distances.sum(1, where=comparable) / np.maximum(comparable.sum(1), 1)
        distances[~comparable] = np.inf
        return photos[distances.argmin(1)], distances.min(1), usual.sum(), comparable.any(1).sum()

    parts = zip(*map_blocks(nearest_earlier, len(rows), WINDOW, jobs), strict=True)
    nearest, distance, usual, compared = (np.hstack(part) for part in parts)
    twin = np.abs(distance) < CLOSE * usual.sum() / max(compared.sum(), 1) - 1e-5
    links = (np.ones(twin.sum()), (order[twin], nearest[twin]))
    return connected_components(sparse.coo_array(links, (len(rows),) * 2), directed=False)[1]
