"""Words that are only written in a picture. The model reads them, and takes them for the thing.

No labelled collection at hand has such pictures, so this is a rule and is not fitted.
"""

import numpy as np

from retag.methods.learning.pictures import Pictures
from retag.methods.learning.text import PICTURES_AT_ONCE, as_columns
from retag.methods.learning.totals import Totals
from retag.methods.meanings import Names
from retag.system.blocks import map_blocks
from retag.system.vectors import unit_rows

PAGE, LETTERING = 3.6, 3.3
"""The text similarity at which a whole picture is a page or a screen, and a window is lettering."""
SEEN_ELSEWHERE = 0.8
"""A name counts on a picture with lettering if it fits the plainer half of its windows so well."""
NAMES_WRITING, OFTEN_WRITTEN = 0.45, 0.3
"""A tag is about writing, and never held back, if its name has this cosine with a sentence on
writing, or if this share of its examples are pages."""
HELD_BACK = 0.12
"""The highest probability of a tag that is held back."""


def hold_back_written(
    chances: np.ndarray, names: Names, pictures: Pictures, given: np.ndarray, totals: Totals
) -> np.ndarray:
    """Returns the n×m `chances`, lowered where a tag that was not given may only be written."""
    sentences, tags = (as_columns(v, names, pictures, totals) for v in (names.writing, names.tags))
    fits = pictures.embeddings(slice(None)) @ sentences
    is_page = fits.max(1) > PAGE
    on_pages = totals("on_pages", lambda: is_page @ given / (given.sum(0) + 1e-6))
    by_name = (unit_rows(names.tags) @ unit_rows(names.writing).T).max(1) > NAMES_WRITING
    is_written = np.repeat(is_page[:, None], given.shape[1], 1)

    def look_at_windows(block: slice) -> None:
        embeddings, differences = pictures.embeddings(block), pictures.window_differences(block)
        lettering = fits[block, :1] + differences @ sentences[:, 0]
        for row in np.flatnonzero(lettering.max(1) > LETTERING):
            plainer = differences[row, lettering[row] <= np.median(lettering[row])].mean(0)
            is_written[block.start + row] |= (embeddings[row] + plainer) @ tags < SEEN_ELSEWHERE

    if pictures.windows is not None:
        list(map_blocks(look_at_windows, len(given), PICTURES_AT_ONCE, pictures.jobs))
    is_held = is_written & ~(by_name | (on_pages > OFTEN_WRITTEN)) & (given == 0)
    return np.where(is_held, np.minimum(chances, HELD_BACK), chances)
