"""The owner as a stated model: how often each tag is missed, given wrongly, and given for another.

It is estimated by expectation maximisation, as Dawid and Skene (1979) estimate an annotator.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from retag.methods.learning.network import Measurements
from retag.methods.learning.ridge import BLOCK
from retag.methods.learning.rivals import weigh
from retag.system.blocks import stack_blocks

STEPS = 3
PRIOR_PICTURES = 5
"""A tag's rates tend to the library's, which weigh as much as so many of its pictures."""


class GivenTags:
    """The n×m tags that the owner gave, and the situation in which each was or was not given."""

    def __init__(self, given: np.ndarray, marks: sparse.csr_array, rivals: np.ndarray) -> None:
        """`marks` is `given` as a sparse matrix, and `rivals` as `find_rivals` returns them."""
        self.given, self.marks, self.rivals = given, marks, rivals
        self.tagged = given.max(1)
        alone = (given.sum(1, keepdims=True) == given).astype(np.float32)
        opposed = (marks @ rivals).clip(0, 1)
        self.situations = np.array([alone, 1 - alone - opposed, opposed])
        """3×n×m weights that sum to one: apart from the tag, the picture has no subject among its
        keywords, has some that go with the tag, or has a rival of it."""


@dataclass(frozen=True)
class Owner:
    gives: np.ndarray
    """3×m: in each of the situations of `GivenTags`, the chance that a true tag is given."""
    slips: np.ndarray
    """m: the chance that a false tag is given to a picture that has keywords."""
    confusion: np.ndarray
    """m×m: the chance that a picture which shows the row's tag is given the column's rival."""

    @classmethod
    def estimate(cls, tags: GivenTags, beliefs: np.ndarray) -> "Owner":
        """Takes the n×m probabilities that the tags are true."""
        right = tags.given * beliefs
        offered, taken = (np.einsum("snm,nm->sm", tags.situations, v) for v in (beliefs, right))
        overall = (taken.sum(1, keepdims=True) + 0.5) / (offered.sum(1, keepdims=True) + 1)
        gives = (taken + PRIOR_PICTURES * overall) / (offered + PRIOR_PICTURES)

        uses, true = tags.marks.sum(0), tags.tagged @ beliefs
        errors, false = uses - right.sum(0), (tags.tagged.sum() - true).clip(0)
        usual = (errors.sum() + 0.2) / (uses.sum() + 2) * (uses + uses.mean() + 1) / 2
        slips = ((errors + usual) / (2 * false + 2)).clip(1e-6, 0.9)
        mistaken = (tags.marks.T @ beliefs).T * tags.rivals
        confusion = (mistaken + 3 * PRIOR_PICTURES * slips) / (true[:, None] + 3 * PRIOR_PICTURES)
        return cls(gives, slips, confusion.clip(max=0.9))

    def giving(self, tags: GivenTags) -> np.ndarray:
        """Returns the n×m chances that each tag is given if it is true."""
        return np.einsum("snm,sm->nm", tags.situations, self.gives)

    def posterior(self, tags: GivenTags, shown: np.ndarray, jobs: int = 1) -> np.ndarray:
        """Returns the n×m probabilities `shown`, updated by Bayes' rule for what the owner gave.

        A true tag explains why it was given, and why a rival was that the owner confuses with it.
        """
        gives, given, rivals = self.giving(tags), tags.given, tags.rivals
        if_given = rivals * np.log(self.confusion / self.slips)
        if_not = rivals * np.log((1 - self.confusion) / (1 - self.slips))
        explained, if_none = tags.marks @ (if_given - if_not).T, if_not.sum(1)

        def update(rows: slice) -> tuple[np.ndarray]:
            ratios = np.where(given[rows] > 0, gives[rows] / self.slips, 1 - gives[rows])
            ratios *= np.exp((explained[rows] + tags.tagged[rows, None] * if_none).clip(-20, 20))
            return (weigh(shown[rows], ratios, rivals),)

        return stack_blocks(update, len(shown), BLOCK, jobs)[0]


def fit_owner(tags: GivenTags, beliefs: np.ndarray, shown: np.ndarray, jobs: int) -> Measurements:
    """Yields the fields of the `Owner` after some steps from these first `beliefs`."""
    owner = Owner.estimate(tags, beliefs)
    for _ in range(STEPS - 1):
        owner = Owner.estimate(tags, owner.posterior(tags, shown, jobs))
    yield from vars(owner).items()


@dataclass(frozen=True)
class Mistakes:
    """The owner's expected mistakes with each of m tags, by the final probabilities."""

    uses: np.ndarray
    wrong: np.ndarray
    missed: np.ndarray
    in_place_of: np.ndarray
    """The tag in whose place this one is most often given."""
    swaps: np.ndarray
    """How often that is."""

    @classmethod
    def of(cls, given: np.ndarray, chances: np.ndarray) -> "Mistakes":
        """Takes the n×m tags that the owner gave, and the probabilities that they are true."""
        wrong, missed = given * (1 - chances), (1 - given) * chances
        shared = missed / np.maximum(missed.sum(1, keepdims=True), 1)
        by_tag = np.ascontiguousarray(wrong.T)
        swaps = np.array([np.minimum(one[one > 0, None], shared[one > 0]).sum(0) for one in by_tag])
        return cls(given.sum(0), wrong.sum(0), missed.sum(0), swaps.argmax(1), swaps.max(1))
