"""All that the scorer sees of some pictures before it reads any keyword."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from retag.methods.learning.pictures import Pictures
from retag.methods.learning.ridge import Basis
from retag.methods.learning.text import (
    OF_PICTURES,
    OF_TAGS,
    TRAITS,
    name_fits,
    name_relations,
    name_traits,
)
from retag.methods.learning.totals import Totals
from retag.methods.meanings import Names
from retag.system.blocks import stack_blocks
from retag.system.vectors import recentre

AXES, NEIGHBOURS = 256, 12
"""A picture's so many nearest neighbours are found on so many principal axes."""


@dataclass(frozen=True)
class View:
    """Of n pictures and m tags. No step is n×n: neighbours are among some reference pictures."""

    basis: Basis
    references: np.ndarray
    """Which of the library's pictures they are."""
    neighbours: np.ndarray
    """n×k: each picture's nearest other references."""
    closeness: np.ndarray
    """n×k cosines."""
    fits: dict[str, np.ndarray]
    """As `name_fits` gives them, or zeros."""
    name_traits: np.ndarray
    name_relations: np.ndarray

    @classmethod
    def of(
        cls, pictures: Pictures, references: np.ndarray, names: Names | int, totals: Totals
    ) -> "View":
        """`names` are those of the m tags, or just m where no model reads text."""
        basis = Basis.of(pictures.rows, totals, pictures.jobs)
        neighbours, closeness = _nearest(basis, references, totals)
        nearest = references, neighbours, closeness
        if isinstance(names, Names):
            fits = name_fits(names, pictures, totals)
            relations = totals("name_relations", lambda: name_relations(names))
            return cls(basis, *nearest, fits, name_traits(names), relations)
        zeros = np.zeros((len(pictures), names), np.float32)
        fits = dict.fromkeys(OF_TAGS, zeros) | dict.fromkeys(OF_PICTURES, zeros[:, :1])
        unrelated = np.zeros((2, names, names), np.float32)
        return cls(basis, *nearest, fits, np.zeros((len(TRAITS), names), np.float32), unrelated)

    def of_tags(self, tags: np.ndarray) -> "View":
        fits = self.fits | {name: self.fits[name].take(tags, axis=1) for name in OF_TAGS}
        relations = self.name_relations[:, tags][:, :, tags]
        return replace(
            self, fits=fits, name_traits=self.name_traits[:, tags], name_relations=relations
        )

    def trusting(self, trust: np.ndarray) -> "View":
        """Returns the view with each tag's name counting so much, from 0 to 1."""
        fits = self.fits | {name: self.fits[name] * trust for name in OF_TAGS}
        relations = self.name_relations * np.outer(trust, trust)
        return replace(
            self, fits=fits, name_traits=self.name_traits * trust, name_relations=relations
        )

    def votes(self, of_references: np.ndarray, sharpness: float) -> np.ndarray:
        """Returns the n×m mean of each picture's neighbours' values.

        A neighbour's weight falls by a factor of e for each 1 ÷ `sharpness` of cosine.
        """
        weights = np.exp(sharpness * (self.closeness - self.closeness.max(1, keepdims=True)))
        weights /= weights.sum(1, keepdims=True)
        starts = self.neighbours.shape[1] * np.arange(len(weights) + 1)
        shape = len(weights), len(of_references)
        matrix = sparse.csr_array((weights.ravel(), self.neighbours.ravel(), starts), shape)
        return matrix @ of_references

    def nearest(self, of_references: np.ndarray) -> np.ndarray:
        """Takes references × m of 0 and 1. Returns the n×m cosines with the nearest neighbour that
        has a 1, or 0 where none has.
        """
        nearest = np.zeros((len(self.neighbours), of_references.shape[1]), np.float32)
        rows, tags = sparse.csr_array(of_references > 0)[self.neighbours.ravel()].nonzero()
        np.maximum.at(nearest, (rows // self.neighbours.shape[1], tags), self.closeness.take(rows))
        return nearest


def _nearest(basis: Basis, references: np.ndarray, totals: Totals) -> list[np.ndarray]:
    points = basis.coordinates[:, -AXES:] * np.sqrt(basis.energy[-AXES:])
    recentre(points, 0)
    known = totals("reference_points", lambda: points[references])
    count = min(NEIGHBOURS, len(known))

    def compare(block: slice) -> tuple[np.ndarray, np.ndarray]:
        cosines = points[block] @ known.T
        if totals.is_learning:
            inside = np.arange(*np.searchsorted(references, [block.start, block.stop]))
            cosines[references[inside] - block.start, inside] = -9
        rows = np.arange(len(cosines))
        nearest, closeness = np.empty((len(rows), count), int), np.empty((len(rows), count), "f4")
        for rank in range(count):  # for so few, this is faster than a partition
            nearest[:, rank] = best = cosines.argmax(1)
            closeness[:, rank], cosines[rows, best] = cosines[rows, best], -np.inf
        return nearest, closeness

    return stack_blocks(compare, len(points), 128, basis.jobs)
