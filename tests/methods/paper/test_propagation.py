import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import linalg, sparse

from retag.methods.laplacians import Laplacians
from retag.methods.paper import propagation
from retag.methods.paper.propagation import propagate
from retag.methods.problem import Problem

SOLVERS = ["cg", "multiplicative"]


class Case:
    """A random problem, and objective (7) written out densely."""

    def __init__(self, seed, photos=14, tags=4, graphs=4, k=3):
        rng = np.random.default_rng(seed)
        self.given = (rng.random((photos, tags)) < 0.3).astype(np.float32)
        self.similarity = np.triu(rng.random((tags, tags)) * (rng.random((tags, tags)) < 0.7), 1)
        self.similarity += self.similarity.T
        self.coverage = rng.uniform(0.05, 1, (graphs, photos)).astype(np.float32)
        likeness = np.triu(rng.random((graphs, photos, photos)), 1).astype(np.float32)
        likeness += likeness.transpose(0, 2, 1)
        likeness[:, 0] = likeness[:, :, 0] = 0  # a photo with no neighbours
        self.neighbours = np.argsort(-likeness, axis=2)[..., :k].astype(np.uint8)
        self.weights = np.take_along_axis(likeness, self.neighbours.astype(int), 2)

    def problem(self, jobs=1):
        graphs = None
        if len(self.weights):
            graphs = Laplacians(self.neighbours, self.weights.copy(), self.coverage)
        given = sparse.csr_array(self.given)
        return Problem(given, similarity=self.similarity, graphs=graphs, jobs=jobs)

    def dense(self, alpha, beta):
        """The minimiser and the minimum."""
        photos, tags = self.given.shape
        edges, trust = np.zeros((tags, photos, photos)), np.full((tags, photos), float(beta))
        for tag in range(tags if len(self.weights) else 0):
            graph = tag % len(self.weights)
            np.put_along_axis(
                edges[tag], self.neighbours[graph].astype(int), self.weights[graph], 1
            )
            trust[tag] *= self.coverage[graph]
        smooth = linalg.block_diag(*(laplacian(np.maximum(w, w.T)) for w in edges))
        smooth += alpha * np.kron(laplacian(self.similarity), np.eye(photos))
        trust, given = trust.ravel(), self.given.T.ravel()
        best = np.linalg.solve(smooth + np.diag(trust), trust * given)
        return best.reshape(tags, photos).T, best @ smooth @ best + trust @ (best - given) ** 2


def laplacian(weights):
    scale = np.diag([degree**-0.5 if degree else 0 for degree in weights.sum(1)])
    return np.eye(len(weights)) - scale @ weights @ scale


@pytest.mark.parametrize("solver", SOLVERS)
@settings(max_examples=20)
@given(
    seed=st.integers(0, 1000),
    graphs=st.sampled_from([4, 1, 0]),
    alpha=st.sampled_from([0, 0.5, 8]),
    beta=st.sampled_from([0.5, 2, 32]),
)
def test_matches_a_dense_solve_and_never_rises(solver, seed, graphs, alpha, beta):
    case = Case(seed, graphs=graphs)
    best, minimum = case.dense(alpha, beta)
    solution = propagate(case.problem(), beta, solver, alpha)
    assert solution.converged
    np.testing.assert_allclose(solution.scores, best, atol=2e-4)
    assert solution.objective[-1] == pytest.approx(minimum, rel=1e-4, abs=1e-4)
    assert (np.diff(solution.objective) <= 1e-9).all()
    assert (solution.scores >= 0).all()


@pytest.mark.parametrize("solver", SOLVERS)
def test_says_when_it_has_not_converged(solver, monkeypatch):
    monkeypatch.setattr(propagation, "MAX_ITERATIONS", 2)
    solution = propagate(Case(0).problem(), 0.5, solver, 0.5)
    assert not solution.converged
    assert len(solution.objective) == 3


@pytest.mark.parametrize("solver", SOLVERS)
def test_no_given_tags_give_no_scores(solver):
    case = Case(0)
    case.given[:] = 0
    np.testing.assert_allclose(propagate(case.problem(), 32, solver, 0.5).scores, 0, atol=1e-5)


def test_any_number_of_threads_gives_the_same_bits():
    case = Case(0, photos=60, tags=70, graphs=70)
    one, three = (propagate(case.problem(jobs), 2, "cg", 0.5).scores for jobs in (1, 3))
    np.testing.assert_array_equal(one, three)
