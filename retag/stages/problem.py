"""Gathers from the artifacts what a method needs, and no more."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

import h5py
import numpy as np

from retag.files.store.columns import get_text
from retag.files.store.features import reads_text
from retag.methods.catalog import METHODS
from retag.methods.problem import Problem
from retag.settings import Settings
from retag.stages.labels import read_hints, read_labels
from retag.stages.pictures import open_pictures
from retag.stages.work import Work

if TYPE_CHECKING:
    from retag.methods.graphs.laplacians import Laplacians


@contextmanager
def open_problem(work: Work, group: Sequence[int] | None = None) -> Iterator[Problem]:
    """The problem for the folder's method: all of it, or only that of a `group` of tags."""
    method = METHODS[work.settings.method]
    given, verdicts = read_labels(work)
    tags = np.arange(given.shape[1]) if group is None else np.array(group)
    if group is not None:
        given, verdicts = given[:, tags], None if verdicts is None else verdicts[:, tags]
    with ExitStack() as files:
        yield Problem(
            given,
            features=files.enter_context(open_pictures(work)) if method.features else None,
            similarity=read_similarity(work)[np.ix_(tags, tags)] if method.similarity else None,
            graphs=_graphs(work, tags if method.graphs == "per tag" else [0])
            if method.graphs
            else None,
            verdicts=verdicts,
            hints=read_hints(work).marks if work.settings.method == "learn" else None,
            names=_names(work) if work.settings.method == "learn" else None,
            seed=work.settings.seed,
            jobs=work.jobs,
        )


def parameters(settings: Settings) -> dict[str, object]:
    return {name: getattr(settings, name) for name in METHODS[settings.method].parameters}


def read_similarity(work: Work) -> np.ndarray:
    with work.open("tagsim") as file:
        return file["similarity"][:]


def _graphs(work: Work, which: Sequence[int] | np.ndarray) -> "Laplacians":
    from retag.methods.graphs.laplacians import Laplacians

    def rows(dataset: h5py.Dataset) -> np.ndarray:
        array = np.empty((len(which), *dataset.shape[1:]), dataset.dtype)
        for place, graph in enumerate(which):
            dataset.read_direct(array[place], np.s_[graph])
        return array

    with work.open("graphs") as file:
        neighbours, weights = rows(file["neighbours"]), rows(file["weights"])
        return Laplacians(neighbours, weights, rows(file["coverage"]), work.jobs)


def _names(work: Work) -> np.ndarray | None:
    with work.open("features") as features, work.open("labels") as labels:
        if not reads_text(features):
            return None
        from retag.methods.features.deep import load_backbone

        leaves = [name.split("|")[-1] for name in get_text(labels, "tags")]
        return load_backbone(work.settings.backbone).embed_names(leaves)
