"""How like a picture is to each tag's examples, and to its own nearest neighbours.

Pictures are compared with a bounded set of reference pictures, so no step is n×n.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.methods.learning.pictures import Pictures
from retag.system.blocks import map_blocks
from retag.system.vectors import recentre

AXES = 256
"""Pictures are compared on so many principal axes."""
EXAMPLES_IN_ALL, EXAMPLES_OF_A_TAG = 3000, (8, 40)
"""The examples that are kept as references: about so many in all, and for a tag within a range."""
OTHER_REFERENCES = 1500
NEIGHBOURS, SHARPNESS = 8, 12.0
"""A neighbour's weight falls by a factor of e for each 1 ÷ `SHARPNESS` of cosine."""
NO_REFERENCE = -1


class Similarities(NamedTuple):
    """Of n pictures. Each is compared with the other pictures only."""

    nearest_example: np.ndarray
    """n×m cosines, or −1 where the tag has no example."""
    second_example: np.ndarray
    nearest_picture: np.ndarray
    """n×1 cosines."""
    neighbours: sparse.csr_array
    """n × references: weights that sum to one."""


@dataclass(frozen=True)
class References:
    axes: np.ndarray
    points: np.ndarray
    """A unit row for each reference picture."""
    pictures: np.ndarray
    """Which of the library's pictures they are."""
    examples: np.ndarray
    """m×k: each tag's examples among the references, filled up with `NO_REFERENCE`."""

    @classmethod
    def choose(cls, pictures: Pictures, given: np.ndarray) -> "References":
        """Takes the library's pictures and its n×m booleans of given tags."""
        kept = int(np.clip(EXAMPLES_IN_ALL // given.shape[1], *EXAMPLES_OF_A_TAG))
        examples = [evenly(np.flatnonzero(column), kept) for column in given.T]
        others = evenly(np.arange(len(given)), OTHER_REFERENCES)
        chosen = np.unique(np.concatenate([others, *examples]))
        table = np.full((len(examples), max(map(len, examples))), NO_REFERENCE)
        for row, own in zip(table, examples, strict=True):
            row[: len(own)] = np.searchsorted(chosen, own)
        axes = pictures.basis.axes[:, -AXES:]
        return cls(axes, projected(pictures.rows[chosen], axes), chosen, table)

    def compare(self, pictures: Pictures, is_library: bool) -> Similarities:
        """Return how like each picture is to the references.

        `is_library` says that these are the pictures from which the references were chosen.
        """

        def compare_block(block: slice) -> tuple:
            points = projected(pictures.rows[block], self.axes)
            cosines = np.full((len(self.points) + 1, len(points)), -1, np.float32)
            np.matmul(self.points, points.T, out=cosines[:NO_REFERENCE])
            if is_library:
                own = np.arange(*np.searchsorted(self.pictures, [block.start, block.stop]))
                cosines[own, self.pictures[own] - block.start] = -1
            first, second = np.full((2, len(self.examples), len(points)), -1, np.float32)
            for references in self.examples.T:
                others = cosines[references]
                np.maximum(second, np.minimum(first, others), out=second)
                np.maximum(first, others, out=first)
            return first.T, second.T, *_neighbours(cosines[:NO_REFERENCE])

        *dense, neighbours = zip(
            *map_blocks(compare_block, len(pictures), 256, pictures.jobs), strict=True
        )
        first, second, nearest = (np.ascontiguousarray(np.vstack(part)) for part in dense)
        return Similarities(first, second, nearest, sparse.vstack(neighbours, format="csr"))


def evenly(items: np.ndarray, most: int) -> np.ndarray:
    """Returns at most `most` of the items, evenly spread among them."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


def projected(rows: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """Returns the rows' directions within the span of `axes`."""
    points = rows @ axes
    recentre(points, 0)
    return points


def _neighbours(cosines: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
    """Takes references × pictures. Returns each picture's best cosine, and its neighbours."""
    cosines, count = np.ascontiguousarray(cosines.T), min(NEIGHBOURS, len(cosines))
    nearest = np.argpartition(cosines, -count, axis=1)[:, -count:]
    closeness = np.take_along_axis(cosines, nearest, 1)
    best = closeness.max(1, keepdims=True)
    weights = np.exp(SHARPNESS * (closeness - best))
    weights /= weights.sum(1, keepdims=True)
    starts = count * np.arange(len(cosines) + 1)
    return best, sparse.csr_array((weights.ravel(), nearest.ravel(), starts), cosines.shape)
