"""A model's output, in the form in which it is stored."""

import math

import numpy as np

from retag.backbones import Description
from retag.system.vectors import unit_rows


def description(embedding: np.ndarray, tokens: np.ndarray | None, reads_text: bool) -> Description:
    """Return what is stored of one picture.

    `tokens` has a row for each patch of a square, row by row, if patches are wanted.
    """
    local = np.zeros((0, 0)) if tokens is None else unit_rows(tokens)
    across = max(math.isqrt(len(local)), 1)
    rows, columns = np.divmod(np.arange(len(local)), across)
    centres = (np.column_stack([columns, rows]) + 0.5) / across
    whole, local, centres = (array.astype(np.float16) for array in (embedding, local, centres))
    return Description(whole, local, centres, reads_text)
