"""A library to fit on: features, an owner's tags, and as much of the truth as is known."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from retag.methods.learning.habits import Keywords
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.text import TagNames
from retag.research.fitting.labelled import Collection, Tags


@dataclass(frozen=True)
class Library:
    """A library of n pictures and m tags."""

    families: frozenset[str]
    """Of the collections from which it was drawn."""
    features: np.ndarray
    windows: np.ndarray | None
    names: TagNames | None
    truth: np.ndarray
    """Like the next two, n×m booleans."""
    known: np.ndarray
    """Where `truth` is known."""
    given: np.ndarray
    hints: sparse.csr_array | None = None
    weight: float = 1.0
    is_personal: bool = False
    """Whether this is one person's library, with no ground truth but for what was checked."""
    checked: np.ndarray | None = None
    """n×m booleans: the few cells of which `truth` is known because someone looked at them."""

    @classmethod
    def of(cls, collection: Collection, tags: Tags) -> "Library":
        """Returns the whole collection with these tags, all of which are taken to be true."""
        names = TagNames.of(tags.names) if tags.names else None
        families, marks = frozenset([collection.family]), tags.marks
        features = collection.features, collection.windows
        return cls(
            families,
            *features,
            names,
            marks,
            np.ones_like(marks),
            marks,
            is_personal=not collection.truth,
        )

    def pictures(self) -> Pictures:
        return Pictures(*centred(self.features, seed=0), self.windows)

    def keywords(self) -> Keywords:
        none = sparse.csr_array((len(self.given), 0), dtype=np.float32)
        return Keywords(self.given, none if self.hints is None else self.hints)

    def of_pictures(self, rows: np.ndarray) -> "Library":
        arrays = {
            name: getattr(self, name)
            for name in ("features", "windows", "truth", "known", "given", "hints", "checked")
        }
        return replace(self, **{k: v[rows] for k, v in arrays.items() if v is not None})

    def of_tags(self, tags: np.ndarray) -> "Library":
        truth, known, given = self.truth[:, tags], self.known[:, tags], self.given[:, tags]
        names = self.names.only(tags) if self.names else None
        checked = None if self.checked is None else self.checked[:, tags]
        return replace(self, names=names, truth=truth, known=known, given=given, checked=checked)
