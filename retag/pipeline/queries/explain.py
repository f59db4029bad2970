"""Why a photo got a tag: where it was seen, the tagged photos that it looks like, and related tags.

Photos are known here by their picture's row, and tags by their column.
"""

from functools import lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np

from retag.system.vectors import unit_rows
from retag.system.windows import decode_windows, window_boxes, window_masks
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.pictures import open_pictures
from retag.workdir.work import Work

if TYPE_CHECKING:
    from retag.tags.vectors import WordVectors

MOST_COMPARED = 5000
"""Of a commoner tag's photos, an even sample of this size is compared."""
USUAL_PATCHES = 14
"""The default backbone sees a picture as so many patches across."""
CLEARLY_BETTER = 1.0
"""By how much the best window must fit a name better than the median one, in standard deviations
of the common subjects' fits. A subject that fills the picture colours all its windows alike."""


class Explainer:
    """Holds the tags of all pictures, and reads only the features that a question needs."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self._read_name = lru_cache(16)(partial(_read_name, work))
        with work.open(Labels) as labels:
            self.tags = labels.tags()
            self.rows, self.columns, (self.pictures, _) = labels.given_cells()

    def carriers(self, tag: int) -> np.ndarray:
        return self.rows[self.columns == tag]

    def alike(self, picture: int, tag: int | None, count: int) -> list[tuple[int, float]]:
        """Return the others with the tag, or any at all, that are most like a picture: (row,
        cosine).
        """
        with open_pictures(self.work) as features:
            query = unit_rows(features[picture : picture + 1])[0]
            if tag is None:
                rows = np.arange(len(features))
                parts = (features[start : start + 4096] for start in rows[::4096])
                cosines = np.concatenate([unit_rows(part) @ query for part in parts])
            else:
                rows = self.carriers(tag)
                rows = rows[:: len(rows) // MOST_COMPARED + 1]
                cosines = unit_rows(features[rows]) @ query
        best = [
            at for at in np.argsort(-cosines, kind="stable")[: count + 1] if rows[at] != picture
        ]
        return [(int(rows[at]), float(cosines[at])) for at in best[:count]]

    def where_seen(self, picture: int, name: str) -> list[float] | None:
        """Returns the left, top, right and bottom of the window that the name fits best.

        They are shares of the upright picture's width and height. Returns None where there are no
        windows, or none fits the name clearly better than the others.
        """
        with self.work.open(Features) as features:
            if (windows := features.windows()) is None:
                return None
            [differences] = decode_windows(windows[picture : picture + 1])
        if (read := self._read_name(name)) is None:
            return None
        with open_pictures(self.work) as pictures:
            [whole] = unit_rows(pictures[picture : picture + 1])
        [named], subjects = read[0].pictured, read[1].pictured
        fits = differences @ (named - subjects.mean(0)) / (subjects @ whole).std()
        masks = window_masks(USUAL_PATCHES)
        fits = masks @ (fits @ masks / masks.sum(0)) / masks.sum(1)  # overlapping windows vote
        best = window_boxes(USUAL_PATCHES)[fits.argmax()] / USUAL_PATCHES
        return best.round(3).tolist() if fits.max() - np.median(fits) > CLEARLY_BETTER else None

    def related(self, tag: int, count: int, picture: int | None = None) -> list[tuple[str, float]]:
        """Return other tags, or the picture's other tags, by the share of their photos that have
        `tag`.
        """
        has_tag = np.zeros(self.pictures, bool)
        has_tag[self.carriers(tag)] = True
        uses = np.bincount(self.columns, minlength=len(self.tags))
        both = np.bincount(self.columns[has_tag[self.rows]], minlength=len(self.tags))
        others = np.flatnonzero(both)
        if picture is not None:
            others = np.intersect1d(others, self.columns[self.rows == picture])
        # A share of one photo in one says little: rank as if there were a few more without it.
        order = sorted(
            set(others) - {tag}, key=lambda other: (-both[other] / (uses[other] + 5), other)
        )
        return [(self.tags[other], float(both[other] / uses[other])) for other in order[:count]]


def _read_name(work: Work, name: str) -> "tuple[WordVectors, WordVectors] | None":
    from retag.pipeline.knowledge.language import read_words

    return read_words(work, [name])
