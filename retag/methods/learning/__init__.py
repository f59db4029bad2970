"""The default method: the probability that each tag is true of each picture.

Named measurements of a picture, a tag and the library go through two small fitted networks. The
first sees only what the picture shows (`visual.py`). Its opinion, set against the owner's keywords,
tells the owner's habits (`habits.py`), and the second network weighs everything (`context.py`).
For n pictures, d features and m tags, time is O(n d (d + m)), and memory does not grow with n.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from retag.methods.learning.bursts import find_bursts
from retag.methods.learning.examples import Relations
from retag.methods.learning.feedback import FEEDBACK, FeedbackModel, take_answers
from retag.methods.learning.library import LibraryModel
from retag.methods.learning.model import Learned, probabilities
from retag.methods.learning.network import default_scorer
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.sampling import ROWS_AT_ONCE, read_rows, training_sample
from retag.methods.learning.subjects import are_personal_keywords, judge_tags
from retag.methods.learning.text import TagNames
from retag.methods.meanings import Meanings, one_of_each_pair
from retag.methods.problem import Model, Problem, Solution
from retag.methods.records import flattened, restored
from retag.methods.status import TagStatus
from retag.system.blocks import Matrix, blocks


def learn(problem: Problem) -> Solution:
    """Return the probability of every tag on every picture, with the model that was learned.

    The scorer reads only the owner's keywords. Answers are a layer on top (`feedback.py`).
    """
    own = problem.given if problem.examples is None else problem.examples
    own = own[:, : -len(problem.added.kinds)] if problem.added else own
    is_answered = problem.verdicts is not None or problem.added is not None
    scores = problem.allocate(problem.given.shape)
    untaught = problem.allocate_another(own.shape) if is_answered else scores
    with threadpool_limits(1):
        model, status = _learn_jointly(replace(problem, given=own, examples=None), untaught)
        model |= take_answers(problem, untaught, status, scores) if is_answered else status.arrays()
    return Solution(scores, model=model)


def predict(model: Model, problem: Problem) -> np.ndarray:
    """Returns n×m probabilities for photos that the model has not seen."""
    assert problem.features is not None
    scores = np.zeros((problem.given.shape[0], 0), np.float32)
    with threadpool_limits(1):
        if "relations.leaders" in model:
            learned = restored(Learned, model)
            library, relations = learned.library, learned.relations
            own = problem.given[:, : len(relations.leaders)]
            scores = probabilities(_score_new(library, relations, problem, own, slice(None)))
        if FEEDBACK + "taught" not in model:
            return scores
        feedback = restored(FeedbackModel, model, FEEDBACK)
        pictures = Pictures(feedback.space, *feedback.space.rows(problem.features))
        return feedback.predict(scores, pictures, problem.given)


def _learn_jointly(problem: Problem, scores: Matrix) -> tuple[Model, TagStatus]:
    """Fills `scores` as before any answer. Returns what was learned, and the tags' status."""
    if not problem.given.shape[1]:
        return {}, TagStatus.of_subjects(0)
    meanings = problem.meanings or Meanings.unknown(problem.given.shape[1])
    relations = Relations(meanings.leaders, meanings.parents)
    library, status = _score_every_picture(problem, meanings, relations, scores)
    if (filled := meanings.filled) is not None:
        status = replace(status, exceptions=np.array(filled.nonzero()))
        _overwrite(scores, filled)
    return flattened(Learned(library, relations)), status


def _score_every_picture(
    problem: Problem, meanings: Meanings, relations: Relations, scores: Matrix
) -> tuple[LibraryModel, TagStatus]:
    """Learns from the sample, each burst once, and fills n×m `scores` as before any answer."""
    assert problem.features is not None
    own = problem.given
    sample, scored = training_sample(own), relations.scored
    windows = None if problem.windows is None else read_rows(problem.windows, sample)
    features = centred(read_rows(problem.features, sample), problem.seed, problem.jobs)
    burst_of = find_bursts(features[1], own[sample], problem.jobs)
    firsts = np.unique(burst_of, return_index=True)[1]
    pictures, rows = Pictures(*features, windows, problem.jobs).only(firsts), sample[firsts]
    del windows, features

    keywords = relations.keywords(own[rows], None if problem.hints is None else problem.hints[rows])
    names = TagNames.of(meanings.names).only(scored) if meanings.names else None
    scorer = problem.scorer or default_scorer()
    is_personal = are_personal_keywords(keywords.given, meanings.kinds[scored])
    networks = scorer.for_keywords if is_personal else scorer.for_labels
    networks = networks if names else scorer.without_text
    library, log_odds, evidence = LibraryModel.learn(networks, pictures, keywords, names)
    occasions = rows
    known = (
        meanings.names.people if meanings.names else None,
        meanings.kinds[scored],
        meanings.grounds[scored],
    )
    judged = judge_tags(pictures, library.visual, evidence, occasions, *known)
    kinds, reasons, aucs = (own[relations.columns] for own in judged)
    del pictures, evidence

    for block in blocks(own.shape[0], ROWS_AT_ONCE):
        inside = slice(*np.searchsorted(sample, [block.start, block.stop]))
        learned = log_odds[burst_of[inside]][:, relations.columns]
        if len(learned) < block.stop - block.start:
            every = _score_new(library, relations, problem, own, block)
            every[sample[inside] - block.start] = learned
            learned = every
        scores[block] = probabilities(learned)
        if meanings.exclusive.size:
            scores[block] = one_of_each_pair(
                scores[block], own[block].toarray() > 0, meanings.exclusive
            )
    return library, TagStatus(kinds, reasons, aucs, meanings.leaders, np.zeros((2, 0), int))


def _score_new(
    library: LibraryModel,
    relations: Relations,
    problem: Problem,
    own: sparse.csr_array,
    block: slice,
) -> np.ndarray:
    assert problem.features is not None
    windows = None if problem.windows is None else problem.windows[block]
    rows = library.space.rows(problem.features[block], problem.jobs)
    keywords = relations.keywords(
        own[block], None if problem.hints is None else problem.hints[block]
    )
    log_odds = library.log_odds(Pictures(library.space, *rows, windows, problem.jobs), keywords)
    return log_odds[:, relations.columns]


def _overwrite(scores: Matrix, cells: sparse.csr_array) -> None:
    for block in blocks(len(scores), ROWS_AT_ONCE):
        if (own := cells[block].tocoo()).nnz:
            changed = scores[block]
            changed[own.coords] = own.data
            scores[block] = changed
