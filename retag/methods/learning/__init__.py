"""The default method: the chance of each tag on each photo.

`by_names` learns where the backbone reads text, and `by_looks` where it does not. Both judge each
photo without its own say, and add the owner's word afterwards. Time is O(n d (d + m)) and memory
O(n d), for n photos, d features and m tags.
"""

import numpy as np
from scipy import sparse
from scipy.special import logit
from threadpoolctl import threadpool_limits

from retag.methods.learning import by_looks, by_names
from retag.methods.learning.course import Course
from retag.methods.learning.examples import Relations
from retag.methods.learning.lessons import take_lessons
from retag.methods.learning.model import SUREST, Findings, Learned, chances
from retag.methods.learning.pictures import Pictures, prepare
from retag.methods.learning.recipe import Recipe
from retag.methods.learning.records import flattened
from retag.methods.learning.standing import Standing
from retag.methods.meanings import Meanings
from retag.methods.occasions import fill, units_of_evidence
from retag.methods.problem import Model, Problem, Solution

RECIPE = Recipe()


def learn(problem: Problem, recipe: Recipe = RECIPE) -> Solution:
    assert problem.features is not None
    shape = problem.given.shape
    meanings = problem.meanings or Meanings.unknown(shape[1])
    relations = Relations(meanings.leaders, meanings.parents, meanings.broader)
    verdicts = sparse.csr_array(shape) if problem.verdicts is None else problem.verdicts
    scores, taught = problem.allocate(shape), np.unique(verdicts.nonzero()[1])
    with threadpool_limits(1):
        course = _course(problem, meanings, relations, recipe)
        tags, standing, batches = (
            by_names.learn(course, meanings.names, recipe.by_names, scores)
            if meanings.names
            else by_looks.learn(course, recipe.by_looks, scores)
        )
        filled = sparse.csr_array(shape)
        if problem.occasions:
            filled = fill(problem.occasions, problem.given, standing.kinds)
        untaught = []
        for batch, of_bursts in zip(course.batches, batches, strict=True):
            log_odds = of_bursts.T[course.pictures.burst_of].clip(-SUREST, SUREST)
            cells = filled[:, batch].tocoo()
            log_odds[cells.coords] = logit(cells.data)
            scores[:, batch] = chances(log_odds)
            untaught.append(log_odds.T[np.isin(np.arange(batch.start, batch.stop), taught)])
        findings, space = (
            Findings(np.vstack(untaught), np.array(filled.nonzero())),
            course.pictures.space,
        )
        lessons = take_lessons(taught, findings.untaught, verdicts, problem.features, space)
        corrected = lessons.apply(findings.untaught, problem.features, space)
    for tag, log_odds in zip(taught, corrected, strict=True):
        said = verdicts[:, [tag]].toarray()[:, 0]
        scores[:, tag] = chances(np.where(said, said * SUREST, log_odds))
    learned = Learned(space, tags, relations, _with_answers(standing, verdicts), lessons)
    return Solution(scores, model=flattened(learned, findings))


def predict(model: Model, problem: Problem) -> np.ndarray:
    """n×m chances for photos that the model has not seen."""
    assert problem.features is not None
    learned = Learned.stored(model)
    space, lessons = learned.space, learned.lessons
    examples = learned.relations.examples(problem.given, problem.hints)
    log_odds = learned.tags.predict(*space.rows(problem.features), examples)
    log_odds[lessons.taught] = lessons.apply(log_odds[lessons.taught], problem.features, space)
    return chances(log_odds.T)


def read_name(pictures: Pictures, meanings: Meanings) -> np.ndarray:
    """The n log odds that `learn` gives a tag which no photo has. `meanings` is of it alone."""
    assert meanings.names
    bursts = len(pictures.firsts)
    relations = Relations(meanings.leaders, meanings.parents, meanings.broader)
    examples = relations.examples(sparse.csr_array((bursts, 1), dtype=np.float32), None)
    course = Course(pictures, examples, np.arange(bursts), meanings, 1)
    log_odds = by_names.Learner(course, meanings.names, RECIPE.by_names).learn(slice(0, 1))[2]
    return log_odds[0, pictures.burst_of]


def _course(problem: Problem, meanings: Meanings, relations: Relations, recipe: Recipe) -> Course:
    assert problem.features is not None
    own = problem.given if problem.examples is None else problem.examples
    pictures = prepare(problem.features, own if recipe.bursts else None, problem.seed, problem.jobs)
    examples = relations.examples(own, problem.hints).of_pictures(pictures.firsts)
    occasions = pictures.firsts
    if problem.occasions:
        occasions = units_of_evidence(problem.occasions)[pictures.firsts]
    return Course(pictures, examples, occasions, meanings, problem.jobs)


def _with_answers(standing: Standing, verdicts: sparse.csr_array) -> Standing:
    """A subject that the owner's keywords did not teach is suggested once an answer confirms it."""
    confirmed = ((verdicts > 0).sum(0) > 0) & standing.teachable & ~standing.learned
    kinds = np.where(confirmed, "subject", standing.kinds)
    return Standing(kinds, np.where(confirmed, "answers", standing.reasons), standing.skills)
