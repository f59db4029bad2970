"""decisions.h5: retag's suggestions for each picture, before the owner's answers are applied."""

from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, create
from retag.workdir.artifacts.columns import (
    Cells,
    get_cells,
    get_sparse,
    get_text,
    put_sparse,
    put_text,
)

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

    def changes(self, change: Change) -> "sparse.csr_array":
        """Return pictures × tags. Each entry is a suggestion, and its value the confidence."""
        return get_sparse(self._file, change)

    def counts(self, change: Change) -> np.ndarray:
        """Return how many additions, or removals, are suggested for each tag."""
        return get_cells(self._file, change).column_counts()

    def cells(self, change: Change) -> Cells:
        """Return the picture's row and the tag's column of each suggestion."""
        return get_cells(self._file, change)

    def confidences(self, change: Change) -> np.ndarray:
        """Return the confidence of each suggestion, in the order of `cells`."""
        return self._file[change]["data"][:]

    def aucs(self) -> np.ndarray:
        """Return each tag's held-out AUC, or NaN where it is not known."""
        return self._file["skill"][:]

    def visible(self) -> np.ndarray:
        """Return whether each tag is suggested by what the pictures show."""
        return self._file["visible"][:]

    def tag_kinds(self) -> TagKinds | None:
        """Return the tags' kinds, or None if the rule that decided does not tell kinds apart."""
        if "kinds" not in self._file:
            return None
        texts = get_text(self._file, "kinds"), get_text(self._file, "reasons")
        return TagKinds(*texts, self._file["leaders"][:].tolist())


def write_decisions(
    target: ArtifactTarget,
    add: "sparse.csr_array",
    remove: "sparse.csr_array",
    aucs: np.ndarray,
    visible: np.ndarray,
    tag_kinds: TagKinds | None = None,
) -> None:
    with create(target) as file:
        put_sparse(file, "add", add)
        put_sparse(file, "remove", remove)
        file.update(skill=aucs, visible=visible)
        if tag_kinds:
            put_text(file, "kinds", tag_kinds.kinds)
            put_text(file, "reasons", tag_kinds.reasons)
            file["leaders"] = tag_kinds.leaders
