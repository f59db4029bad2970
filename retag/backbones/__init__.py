"""From pixels and sentences to vectors. `catalog.py` finds the backbone that a name stands for."""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from retag.system.vectors import unit_rows

if TYPE_CHECKING:
    from PIL.Image import Image

LONGEST_SIDE = 500
"""Larger photos are scaled down to this first. It is the size of the papers' photos."""

NO_WINDOWS = np.zeros(0, np.uint8)

Decoder = Callable[["Path | Image"], np.ndarray]
"""A photo's RGB pixels, or UnreadablePhoto. It is sent to other processes, which load no model."""


class Description(NamedTuple):
    """One photo's features. An array that the backbone does not give has no columns."""

    embedding: np.ndarray
    """d floats for the whole photo."""
    descriptors: np.ndarray
    """A row for each region or patch."""
    points: np.ndarray
    """Each descriptor's centre (x, y), as fractions of the width and height."""
    reads_text: bool = False
    """Whether the backbone can put a tag's name in the same space as the embedding."""
    windows: np.ndarray = NO_WINDOWS
    """The bytes of `system.windows.encode_windows`, or none."""


def description(
    embedding: np.ndarray, tokens: np.ndarray | None, reads_text: bool, windows: np.ndarray
) -> Description:
    """Return what is stored of a model's output for one picture.

    `tokens` has a row for each patch of a square, row by row, if patches are wanted.
    """
    local = np.zeros((0, 0)) if tokens is None else unit_rows(tokens)
    across = max(math.isqrt(len(local)), 1)
    rows, columns = np.divmod(np.arange(len(local)), across)
    centres = (np.column_stack([columns, rows]) + 0.5) / across
    whole, local, centres = (array.astype(np.float16) for array in (embedding, local, centres))
    return Description(whole, local, centres, reads_text, windows)


class Backbone(Protocol):
    """Making one costs little: its weights load when they are first used."""

    @property
    def fingerprint(self) -> str:
        """Changes with all that shapes the output: weights, preprocessing and precision."""

    @property
    def reads_text(self) -> bool: ...

    def decoder(self) -> Decoder: ...

    def describe(self, pictures: Sequence[np.ndarray], patches: bool) -> list[Description]:
        """Return the features of decoded pictures. Several threads may call this at once."""

    def read(self, texts: Sequence[str]) -> np.ndarray:
        """Return a unit vector for each sentence, in the space of the embeddings."""
