"""What every scoring method is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import sparse

from retag.system.blocks import Matrix

if TYPE_CHECKING:
    from retag.methods.laplacians import Laplacians
    from retag.methods.meanings import Meanings
    from retag.methods.teaching.added import AddedTags


Model = dict[str, np.ndarray]
"""A method's own record as it is stored with the scores, for deciding and for new photos."""


def in_memory(shape: tuple[int, int]) -> Matrix:
    return np.zeros(shape, np.float32)


@dataclass(frozen=True)
class Problem:
    """n pictures and m tags. A method gets the optional parts that the catalog lists for it."""

    given: sparse.csr_array
    """n×m float32, 1 where the owner gave the tag or a review confirmed it: the papers' Ŷ."""
    features: Matrix | None = None
    """n×d. Integers are word counts, floats are embeddings."""
    similarity: np.ndarray | None = None
    """m×m, the tag similarity S of (3), with a zero diagonal."""
    graphs: "Laplacians | None" = None
    """The photo graphs of (19) and the weights V of (20)."""
    verdicts: sparse.csr_array | None = None
    """n×m int8, +1 where an answer that teaches confirmed the tag and −1 where one denied it."""
    hints: sparse.csr_array | None = None
    """n×h float32, 1 where a picture has one of the owner's tags from outside the vocabulary."""
    examples: sparse.csr_array | None = None
    """n×m float32, the owner's own keywords, which no answer changes, if they are not `given`."""
    added: "AddedTags | None" = None
    """The last tags, if only answers added them. `meanings` is of the rest."""
    meanings: "Meanings | None" = None
    times: np.ndarray | None = None
    """Each picture's capture time in seconds by the camera's clock, or NaN."""
    windows: Matrix | None = None
    """The stored bytes of each picture's windows, if the backbone gave any."""
    evidence: np.ndarray | None = None
    """n×m float32 natural log-likelihood ratios: further evidence on what each picture shows."""
    clarity: np.ndarray | None = None
    """n floats from 0 to 1, which scale how much each picture's looks count."""
    outliers: np.ndarray | None = None
    """For each picture, the probability that it shows none of a data set's classes."""
    scorer: Any = None
    """A `learning.network.Scorer` for the default method, in place of the one that retag has."""
    earlier: "Solution | None" = None
    """What the method gave for the same problem with other answers, if that is at hand."""
    allocate: Callable[[tuple[int, int]], Matrix] = in_memory
    """Makes the float32 score matrix, for methods that fill it block by block. Call it once."""
    allocate_another: Callable[[tuple[int, int]], Matrix] = in_memory
    """Makes a further such matrix, which the method may put among its model's arrays."""
    seed: int = 0
    jobs: int = 1
    shared: dict[str, Any] = field(default_factory=dict, init=False, repr=False)
    """What methods work out from the problem alone, so that a parameter search does it once."""


@dataclass(frozen=True)
class Solution:
    scores: Matrix
    """n×m, finite; higher is likelier."""
    objective: list[float] = field(default_factory=list)
    """The objective at the start and after each iteration; empty for a direct method."""
    converged: bool = True
    model: Model = field(default_factory=dict)
