"""The four artifacts that lead to propagation: words, subvocab, graphs and tagsim."""

from collections.abc import Iterable, Mapping, Sequence

import h5py
import numpy as np

from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, column
from retag.workdir.artifacts.columns import array, on_disk


class Words(Artifact):
    name = "words"
    codebook = column("codebook", array)
    rows = column("counts", on_disk)
    """Pictures × words: how often each picture has each visual word."""


class Subvocab(Artifact):
    name = "subvocab"
    words = column("words", array)
    """Tags × K: the numbers of each tag's visual words, the best first."""


class TagSimilarity(Artifact):
    name = "tagsim"
    similarity = column("similarity", on_disk)


class Graphs(Artifact):
    name = "graphs"

    def of_tags(self, graphs: Sequence[int] | np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the neighbours, weights and coverage of these graphs, with a row for each."""

        def rows(dataset: h5py.Dataset) -> np.ndarray:
            stack = np.empty((len(graphs), *dataset.shape[1:]), dataset.dtype)
            for index, graph in enumerate(graphs):
                dataset.read_direct(stack[index], np.s_[graph])
            return stack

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
    with target.create() as file:
        file.attrs["search"] = "exact" if exact else "approximate"
        file.create_dataset("neighbours", shape, np.min_scalar_type(shape[1] - 1))
        file.create_dataset("weights", shape, np.float32)
        file.create_dataset("coverage", shape[:2], np.float32)
        for number, graph in enumerate(graphs):
            for name, values in graph.items():
                file[name][number] = values
