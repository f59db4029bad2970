"""Learn each tag from the photos that have it, and score every photo without its own say.

Time is O(n d (d + m)) and memory O(n d), for n photos, d features and m tags. A score ranks the
photos for one tag; the model holds the curves that turn it into a probability.
"""

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from retag.methods.decisions.calibration import calibrate
from retag.methods.learning.bursts import averaging, find_bursts
from retag.methods.learning.context import Context, from_context
from retag.methods.learning.looks import Learner
from retag.methods.learning.recipe import Recipe
from retag.methods.learning.ridge import best_penalty, principal_basis
from retag.methods.learning.rows import narrowed, projection, read_rows
from retag.methods.problem import Model, Problem, Solution
from retag.methods.rows import recentre
from retag.system.blocks import blocks, map_ahead

TAGS_AT_ONCE = 32
RECIPE = Recipe()


def learn(problem: Problem, recipe: Recipe = RECIPE) -> Solution:
    assert problem.features is not None
    given, marks, jobs = problem.given, _all_tags(problem), problem.jobs
    verdicts = sparse.csr_array(given.shape) if problem.verdicts is None else problem.verdicts
    narrowing = projection(problem.features.shape[1], problem.seed)
    rows = read_rows(problem.features, narrowing, jobs)
    mean = rows.mean(0, dtype=np.float64).astype(np.float32)
    recentre(rows, mean)
    names = None
    if problem.names is not None and recipe.names:
        names = narrowed(problem.names, narrowing)

    burst_of = np.arange(len(rows))
    if recipe.bursts:
        burst_of = find_bursts(rows, given + 2 * verdicts, jobs)
    leaders = np.unique(burst_of, return_index=True)[1]
    if len(leaders) < len(rows):
        rows = averaging(burst_of) @ rows
        given, marks, verdicts = given[leaders], marks[leaders], verdicts[leaders]

    with threadpool_limits(1):
        basis, context = principal_basis(rows, jobs), Context(marks)
        learner = Learner(basis, best_penalty(basis, given), recipe)
    by_tag, said_by_tag = given.T.tocsr(), verdicts.T.tocsr()
    uses, rivals = marks.sum(1), given[:, context.clues[context.clues < given.shape[1]]]

    def score(tags: slice) -> tuple[np.ndarray, Model]:
        tagged, said = by_tag[tags].toarray() > 0, said_by_tag[tags].astype(np.int8).toarray()
        looks = learner.learn(tagged, said < 0, None if names is None else names[tags])
        clues = context.fit(looks.final.held_out, np.arange(tags.start, tags.stop))
        own = {"context": recipe.context * clues, "scale": np.sqrt(looks.level)}
        own |= {"final": looks.final.weights, "sharp": looks.sharp.weights}
        evidence = looks.final.held_out + from_context(own["context"], context.marks, uses - tagged)
        evidence += recipe.prominence * np.maximum(looks.sharp.held_out - 1, 0)
        own |= calibrate(evidence, looks.first.held_out, tagged, said, rivals)
        return _in_scale(evidence, tagged, recipe.owner, own["scale"]), own

    scores, parts = problem.allocate(problem.given.shape), []
    every = blocks(given.shape[1], TAGS_AT_ONCE)
    for tags, (block, own) in zip(every, map_ahead(score, every, jobs), strict=True):
        scores[:, tags] = block[burst_of]
        parts.append(own)
    model = {name: np.concatenate([own[name] for own in parts]) for name in parts[0]}
    model |= {"mean": mean, "centre": basis.centre, "clues": context.clues}
    constants = {"seed": problem.seed, "owner": recipe.owner, "prominence": recipe.prominence}
    return Solution(scores, model=model | {name: np.array(x) for name, x in constants.items()})


def predict(model: Model, problem: Problem) -> np.ndarray:
    """n×m scores for photos that the model has not seen."""
    assert problem.features is not None
    features, marks = problem.features, _all_tags(problem)
    rows = narrowed(features[:], projection(features.shape[1], int(model["seed"])))
    recentre(rows, model["mean"])
    rows -= model["centre"]
    tagged = problem.given.T.toarray() > 0
    evidence = model["final"] @ rows.T
    evidence += from_context(model["context"], marks[:, model["clues"]], marks.sum(1) - tagged)
    evidence += model["prominence"] * np.maximum(model["sharp"] @ rows.T - 1, 0)
    return _in_scale(evidence, tagged, float(model["owner"]), model["scale"])


def _all_tags(problem: Problem) -> sparse.csr_array:
    """The vocabulary's columns, then the hints'."""
    if problem.hints is None:
        return problem.given
    return sparse.hstack([problem.given, problem.hints], format="csr")


def _in_scale(
    evidence: np.ndarray, tagged: np.ndarray, owner: float, scale: np.ndarray
) -> np.ndarray:
    """n×t scores. A tag that looks say little of gets small ones, so that tags can be compared."""
    return (np.where(tagged, evidence + owner, evidence).T * scale).astype(np.float32)
