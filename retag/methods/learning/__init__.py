"""The default method: the probability that each tag is true of each picture.

Named measurements of a picture, a tag and the library go through two small fitted networks. The
first sees only what the picture shows (`visual.py`). Its opinion, set against the owner's keywords,
tells the owner's habits (`habits.py`), and the second network weighs everything (`context.py`).
For n pictures, d features and m tags, time is O(n d (d + m)), and memory does not grow with n.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.special import logit
from threadpoolctl import threadpool_limits

from retag.methods.learning.bursts import find_bursts
from retag.methods.learning.examples import Relations
from retag.methods.learning.habits import Keywords
from retag.methods.learning.lessons import take_lessons
from retag.methods.learning.library import LibraryModel
from retag.methods.learning.model import SUREST, Learned, probabilities
from retag.methods.learning.network import Scorer, default_scorer
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.sampling import ROWS_AT_ONCE, read_rows, training_sample
from retag.methods.learning.subjects import judge_tags
from retag.methods.learning.text import TagNames
from retag.methods.meanings import Meanings, one_of_each_pair
from retag.methods.occasions import fill, units_of_evidence
from retag.methods.problem import Model, Problem, Solution
from retag.methods.records import flattened, restored
from retag.methods.status import TagStatus
from retag.system.blocks import Matrix, blocks


def learn(problem: Problem) -> Solution:
    assert problem.features is not None
    shape = problem.given.shape
    meanings = problem.meanings or Meanings.unknown(shape[1])
    relations = Relations(meanings.leaders, meanings.parents)
    verdicts = sparse.csr_array(shape) if problem.verdicts is None else problem.verdicts
    scores, taught = problem.allocate(shape), np.unique(verdicts.nonzero()[1])
    with threadpool_limits(1):
        library, status = _score_every_picture(problem, meanings, relations, scores)
        if problem.occasions:
            filled = fill(problem.occasions, problem.given, status.kinds)
            status = replace(status, exceptions=np.array(filled.nonzero()))
            _overwrite(scores, filled)
        untaught = logit([scores[:, tag] for tag in taught]).reshape(len(taught), shape[0])
        lessons = take_lessons(taught, untaught, verdicts, problem.features, library.space)
        corrected = lessons.apply(untaught, problem.features, library.space)
    for tag, log_odds in zip(taught, corrected, strict=True):
        said = verdicts[:, [tag]].toarray()[:, 0]
        scores[:, tag] = probabilities(np.where(said, said * SUREST, log_odds))
    model = flattened(Learned(library, relations, lessons)) | {"untaught": untaught}
    return Solution(scores, model=model | _with_answers(status, verdicts).arrays())


def predict(model: Model, problem: Problem) -> np.ndarray:
    """Returns n×m probabilities for photos that the model has not seen."""
    assert problem.features is not None
    learned = restored(Learned, model)
    library, lessons = learned.library, learned.lessons
    with threadpool_limits(1):
        log_odds = _score_new(library, learned.relations, problem, problem.given, slice(None)).T
        taught = log_odds[lessons.taught].clip(-SUREST, SUREST)
        log_odds[lessons.taught] = lessons.apply(taught, problem.features, library.space)
    return probabilities(log_odds.T)


def score_name(pictures: Pictures, meanings: Meanings, scorer: Scorer | None = None) -> np.ndarray:
    """Returns the n log odds of a tag that no picture has. `meanings` is of that tag alone."""
    no_hints = sparse.csr_array((len(pictures), 0), dtype=np.float32)
    keywords = Keywords(np.zeros((len(pictures), 1), bool), no_hints)
    names = meanings.names and TagNames.of(meanings.names)
    return LibraryModel.learn(scorer or default_scorer(), pictures, keywords, names)[1][:, 0]


def _score_every_picture(
    problem: Problem, meanings: Meanings, relations: Relations, scores: Matrix
) -> tuple[LibraryModel, TagStatus]:
    """Learns from the sample, each burst once, and fills n×m `scores` as before any answer."""
    assert problem.features is not None
    own = problem.given if problem.examples is None else problem.examples
    sample, scored = training_sample(own), relations.scored
    windows = None if problem.windows is None else read_rows(problem.windows, sample)
    features = centred(read_rows(problem.features, sample), problem.seed, problem.jobs)
    burst_of = find_bursts(features[1], own[sample], problem.jobs)
    firsts = np.unique(burst_of, return_index=True)[1]
    pictures, rows = Pictures(*features, windows, problem.jobs).only(firsts), sample[firsts]
    del windows, features

    keywords = relations.keywords(own[rows], None if problem.hints is None else problem.hints[rows])
    names = meanings.names and TagNames.of(meanings.names).only(scored)
    scorer = problem.scorer or default_scorer()
    library, log_odds, evidence = LibraryModel.learn(scorer, pictures, keywords, names)
    occasions = units_of_evidence(problem.occasions)[rows] if problem.occasions else rows
    known = (
        meanings.names and meanings.names.people,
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


def _with_answers(status: TagStatus, verdicts: sparse.csr_array) -> TagStatus:
    """A subject that the owner's keywords did not teach is suggested once an answer confirms it."""
    confirmed = ((verdicts > 0).sum(0) > 0) & status.teachable & ~status.learned
    kinds = np.where(confirmed, "subject", status.kinds)
    return replace(status, kinds=kinds, reasons=np.where(confirmed, "answers", status.reasons))
