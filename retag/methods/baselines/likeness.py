"""How alike photos look, for the baselines. A search over parameters works it out once."""

import numpy as np
from scipy import sparse

from retag.methods.neighbours import most_alike
from retag.methods.problem import Problem

GRAPH_NEIGHBOURS = 20


def alike(problem: Problem, k: int) -> sparse.csr_array:
    """n×n, with the cosine likeness of each photo's k most alike in its row.

    Photos with nothing in common are no neighbours, so a blank photo has none.
    """
    assert problem.features is not None
    photos = problem.features.shape[0]
    k = min(k, photos - 1)
    if k == 0:
        return sparse.csr_array((photos, photos), dtype=np.float32)
    if "alike" not in problem.shared or problem.shared["alike"][0].shape[1] < k:
        problem.shared["alike"] = most_alike(problem.features, k, problem.jobs)
    indices, likeness = (table[:, :k] for table in problem.shared["alike"])
    kept = likeness > 0
    starts = np.append(0, kept.sum(1).cumsum())
    return sparse.csr_array((likeness[kept], indices[kept], starts), (photos, photos))


def photo_graph(problem: Problem) -> sparse.csr_array:
    """D^-½ W D^-½, for the symmetric graph W of each photo's most alike."""
    edges = alike(problem, GRAPH_NEIGHBOURS)
    edges = edges.maximum(edges.T)
    scale = sparse.diags_array(np.maximum(edges.sum(1), 1e-12) ** -0.5)
    return (scale @ edges @ scale).tocsr().astype(np.float32)
