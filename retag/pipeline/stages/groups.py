"""Propagation, one group of tags at a time. Each group loads only its own graphs."""

import logging
from dataclasses import replace
from functools import partial

import numpy as np

from retag.methods.catalog import METHODS, resolve
from retag.methods.problem import Solution
from retag.pipeline.budget import check_groups, tags_in_budget
from retag.pipeline.pool import run_chunks
from retag.pipeline.stages.problem import open_problem, parameters, read_similarity
from retag.workdir.artifacts.artifact import ArtifactRecord
from retag.workdir.artifacts.scores import ScoresDraft
from retag.workdir.work import Work

log = logging.getLogger(__name__)


def solve_in_groups(work: Work, record: ArtifactRecord, draft: ScoresDraft) -> Solution:
    """Solve the tags in as many groups as the settings ask for, and return the solution.

    Each tag's group is stored in `draft`. With several groups, the scores are written straight into
    it.
    """
    scores = draft.scores
    settings, (pictures, tags) = work.settings, scores.shape
    largest = tags_in_budget(settings, pictures, tags)
    groups = _groups(work, tags, largest)
    widest = max(map(len, groups))
    at_once = min(work.jobs, len(groups), largest // widest if settings.memory else work.jobs)
    check_groups(work, pictures, at_once * widest)
    group_of = np.zeros(tags, np.int32)
    for number, group in enumerate(groups):
        group_of[list(group)] = number
    draft.note_groups(group_of)
    if len(groups) == 1:
        return _solve(work, groups[0])

    log.info("solve: %d groups, the largest of %d tags", len(groups), widest)
    solve = partial(_solve_to_arrays, replace(work, jobs=max(work.jobs // at_once, 1)))
    pool = replace(work, jobs=at_once)
    chunks = run_chunks(pool, record, solve, len(groups), groups.__getitem__, "group")
    objectives, converged = [], True
    for number, group in enumerate(groups):
        part = chunks.load(number)
        scores[:, list(group)] = part["scores"]
        objectives.append(part["objective"])
        converged &= bool(part["converged"])
    longest = max(map(len, objectives))
    objective = sum(np.pad(values, (0, longest - len(values)), "edge") for values in objectives)
    return Solution(scores, list(np.asarray(objective)), converged)


def _groups(work: Work, tags: int, largest: int) -> list[tuple[int, ...]]:
    if work.settings.partition == 1 and tags <= largest:
        return [tuple(range(tags))]
    from retag.methods.paper.partition import partition_tags

    coupled = METHODS[work.settings.method].similarity
    similarity = read_similarity(work) if coupled else np.zeros((tags, tags), bool)
    return partition_tags(similarity, work.settings.partition, largest)


def _solve(work: Work, group: tuple[int, ...]) -> Solution:
    with open_problem(work, group) as problem:
        return resolve(METHODS[work.settings.method].score)(problem, **parameters(work.settings))


def _solve_to_arrays(work: Work, group: tuple[int, ...]) -> dict[str, object]:
    solved = _solve(work, group)
    return {"scores": solved.scores, "objective": solved.objective, "converged": solved.converged}
