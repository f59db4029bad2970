"""The default method: the probability that each tag is true of each picture.

`rounds.py` has the reasoning. This module takes a library through it, and then any other pictures.
For n pictures, d features and m tags, time is O(n d (d + m)), and memory does not grow with n.
"""

from dataclasses import replace

import numpy as np

from retag.methods.learning.bursts import find_bursts
from retag.methods.learning.feedback import (
    FEEDBACK,
    SAMPLE,
    UNTAUGHT,
    FeedbackModel,
    status_before_answers,
    take_answers,
)
from retag.methods.learning.library import LibraryModel
from retag.methods.learning.owner import Mistakes
from retag.methods.learning.pictures import Pictures, centred, evenly
from retag.methods.learning.sampling import ROWS_AT_ONCE, read_rows, training_sample
from retag.methods.problem import Model, Problem, Solution
from retag.methods.records import flattened, restored
from retag.methods.status import TagStatus
from retag.system.blocks import Matrix, blocks, map_ahead, one_blas_thread

LIBRARY = "library."
SCORED_AT_ONCE = 1024


def learn(problem: Problem) -> Solution:
    """Return the probability of every tag on every picture, with the model that was learned.

    The scorer reads only the owner's keywords. Answers are a layer on top (`feedback.py`).
    """
    given = problem.given if problem.examples is None else problem.examples
    given = given[:, : -len(problem.added.kinds)] if problem.added else given
    is_answered = problem.verdicts is not None or problem.added is not None
    scores = problem.allocate(problem.given.shape)
    untaught = problem.allocate_another(given.shape) if is_answered else scores
    model: Model = {}
    status = TagStatus.of_subjects(0)
    with one_blas_thread():
        if given.shape[1] and problem.earlier:
            model, status = _score_as_before(problem.earlier, untaught)
        elif given.shape[1]:
            model, status = _score_every_picture(replace(problem, given=given), untaught)
        model |= take_answers(problem, untaught, status, scores) if is_answered else status.arrays()
        if given.shape[1]:
            rows = evenly(np.arange(len(scores)), SAMPLE)
            chances = read_rows(scores, rows)[:, : given.shape[1]]
            model |= flattened(Mistakes.of(given[rows].toarray(), chances), "mistakes.")
    return Solution(scores, model=model)


def predict(model: Model, problem: Problem) -> np.ndarray:
    """Returns n×m probabilities for photos that the model has not seen."""
    assert problem.features is not None
    scores = np.zeros((problem.given.shape[0], 0), np.float32)
    with one_blas_thread():
        if LIBRARY + "relations.leaders" in model:
            scores = restored(LibraryModel, model, LIBRARY).score(problem, slice(None))
        if FEEDBACK + "taught" not in model:
            return scores
        feedback = restored(FeedbackModel, model, FEEDBACK)
        pictures = Pictures(feedback.space, *feedback.space.rows(problem.features))
        return feedback.predict(scores, pictures, problem.given)


def _score_as_before(earlier: Solution, scores: Matrix) -> tuple[Model, TagStatus]:
    """Gives what `_score_every_picture` would, since no answer changes that."""
    model = earlier.model
    untaught = model.get(UNTAUGHT, earlier.scores)
    for block in blocks(len(scores), ROWS_AT_ONCE):
        scores[block] = untaught[block]
    status = status_before_answers(model)
    assert status is not None
    return {name: array for name, array in model.items() if name.startswith(LIBRARY)}, status


def _score_every_picture(problem: Problem, scores: Matrix) -> tuple[Model, TagStatus]:
    """Learns from the sample, each burst once, and fills the n×m `scores` as before any answer."""
    assert problem.features is not None
    sample = training_sample(problem.given)
    windows = None if problem.windows is None else read_rows(problem.windows, sample)
    space, rows, lengths = centred(read_rows(problem.features, sample), problem.seed, problem.jobs)
    burst_of = find_bursts(rows, problem.given[sample], problem.jobs)
    if problem.evidence is not None:  # it differs between pictures that look the same
        burst_of = np.arange(len(sample))
    firsts = np.unique(burst_of, return_index=True)[1]
    burst_of, firsts = firsts.argsort().argsort()[burst_of], np.sort(firsts)
    pictures = Pictures(space, rows, lengths, windows, problem.jobs).only(firsts)
    del windows, rows
    library, learned, status = LibraryModel.learn(problem, pictures, sample[firsts])
    del pictures

    filled = problem.meanings.filled if problem.meanings else None
    one_job = replace(problem, jobs=1)

    def score(block: slice) -> np.ndarray:
        inside = slice(*np.searchsorted(sample, [block.start, block.stop]))
        chances = learned[burst_of[inside]]
        if len(chances) < block.stop - block.start:
            chances, of_sample = library.score(one_job, block), chances
            chances[sample[inside] - block.start] = of_sample
        if filled is not None:
            cells = filled[block].tocoo()
            chances[cells.coords] = cells.data
        return chances

    parts = blocks(len(scores), SCORED_AT_ONCE)
    for block, chances in zip(parts, map_ahead(score, parts, problem.jobs), strict=True):
        scores[block] = chances
    if filled is not None:
        status = replace(status, exceptions=np.array(filled.nonzero()))
    return flattened(library, LIBRARY), status
