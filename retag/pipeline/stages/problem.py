"""Gathers a scoring method's inputs from the artifacts."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from retag.errors import RetagError
from retag.methods.catalog import METHODS
from retag.methods.problem import Problem, Solution
from retag.pipeline.knowledge.added_tags import read_added_tags
from retag.pipeline.knowledge.places import read_occasions
from retag.pipeline.knowledge.tags import read_library, read_meanings
from retag.pipeline.stages.evidence import with_evidence
from retag.settings import Settings
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.artifacts.paper import Graphs, TagSimilarity
from retag.workdir.pictures import open_pictures
from retag.workdir.work import Work

if TYPE_CHECKING:
    from retag.methods.laplacians import Laplacians
    from retag.methods.learning.network import Scorer


@contextmanager
def open_problem(
    work: Work, group: Sequence[int] | None = None, earlier: Solution | None = None
) -> Iterator[Problem]:
    """Yield the inputs of the folder's method, for all tags or for one `group` of them."""
    method = METHODS[work.settings.method]
    with work.open(Labels) as labels:
        given, verdicts = labels.given(), labels.verdicts()
    tags = np.arange(given.shape[1]) if group is None else np.array(group)
    if group is not None:
        given, verdicts = given[:, tags], verdicts[:, tags]
    with ExitStack() as files:
        problem = Problem(
            given,
            features=files.enter_context(open_pictures(work)) if method.features else None,
            similarity=read_similarity(work)[np.ix_(tags, tags)] if method.similarity else None,
            graphs=_graphs(work, tags, method.graphs == "shared") if method.graphs else None,
            verdicts=verdicts if verdicts.nnz else None,
            earlier=earlier,
            seed=work.settings.seed,
            jobs=work.jobs,
        )
        if method.context:
            windows = files.enter_context(work.open(Features)).windows()
            problem = _with_context(work, replace(problem, windows=windows))
        yield problem


def _with_context(work: Work, problem: Problem) -> Problem:
    """Return the problem with all else that the default method reads."""
    with work.open(Labels) as labels:
        vocabulary, examples, hints = labels.vocabulary(), labels.examples(), labels.hints().marks
        scored, of_scored = labels.before_answers()
    problem = replace(problem, examples=examples, hints=hints, scorer=_scorer(work.settings))
    if len(vocabulary) > len(scored):
        library = read_library(work, scored, of_scored)
        problem = replace(
            problem, added=read_added_tags(library, vocabulary, examples, len(scored))
        )
    if problem.earlier or not len(scored):
        return problem
    problem = replace(problem, meanings=read_meanings(work), times=read_occasions(work).times)
    return with_evidence(work, problem)


def _scorer(settings: Settings) -> "Scorer | None":
    from retag.methods.learning.network import default_scorer, read_scorer

    if not settings.scorer:
        return None
    try:
        scorer = read_scorer(Path(settings.scorer).read_bytes())
    except (ValueError, TypeError, AttributeError):
        scorer = ()
    found, needed = ([set(network.inputs) for network in one] for one in (scorer, default_scorer()))
    if found != needed:
        raise RetagError(f"{settings.scorer} is no scorer of this release; `make fit` writes one")
    return scorer


def parameters(settings: Settings) -> dict[str, object]:
    """Return the settings that the method's function takes, by name."""
    return {name: getattr(settings, name) for name in METHODS[settings.method].parameters}


def read_similarity(work: Work) -> np.ndarray:
    """Return the tags × tags similarity."""
    with work.open(TagSimilarity) as tagsim:
        return tagsim.similarity()[:]


def _graphs(work: Work, tags: np.ndarray, is_shared: bool) -> "Laplacians":
    from retag.methods.laplacians import Laplacians

    with work.open(Graphs) as graphs:
        neighbours, weights, coverage = graphs.of_tags([0] if is_shared else tags)
    return Laplacians(neighbours, weights, coverage, work.jobs)
