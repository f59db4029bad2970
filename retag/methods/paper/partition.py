"""Groups of related tags, by Shi and Malik's Normalized Cut."""

from functools import cache

import numpy as np
from scipy import linalg
from scipy.sparse import csgraph

from retag.methods.paper.tagsim import normalised
from retag.system.blocks import one_blas_thread

Group = tuple[int, ...]


def partition_tags(similarity: np.ndarray, count: int, largest: int | None = None) -> list[Group]:
    """Return `count` groups of tags, or as many more as keep each within `largest` tags.

    The group with the cheapest cut is cut in two, again and again. Tags that are related to nothing
    cost nothing anywhere, so they go last, to even out the sizes.
    """
    count, largest = min(count, len(similarity)), largest or len(similarity)
    linked = similarity.any(1)
    groups = [tuple(np.flatnonzero(linked).tolist())] if linked.any() else []
    cut = cache(lambda group: _cut(similarity, np.array(group)))
    with one_blas_thread():
        while candidates := [
            group for group in groups if len(group) > (1 if len(groups) < count else largest)
        ]:
            oversized = [group for group in candidates if len(group) > largest]
            cheapest = min(oversized or candidates, key=lambda group: (cut(group)[0], -len(group)))
            groups.remove(cheapest)
            groups += cut(cheapest)[1:]
    for tag in np.flatnonzero(~linked).tolist():
        groups.sort(key=len)
        if len(groups) < count or len(groups[0]) >= largest:
            groups.insert(0, ())
        groups[0] += (tag,)
    return sorted(tuple(sorted(group)) for group in groups)


def _cut(similarity: np.ndarray, tags: np.ndarray) -> tuple[float, Group, Group]:
    """Return the cost of the best cut through `tags`, and its two sides."""
    weights = similarity[np.ix_(tags, tags)].astype(float)
    pieces, piece = csgraph.connected_components(weights > 0)
    if pieces > 1:
        order = np.argsort(piece, kind="stable")
        borders = np.cumsum(np.bincount(piece))[:-1]
        cost, size = 0.0, borders[np.abs(borders - len(tags) / 2).argmin()]
    else:
        degrees = weights.sum(1)
        second = len(tags) - 2
        vector = linalg.eigh(normalised(weights), subset_by_index=(second, second))[1][:, 0]
        order = np.argsort(vector / np.sqrt(degrees), kind="stable")
        volumes = np.cumsum(degrees[order])[:-1]
        inside = 2 * np.cumsum(np.tril(weights[np.ix_(order, order)]).sum(1))[:-1]
        costs = (volumes - inside) * (1 / volumes + 1 / (degrees.sum() - volumes))
        cost, size = costs.min(), costs.argmin() + 1
    return cost, tuple(tags[order[:size]].tolist()), tuple(tags[order[size:]].tolist())
