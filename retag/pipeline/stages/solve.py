"""scores.h5: every photo's score for every tag of the vocabulary."""

import hashlib
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace

import numpy as np

from retag.errors import RetagError
from retag.methods.catalog import METHODS, resolve
from retag.methods.problem import Solution
from retag.pipeline.budget import check_capacity
from retag.pipeline.stages.groups import solve_in_groups
from retag.pipeline.stages.problem import open_problem, parameters
from retag.system.blocks import blocks
from retag.workdir.artifacts.artifact import ArtifactRecord, digest
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import SCORE_BLOCK, Scores, ScoresDraft, writing_scores
from retag.workdir.work import Work

log = logging.getLogger(__name__)

BASIS = "fingerprint_without_answers"


def run(work: Work, record: ArtifactRecord) -> None:
    settings = work.settings
    method = METHODS[settings.method]
    with scores_draft(work, record) as draft:
        scores = draft.scores
        if not scores.shape[1]:
            return
        if method.divisible:
            solution = solve_in_groups(work, record, draft)
        else:
            draft.file.attrs[BASIS] = basis = _without_answers(work, record)
            with _earlier(work, basis) as earlier, open_problem(work, earlier=earlier) as problem:
                problem = replace(problem, allocate=lambda _: scores, allocate_another=draft.matrix)
                solution = resolve(method.score)(problem, **parameters(settings))
        if solution.scores is not scores:
            for block in blocks(len(scores), SCORE_BLOCK[0]):
                scores[block] = solution.scores[block]
        draft.note_solution(solution.objective, solution.converged, solution.model)
    if not solution.converged:
        iterations = len(solution.objective) - 1
        log.warning("solve: %s did not converge in %d iterations", settings.method, iterations)


def _without_answers(work: Work, record: ArtifactRecord) -> str:
    """Return a fingerprint of all that the scores rest on, except the owner's answers."""
    with work.open(Labels) as labels:
        (vocabulary, examples), hints = labels.before_answers(), labels.hints()
    cells = np.hstack([*examples.nonzero(), *hints.marks.nonzero()])
    marks = hashlib.sha256(cells.data).hexdigest()
    keywords = digest([vocabulary.names, vocabulary.paths, vocabulary.aliases, hints.names, marks])
    return record._replace(inputs=record.inputs | {Labels.name: keywords}).key


@contextmanager
def _earlier(work: Work, basis: str) -> Iterator[Solution | None]:
    """Yield the folder's present scores, if only answers have changed since they were made."""
    with ExitStack() as files:
        earlier = None
        with suppress(FileNotFoundError, RetagError):
            if (made := files.enter_context(work.open(Scores))).notes().get(BASIS) == basis:
                earlier = Solution(made.by_picture(), model=made.model())
        yield earlier


def scores_draft(work: Work, record: ArtifactRecord) -> AbstractContextManager[ScoresDraft]:
    """Return a context that writes scores.h5. Raises RetagError if the scores cannot fit."""
    with work.open(Features) as features, work.open(Labels) as labels:
        photos, picture_of, tags = features.photos(), features.picture_of(), labels.tags()
    check_capacity(work, int(picture_of.max()) + 1, len(tags))
    return writing_scores(work.target(record), photos, picture_of, tags)
