"""scores.h5: every photo's score for every tag of the vocabulary."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

import h5py
import numpy as np

from retag.files.store.artifact import Record
from retag.files.store.columns import SCORE_BLOCK, create_scores, get_text, put_text
from retag.methods.blocks import blocks
from retag.methods.catalog import METHODS, resolve
from retag.methods.problem import Matrix, Solution
from retag.stages.budget import check_room
from retag.stages.groups import solve_in_groups
from retag.stages.problem import open_problem, parameters
from retag.stages.work import Work

log = logging.getLogger(__name__)


def run(work: Work, record: Record) -> None:
    settings = work.settings
    method = METHODS[settings.method]
    if method.graphs and settings.rounds > 1:
        from retag.stages.rounds import solve_in_rounds

        return solve_in_rounds(work, record)
    with scores_file(work, record) as (file, scores):
        if not scores.shape[1]:
            return None
        if method.divisible:
            solution = solve_in_groups(work, record, file, scores)
        else:
            with open_problem(work) as problem:
                problem = replace(problem, allocate=partial(_same, scores))
                solution = resolve(method.score)(problem, **parameters(settings))
        _store(file, scores, solution)
    if not solution.converged:
        iterations = len(solution.objective) - 1
        log.warning("solve: %s did not converge in %d iterations", settings.method, iterations)
    return None


@contextmanager
def scores_file(work: Work, record: Record) -> Iterator[tuple[h5py.File, h5py.Dataset]]:
    """Yield the new artifact and its scores by picture, which then become scores by photo."""
    with work.open("features") as features, work.open("labels") as labels:
        photos, tags = get_text(features, "photos"), get_text(labels, "tags")
        picture_of, pictures = features["picture_of"][:], len(features["pictures"])
    check_room(work, pictures, len(tags))
    with work.create(record) as file:
        put_text(file, "photos", photos)
        put_text(file, "tags", tags)
        by_photo = by_picture = create_scores(file, (len(photos), len(tags)))
        if pictures < len(photos):
            by_picture = create_scores(file, (pictures, len(tags)), "picture_scores")
        yield file, by_picture
        if pictures < len(photos):
            for columns in blocks(len(tags), SCORE_BLOCK[1]):
                by_photo[:, columns] = by_picture[:, columns][picture_of]


def picture_scores(file: h5py.File) -> h5py.Dataset:
    """The scores with a row for each picture: a RAW and its JPEG have one between them."""
    return file["picture_scores" if "picture_scores" in file else "scores"]


def _same(scores: Matrix, _shape: tuple[int, int]) -> Matrix:
    return scores


def _store(file: h5py.File, scores: h5py.Dataset, solution: Solution) -> None:
    if solution.scores is not scores:
        for block in blocks(len(scores), SCORE_BLOCK[0]):
            scores[block] = solution.scores[block]
    file["objective"] = np.array(solution.objective, float)
    file.attrs["converged"] = bool(solution.converged)
    file.attrs["iterations"] = max(len(solution.objective) - 1, 0)
    file.create_group("model").update(solution.model)
