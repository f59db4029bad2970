"""The four artifacts that lead to propagation: words, subvocab, graphs and tagsim."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import h5py
import numpy as np

from retag.system.blocks import Matrix
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, create


class Words(Artifact):
    name = "words"

    def codebook(self) -> np.ndarray:
        return self._file["codebook"][:]

    def rows(self) -> Matrix:
        """Return pictures × words: how often each picture has each visual word."""
        return self._file["counts"]


def write_words(target: ArtifactTarget, codebook: np.ndarray, counts: np.ndarray) -> None:
    with create(target) as file:
        file.update(codebook=codebook, counts=counts)


class Subvocab(Artifact):
    name = "subvocab"

    def words(self) -> np.ndarray:
        """Return tags × K: the numbers of each tag's visual words, the best first."""
        return self._file["words"][:]


class Search(NamedTuple):
    """The result of the grid search for NTTSVSV's weights c1 and c2."""

    tried: np.ndarray
    """A row of c1, c2 and the sum by which they are picked, for each pair."""
    picked: tuple[float, float]


def write_subvocab(
    target: ArtifactTarget, words: np.ndarray, scores: np.ndarray, search: Search | None
) -> None:
    with create(target) as file:
        file.update(words=words.astype(np.int32), scores=scores.astype(np.float32))
        if search:
            file["search"] = search.tried
            file.attrs["c1"], file.attrs["c2"] = search.picked


class Graphs(Artifact):
    name = "graphs"

    def of_tags(self, graphs: Sequence[int] | np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the neighbours, weights and coverage of these graphs, with a row for each."""

        def rows(dataset: h5py.Dataset) -> np.ndarray:
            array = np.empty((len(graphs), *dataset.shape[1:]), dataset.dtype)
            for index, graph in enumerate(graphs):
                dataset.read_direct(array[index], np.s_[graph])
            return array

        return tuple(rows(self._file[name]) for name in ("neighbours", "weights", "coverage"))

    def edges(self, tag: int, picture: int) -> list[tuple[int, float]]:
        """Return a picture's neighbours with their weights, in the tag's or the shared graph."""
        at = tag % len(self._file["weights"]), picture
        return list(zip(self._file["neighbours"][at], self._file["weights"][at], strict=True))


def write_graphs(
    target: ArtifactTarget,
    shape: tuple[int, int, int],
    exact: bool,
    graphs: Iterable[Mapping[str, np.ndarray]],
) -> None:
    """Write graphs.h5, whose `shape` is graphs × pictures × k.

    Each graph has the arrays `neighbours`, `weights` and `coverage`.
    """
    with create(target) as file:
        file.attrs["search"] = "exact" if exact else "approximate"
        file.create_dataset("neighbours", shape, np.min_scalar_type(shape[1] - 1))
        file.create_dataset("weights", shape, np.float32)
        file.create_dataset("coverage", shape[:2], np.float32)
        for number, graph in enumerate(graphs):
            for name, array in graph.items():
                file[name][number] = array


class TagSimilarity(Artifact):
    name = "tagsim"

    def similarity(self) -> Matrix:
        return self._file["similarity"]


def write_similarity(target: ArtifactTarget, similarity: np.ndarray) -> None:
    with create(target) as file:
        file["similarity"] = similarity
