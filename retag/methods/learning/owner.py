"""The owner as a stated model: how often each tag is missed, given wrongly, and given for another.

It is estimated by expectation maximisation, as Dawid and Skene (1979) estimate an annotator.
"""

from dataclasses import dataclass

import numpy as np

from retag.methods.learning.rivals import compete, weigh
from retag.methods.learning.totals import Totals

PRIOR_PICTURES = 5
"""A tag's rates tend to the library's, which weigh as much as so many of its pictures."""


def situations(given: np.ndarray, rivals: np.ndarray) -> np.ndarray:
    """Returns 3×n×m weights that sum to one: apart from the tag, the picture has no subject among
    its keywords, has some that go with the tag, or has a rival of it.
    """
    alone = (given.sum(1, keepdims=True) == given).astype(np.float32)
    opposed = np.minimum(given @ rivals, 1)
    return np.array([alone, 1 - alone - opposed, opposed])


@dataclass(frozen=True)
class Owner:
    gives: np.ndarray
    """3×m: in each of the `situations`, the chance that a true tag is given."""
    slips: np.ndarray
    """m: the chance that a false tag is given to a picture that has keywords."""
    confusion: np.ndarray
    """m×m: the chance that a picture which shows the row's tag is given the column's rival."""

    @classmethod
    def estimate(
        cls,
        given: np.ndarray,
        beliefs: np.ndarray,
        situation: np.ndarray,
        rivals: np.ndarray,
        totals: Totals,
    ) -> "Owner":
        """Takes the n×m tags that were given, and the probabilities that they are true."""
        right = given * beliefs
        offered = totals("offered", lambda: np.einsum("snm,nm->sm", situation, beliefs))
        taken = totals("taken", lambda: np.einsum("snm,nm->sm", situation, right))
        overall = (taken.sum(1, keepdims=True) + 0.5) / (offered.sum(1, keepdims=True) + 1)
        gives = (taken + PRIOR_PICTURES * overall) / (offered + PRIOR_PICTURES)

        tagged, wrong = given.max(1), given - right
        uses, errors, true, false = totals(
            "sums",
            lambda: np.array(
                [given.sum(0), wrong.sum(0), tagged @ beliefs, tagged @ (1 - beliefs)]
            ),
        )
        usual = (errors.sum() + 0.2) / (uses.sum() + 2) * (uses + uses.mean() + 1) / 2
        slips = ((errors + usual) / (2 * false + 2)).clip(1e-6, 0.9)
        mistaken = totals("mistaken", lambda: beliefs.T @ given * rivals)
        confusion = (mistaken + 3 * PRIOR_PICTURES * slips) / (true[:, None] + 3 * PRIOR_PICTURES)
        return cls(gives, slips, confusion.clip(max=0.9))

    def giving(self, situation: np.ndarray) -> np.ndarray:
        """Returns the n×m chances that each tag is given if it is true."""
        return np.einsum("snm,sm->nm", situation, self.gives)

    def posterior(
        self, given: np.ndarray, shown: np.ndarray, situation: np.ndarray, rivals: np.ndarray
    ) -> np.ndarray:
        """Returns the n×m probabilities `shown`, updated by Bayes' rule for what the owner gave.

        A true tag explains why it was given, and why a rival was that the owner confuses with it.
        """
        gives = self.giving(situation)
        if_given = rivals * np.log(self.confusion / self.slips)
        if_not = rivals * np.log((1 - self.confusion) / (1 - self.slips))
        explained = given @ (if_given - if_not).T + given.max(1, keepdims=True) * if_not.sum(1)
        ratios = np.where(given > 0, gives / self.slips, 1 - gives)
        return weigh(compete(shown, rivals), ratios * np.exp(explained.clip(-20, 20)), rivals)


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
        swaps = np.array(
            [np.minimum(doubts[doubts > 0, None], shared[doubts > 0]).sum(0) for doubts in wrong.T]
        )
        return cls(given.sum(0), wrong.sum(0), missed.sum(0), swaps.argmax(1), swaps.max(1))
