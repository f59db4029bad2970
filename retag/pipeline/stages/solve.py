"""scores.h5: every photo's score for every tag of the vocabulary."""

import logging
from contextlib import AbstractContextManager
from dataclasses import replace

from retag.methods.catalog import METHODS, resolve
from retag.pipeline.budget import check_capacity
from retag.pipeline.stages.groups import solve_in_groups
from retag.pipeline.stages.problem import open_problem, parameters
from retag.system.blocks import blocks
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.scores import SCORE_BLOCK, ScoresDraft, writing_scores
from retag.workdir.work import Work

log = logging.getLogger(__name__)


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
            with open_problem(work) as problem:
                problem = replace(problem, allocate=lambda _: scores, allocate_another=draft.matrix)
                solution = resolve(method.score)(problem, **parameters(settings))
        if solution.scores is not scores:
            for block in blocks(len(scores), SCORE_BLOCK[0]):
                scores[block] = solution.scores[block]
        draft.note_solution(solution.objective, solution.converged, solution.model)
    if not solution.converged:
        iterations = len(solution.objective) - 1
        log.warning("solve: %s did not converge in %d iterations", settings.method, iterations)


def scores_draft(work: Work, record: ArtifactRecord) -> AbstractContextManager[ScoresDraft]:
    """Return a context that writes scores.h5. Raises RetagError if the scores cannot fit."""
    with work.open(Features) as features, work.open(Labels) as labels:
        photos, picture_of, tags = features.photos(), features.picture_of(), labels.tags()
    check_capacity(work, int(picture_of.max()) + 1, len(tags))
    return writing_scores(work.target(record), photos, picture_of, tags)
