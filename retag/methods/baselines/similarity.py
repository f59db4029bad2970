"""The visual similarity of photos, for the baselines. A parameter search computes it once."""

import numpy as np
from scipy import sparse

from retag.methods.neighbours import nearest_neighbours
from retag.methods.problem import Problem

GRAPH_NEIGHBOURS = 20


def alike(problem: Problem, k: int) -> sparse.csr_array:
    """Return n×n, with the cosine similarity of each photo's k nearest neighbours in its row.

    Photos with nothing in common are no neighbours, so a blank photo has none.
    """
    assert problem.features is not None
    photos = problem.features.shape[0]
    k = min(k, photos - 1)
    if k == 0:
        return sparse.csr_array((photos, photos), dtype=np.float32)
    if "alike" not in problem.shared or problem.shared["alike"][0].shape[1] < k:
        problem.shared["alike"] = nearest_neighbours(problem.features, k, problem.jobs)
    indices, cosines = (table[:, :k] for table in problem.shared["alike"])
    kept = cosines > 0
    starts = np.append(0, kept.sum(1).cumsum())
    return sparse.csr_array((cosines[kept], indices[kept], starts), (photos, photos))


def photo_graph(problem: Problem) -> sparse.csr_array:
    """Return D^-½ W D^-½, for the symmetric graph W of each photo's nearest neighbours."""
    edges = alike(problem, GRAPH_NEIGHBOURS)
    edges = edges.maximum(edges.T)
    scale = sparse.diags_array(np.maximum(edges.sum(1), 1e-12) ** -0.5)
    return (scale @ edges @ scale).tocsr().astype(np.float32)
