"""The owner's examples of each tag, and how well they are told from the other pictures."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.methods.learning.habits import Keywords
from retag.methods.learning.ridge import Ridge
from retag.methods.meanings import pooled

PLENTY = 30
"""Examples from so many occasions need no test that they are more than one outing."""


@dataclass(frozen=True)
class Relations:
    """Among the m tags, as `Meanings` has them. Of tags that mean the same, one is scored."""

    leaders: np.ndarray
    parents: np.ndarray

    @property
    def scored(self) -> np.ndarray:
        """The tags that are scored, in order."""
        return np.unique(self.leaders)

    @property
    def columns(self) -> np.ndarray:
        """For each tag, which of the `scored` stands for it."""
        return np.searchsorted(self.scored, self.leaders)

    def pooled(self, own: sparse.csr_array) -> sparse.csr_array:
        """Returns n×m: 1 where a picture has the tag, a synonym, or a tag filed under it."""
        links = np.ones(self.parents.shape[1], np.float32), tuple(self.parents)
        return pooled(own + own @ sparse.csr_array(links, (own.shape[1],) * 2), self.leaders)

    def keywords(self, own: sparse.csr_array, hints: sparse.csr_array | None) -> Keywords:
        """Takes the n×m tags and the hints as they were given. Returns what the scorer reads."""
        none = sparse.csr_array((own.shape[0], 0), dtype=np.float32)
        given = self.pooled(own)[:, self.scored].astype(bool).toarray()
        return Keywords(given, none if hints is None else hints)


def ranks(scores: np.ndarray, tagged: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
    """Returns, for each example, the share of the untagged that score lower. Ties count half.

    `own` are the examples' scores, if not those in `scores`.
    """
    others, own = np.sort(scores[~tagged]), scores[tagged] if own is None else own
    if not len(others):
        return np.empty(0)
    below, up_to = (np.searchsorted(others, own, side) for side in ("left", "right"))
    return (below + up_to) / 2 / len(others)


def aucs(scores: np.ndarray, given: np.ndarray) -> np.ndarray:
    """Takes n×m arrays. Returns each tag's AUC, or NaN where it has under two examples."""
    ranked = map(ranks, np.ascontiguousarray(scores.T), np.ascontiguousarray(given.T))
    return np.array([own.mean() if len(own) > 1 else np.nan for own in ranked], np.float32)


def across_occasions(
    ridge: Ridge, held_out: np.ndarray, given: np.ndarray, occasions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each tag's number of occasions, and its AUC if each is found from the others alone.

    `held_out` is `ridge`'s fit to the n×m `given`. Every occasion weighs the same in the AUC,
    which is NaN where there are `PLENTY`.
    """
    counts, across = np.zeros(given.shape[1], int), np.full(given.shape[1], np.nan)
    for tag, (scores, tagged) in enumerate(zip(held_out.T, given.T, strict=True)):
        rows = np.flatnonzero(tagged)
        _, occasion, sizes = np.unique(occasions[rows], return_inverse=True, return_counts=True)
        counts[tag] = len(sizes)
        if 0 < len(sizes) < PLENTY and not tagged.all():
            members = sparse.csr_array((np.ones(len(rows)), (occasion, np.arange(len(rows)))))
            unaided = scores[rows] - ridge.influence(rows, members)
            across[tag] = np.average(ranks(scores, tagged, unaided), weights=1 / sizes[occasion])
    return counts, across
