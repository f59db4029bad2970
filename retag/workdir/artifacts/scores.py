"""scores.h5: every photo's score for every tag, and the model that gave them."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import h5py
import numpy as np

from retag.system.blocks import Matrix, blocks
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, column
from retag.workdir.artifacts.columns import array, on_disk, store, text

SCORE_BLOCK = (4096, 16)
"""Scores are stored in such tiles, so that both a tag and a run of photos are quick to read."""


class Scores(Artifact):
    name = "scores"
    tags = column("tags", text)
    by_photo = column("scores", on_disk)
    """Photos × tags."""

    def photos_at(self, rows: Sequence[int] | np.ndarray) -> list[str]:
        """Return the names of the photos in these rows."""
        names = self._file["photos"].asstr()
        names = names[:] if len(rows) > 100 else names
        return [names[row] for row in rows]

    def by_picture(self) -> Matrix:
        """Return the pictures × tags scores, in which a RAW and its JPEG share a row."""
        return self._file["picture_scores" if "picture_scores" in self._file else "scores"]

    def objective(self) -> list[float]:
        """Return the solver's objective at each iteration; empty for a direct method."""
        return self._file["objective"][:].tolist() if "objective" in self._file else []

    def model(self, prefix: str = "") -> dict[str, np.ndarray]:
        """Return the arrays that the method stored, of those whose names begin with `prefix`."""
        stored = self._file.get("model", {})
        return {name: array(stored, name) for name in stored if name.startswith(prefix)}

    def notes(self) -> dict[str, object]:
        notes = super().notes()
        if objective := self.objective():
            notes["objective"] = {"first": objective[0], "last": objective[-1]}
        if "group" in self._file:
            notes["tags in each group"] = np.bincount(self._file["group"][:]).tolist()
        return notes


class ScoresDraft(NamedTuple):
    """A scores.h5 that is being written."""

    file: h5py.File
    scores: Matrix
    """Pictures × tags, to be filled."""

    def matrix(self, shape: tuple[int, int]) -> Matrix:
        """Return a new matrix in the file. It is kept only if it is among the model's arrays."""
        return _matrix(self.file, None, shape)

    def note_groups(self, group_of_tag: np.ndarray) -> None:
        """Store the number of the group in which each tag was solved."""
        self.file["group"] = group_of_tag

    def note_solution(
        self, objective: Sequence[float], converged: bool, model: Mapping[str, np.ndarray]
    ) -> None:
        """Store the solver's diagnostics, and the arrays of the method's model."""
        self.file["objective"] = np.array(objective, float)
        self.file.attrs["converged"] = bool(converged)
        self.file.attrs["iterations"] = max(len(objective) - 1, 0)
        self.file.create_group("model").update(model)


@contextmanager
def writing_scores(
    target: ArtifactTarget, photos: Sequence[str], picture_of: np.ndarray, tags: Sequence[str]
) -> Iterator[ScoresDraft]:
    """Yield a draft to fill with scores by picture, and then store them by photo too."""
    pictures = int(picture_of.max()) + 1
    with target.create() as file:
        store(file, photos=list(photos), tags=list(tags))
        by_photo = by_picture = _matrix(file, "scores", (len(photos), len(tags)))
        if pictures < len(photos):
            by_picture = _matrix(file, "picture_scores", (pictures, len(tags)))
        yield ScoresDraft(file, by_picture)
        if pictures < len(photos):
            for columns in blocks(len(tags), SCORE_BLOCK[1]):
                by_photo[:, columns] = by_picture[:, columns][picture_of]


def _matrix(file: h5py.File, name: str | None, shape: tuple[int, int]) -> h5py.Dataset:
    tile = tuple(map(min, shape, SCORE_BLOCK)) if all(shape) else None
    return file.create_dataset(name, shape, np.float32, chunks=tile)
