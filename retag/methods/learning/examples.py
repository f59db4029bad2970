"""What the owner's own examples say of a tag, each judged by a fit that did not see it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.methods.learning.ridge import Ridge
from retag.methods.meanings import pooled

PLENTY = 30
"""Examples from so many occasions need no test that they are more than one outing."""


@dataclass(frozen=True)
class Examples:
    """The owner's tags on some pictures. The matrices have a row for each picture."""

    tagged: sparse.csc_array
    """For each tag: it, a synonym of it, or a tag under it in the hierarchy."""
    implied: sparse.csc_array
    """For each tag: a tag that means a kind of it."""
    marks: sparse.csr_array
    """The vocabulary's tags as they were given, then the hints."""

    def __len__(self) -> int:
        return self.marks.shape[0]

    def of_pictures(self, rows: np.ndarray) -> "Examples":
        return Examples(self.tagged[rows], self.implied[rows], self.marks[rows])

    def of_tags(self, tags: slice) -> np.ndarray:
        """t×n booleans."""
        return self.tagged[:, tags].T.toarray() > 0


@dataclass(frozen=True)
class Relations:
    """Among the m tags, as `Meanings` has them. The pairs are 2×k: the narrow, then the broad."""

    leaders: np.ndarray
    parents: np.ndarray
    broader: np.ndarray

    def examples(self, own: sparse.csr_array, hints: sparse.csr_array | None) -> Examples:
        def above(pairs: np.ndarray) -> sparse.csr_array:
            links = np.ones(pairs.shape[1], np.float32), tuple(pairs)
            return own @ sparse.csr_array(links, (own.shape[1],) * 2)

        tagged, implied = (
            pooled(marks, self.leaders).tocsc()
            for marks in (own + above(self.parents), above(self.broader))
        )
        marks = own if hints is None else sparse.hstack([own, hints], format="csr")
        return Examples(tagged, implied, marks)


def medians(scores: np.ndarray, tagged: np.ndarray, default: float) -> np.ndarray:
    """Of each tag's examples."""
    found = [
        np.median(s[has]) if has.any() else default for s, has in zip(scores, tagged, strict=True)
    ]
    return np.array(found, np.float32)


def ranks(scores: np.ndarray, tagged: np.ndarray, own: np.ndarray | None = None) -> np.ndarray:
    """For each example, the share of the untagged that score lower. Ties count half.

    `own` are the examples' scores, if not those in `scores`.
    """
    others, own = np.sort(scores[~tagged]), scores[tagged] if own is None else own
    if not len(others):
        return np.empty(0)
    below, up_to = (np.searchsorted(others, own, side) for side in ("left", "right"))
    return (below + up_to) / 2 / len(others)


def skills(scores: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """Each tag's AUC, or NaN."""
    ranked = map(ranks, scores, tagged)
    return np.array([own.mean() if len(own) > 1 else np.nan for own in ranked], np.float32)


def across_occasions(
    ridge: Ridge, held_out: np.ndarray, examples: np.ndarray, occasions: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each tag, its number of occasions; and its AUC if each is found from the others alone.

    `held_out` is `ridge`'s fit to the t×n `examples`. Every occasion weighs the same in the AUC,
    which is NaN where there are `PLENTY`.
    """
    counts, aucs = np.zeros(len(held_out), int), np.full(len(held_out), np.nan)
    for tag, (scores, tagged) in enumerate(zip(held_out, examples, strict=True)):
        rows = np.flatnonzero(tagged)
        _, occasion, sizes = np.unique(occasions[rows], return_inverse=True, return_counts=True)
        counts[tag] = len(sizes)
        if 0 < len(sizes) < PLENTY and not tagged.all():
            members = sparse.csr_array((np.ones(len(rows)), (occasion, np.arange(len(rows)))))
            unaided = scores[rows] - ridge.influence(rows, members)
            aucs[tag] = np.average(ranks(scores, tagged, unaided), weights=1 / sizes[occasion])
    return counts, aucs
