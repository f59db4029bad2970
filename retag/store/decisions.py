"""decisions.h5: the machine's suggestions, by picture. No verdict is applied to them."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from retag.store.artifact import Artifact, Target, create
from retag.store.columns import get_cells, get_sparse, put_sparse

if TYPE_CHECKING:
    from scipy import sparse

Change = Literal["add", "remove"]


class Decisions(Artifact):
    name = "decisions"

    def changes(self, change: Change) -> "sparse.csr_array":
        """Pictures × tags. A stored entry is a suggestion, and its value is the confidence."""
        return get_sparse(self._file, change)

    def counts(self, change: Change) -> np.ndarray:
        """For each tag."""
        return get_cells(self._file, change).column_counts()

    def skill(self) -> np.ndarray:
        return self._file["skill"][:]

    def visible(self) -> np.ndarray:
        return self._file["visible"][:]


def write_decisions(
    target: Target,
    add: "sparse.csr_array",
    remove: "sparse.csr_array",
    skill: np.ndarray,
    visible: np.ndarray,
) -> None:
    with create(target) as file:
        put_sparse(file, "add", add)
        put_sparse(file, "remove", remove)
        file.update(skill=skill, visible=visible)
