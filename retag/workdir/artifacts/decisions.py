"""decisions.h5: retag's suggestions for each picture, before the owner's answers are applied."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from retag.workdir.artifacts.artifact import Artifact, column
from retag.workdir.artifacts.columns import Cells, array, cells, sparse_matrix, text

if TYPE_CHECKING:
    from scipy import sparse

Change = Literal["add", "remove"]


class TagKinds(NamedTuple):
    """Each tag's kind, the reason for it, and its leader among its synonyms."""

    kinds: list[str]
    reasons: list[str]
    leaders: list[int]
    """Of the tags that mean the same as this one, the one that is added."""


class Decisions(Artifact):
    name = "decisions"
    aucs = column("skill", array)
    """Each tag's held-out AUC, or NaN where it is not known."""
    visible = column("visible", array)
    """Whether each tag is suggested by what the pictures show."""

    def changes(self, change: Change) -> "sparse.csr_array":
        """Return pictures × tags. Each entry is a suggestion, and its value the confidence."""
        return sparse_matrix(self._file, change)

    def counts(self, change: Change) -> np.ndarray:
        """Return how many additions, or removals, are suggested for each tag."""
        return self.cells(change).column_counts()

    def cells(self, change: Change) -> Cells:
        """Return the picture's row and the tag's column of each suggestion."""
        return cells(self._file, change)

    def confidences(self, change: Change) -> np.ndarray:
        """Return the confidence of each suggestion, in the order of `cells`."""
        return self._file[change]["data"][:]

    def tag_kinds(self) -> TagKinds | None:
        """Return the tags' kinds, or None if the rule that decided does not tell kinds apart."""
        if "kinds" not in self._file:
            return None
        texts = text(self._file, "kinds"), text(self._file, "reasons")
        return TagKinds(*texts, self._file["leaders"][:].tolist())
