"""Pictures compared by the part that matters to a tag, and each tag's own graph of them.

This is the idea of Liu et al. (2011) on a modern model's features. For a tag, a picture is the
mean of its whole embedding and of its windows, weighted by how well each fits the tag's name. A
tag's graph links each picture to its nearest among a bounded number of anchor pictures.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from retag.methods.learning.pictures import Pictures
from retag.methods.learning.ridge import Probe
from retag.methods.learning.similarity import evenly, projected
from retag.methods.learning.text import PICTURES_AT_ONCE, TextModel
from retag.system.blocks import map_blocks

CANDIDATES = 20
"""A picture is in the graphs of so many of its likeliest tags."""
ATTENTION = 3.0
"""How sharply the windows that fit a name best outweigh the others."""
AXES, ANCHORS, NEIGHBOURS = 128, 256, 10


class Parts(NamedTuple):
    """Of n pictures, each for its k likeliest tags."""

    tags: np.ndarray
    """n×k."""
    points: np.ndarray
    """n × k × axes: the part's direction."""
    probe_gains: np.ndarray
    """n×k: how much better the tag's probe scores the part than the whole picture."""

    def by_tag(self) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
        """Yields each tag with the pictures that are in its graph, and their parts' directions."""
        order = np.argsort(self.tags, axis=None, kind="stable")
        tags, starts = np.unique(self.tags.ravel()[order], return_index=True)
        for tag, cells in zip(tags, np.split(order, starts[1:]), strict=True):
            pictures, ranks = np.divmod(cells, self.tags.shape[1])
            yield tag, pictures, self.points[pictures, ranks].astype(np.float32)


def find_parts(
    pictures: Pictures, text: TextModel, probe: Probe, log_odds: np.ndarray, axes: np.ndarray
) -> Parts:
    """Takes the pictures' n×m log odds, which say in which graphs each stands."""
    count, axes = min(CANDIDATES, log_odds.shape[1]), axes[:, -AXES:]
    names, weights = (np.ascontiguousarray(own.T) for own in (text.names, probe.weights))

    def find(block: slice) -> Parts:
        tags = np.argpartition(log_odds[block], -count, axis=1)[:, -count:]
        differences = pictures.window_differences(block)
        attention = softmax(ATTENTION * names[tags] @ differences.transpose(0, 2, 1), axis=2)
        shifts = attention @ differences / (2 * pictures.lengths[block, None, None] + 1e-6)
        rows = (pictures.rows[block, None] + shifts).reshape(tags.size, -1)
        points = projected(rows, axes).reshape(*tags.shape, -1).astype(np.float16)
        return Parts(tags, points, np.einsum("nkd,nkd->nk", shifts, weights[tags]))

    found = map_blocks(find, len(pictures), PICTURES_AT_ONCE, pictures.jobs)
    return Parts(*map(np.concatenate, zip(*found, strict=True)))


@dataclass(frozen=True)
class TagGraphs:
    """The anchors of all tags' graphs, in the order of their tags."""

    tags: np.ndarray
    pictures: np.ndarray
    points: np.ndarray
    beliefs: np.ndarray
    """The probability that the anchor has the tag."""

    @classmethod
    def of(cls, parts: Parts, beliefs: np.ndarray) -> "TagGraphs":
        """Takes the library's parts and its n×m probabilities."""
        anchors = []
        for tag, pictures, points in parts.by_tag():
            chosen = evenly(np.arange(len(pictures)), ANCHORS)
            pictures, points = pictures[chosen], points[chosen].astype(np.float16)
            anchors.append((np.full(len(chosen), tag), pictures, points, beliefs[pictures, tag]))
        return cls(*map(np.concatenate, zip(*anchors, strict=True)))

    def smooth(self, parts: Parts, beliefs: np.ndarray, is_library: bool) -> np.ndarray:
        """Returns n×m `beliefs`, each replaced by its neighbours' mean where it is in a graph."""
        smoothed = beliefs.copy()
        for tag, pictures, points in parts.by_tag():
            anchors = slice(*np.searchsorted(self.tags, [tag, tag + 1]))
            count = min(NEIGHBOURS, (anchors.stop - anchors.start) // 2)
            if count:
                cosines = points @ self.points[anchors].astype(np.float32).T
                if is_library:
                    cosines[pictures[:, None] == self.pictures[anchors]] = -np.inf
                nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
                smoothed[pictures, tag] = self.beliefs[anchors][nearest].mean(1)
        return smoothed
