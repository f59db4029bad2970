"""Words that are only written in a picture. The model reads them, and takes them for the thing.

No labelled collection at hand has such pictures, so this is a rule and is not fitted.
"""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.pictures import Pictures
from retag.methods.learning.text import PICTURES_AT_ONCE, TextModel
from retag.system.blocks import map_blocks
from retag.system.vectors import unit_rows

PAGE, LETTERING = 3.6, 3.3
"""The text similarity at which a whole picture is a page or a screen, and a window is lettering."""
SEEN_ELSEWHERE = 0.8
"""A name counts on a picture with lettering if it fits the plainer half of its windows so well."""
NAMES_WRITING, OFTEN_WRITTEN = 0.45, 0.3
"""A tag is about writing, and never held back, if its name has this cosine with a sentence on
writing, or if this share of its examples are pages."""
HELD_BACK = -2.0
"""The highest log odds of a tag that is held back."""


@dataclass(frozen=True)
class WritingGuard:
    sentences: np.ndarray
    """d×k, scaled as the names are. The first describes lettering, and all of them a page."""
    about_writing: np.ndarray
    """m booleans."""

    @classmethod
    def learn(
        cls, sentences: np.ndarray, text: TextModel, pictures: Pictures, given: np.ndarray
    ) -> "WritingGuard":
        """Takes `Names.writing`, and the library's pictures with their n×m given tags."""
        columns = pictures.space.directions(sentences).T / np.float32(text.deviation)
        is_page = (pictures.embeddings(slice(None)) @ columns).max(1) > PAGE
        by_name = (unit_rows(text.names.T) @ unit_rows(columns.T).T).max(1) > NAMES_WRITING
        return cls(columns, by_name | (given[is_page].sum(0) > OFTEN_WRITTEN * given.sum(0)))

    def apply(
        self, log_odds: np.ndarray, text: TextModel, pictures: Pictures, given: np.ndarray
    ) -> np.ndarray:
        """Returns n×m `log_odds`, lowered where a tag that was not given may only be written."""

        def only_written(block: slice) -> np.ndarray:
            embeddings = pictures.embeddings(block)
            whole = embeddings @ self.sentences
            written = np.repeat(whole.max(1, keepdims=True) > PAGE, given.shape[1], 1)
            if pictures.windows is not None:
                differences = pictures.window_differences(block)
                lettering = whole[:, :1] + differences @ self.sentences[:, 0]
                for row in np.flatnonzero(lettering.max(1) > LETTERING):
                    plainer = differences[row, lettering[row] <= np.median(lettering[row])]
                    written[row] |= (
                        embeddings[row] + plainer.mean(0)
                    ) @ text.names < SEEN_ELSEWHERE
            return written

        written = np.vstack(
            list(map_blocks(only_written, len(given), PICTURES_AT_ONCE, pictures.jobs))
        )
        is_held = written & text.believed & ~self.about_writing & ~given
        return np.where(is_held, np.minimum(log_odds, HELD_BACK), log_odds)
