"""The owner's habits: how thorough they are, and which keywords they give together or never do.

They are found by setting the owner's keywords against what the pictures seem to show. Pictures
with no keyword at all are left out, since the owner has not come to them yet.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, sparse

from retag.methods.learning.network import Measurements

LOWEST, HIGHEST, STEPS = -8.0, 6.0, 28
"""The owner's rate of giving a tag is counted in so many steps of visual log odds."""
TYPICAL_THOROUGHNESS = 0.4
"""What is assumed of an owner who has given few keywords."""


@dataclass(frozen=True)
class Keywords:
    """The owner's keywords on n pictures."""

    given: np.ndarray
    """n×m booleans."""
    hints: sparse.csr_array
    """n×h: the keywords that are not scored, and serve only as evidence."""

    def __getitem__(self, pictures: slice | np.ndarray) -> "Keywords":
        return Keywords(self.given[pictures], self.hints[pictures])

    def counts(self) -> np.ndarray:
        """Returns n×1: how many keywords each picture has."""
        return (self.given.sum(1) + self.hints.sum(1)).astype(np.float32)[:, None]

    def all(self) -> sparse.csr_array:
        """Returns n×(m + h): the tags, and then the hints."""
        given = sparse.csr_array(self.given, dtype=np.float32)
        return sparse.hstack([given, self.hints], format="csr", dtype=np.float32)


@dataclass(frozen=True)
class Habits:
    rates: np.ndarray
    """m × steps: the share of pictures with those visual log odds that were given the tag."""
    of_tags: Measurements

    @classmethod
    def learn(cls, keywords: Keywords, log_odds: np.ndarray, shown: np.ndarray) -> "Habits":
        """Takes the n×m visual log odds, and the probabilities `shown` that they stand for."""
        counts = keywords.counts()[:, 0]
        tagged, everywhere = counts > 0, shown.sum(0)
        given, shown, counts = keywords.given[tagged], shown[tagged], counts[tagged]
        uses, clear = given.sum(0, dtype=np.float32), shown**3
        offered, taken = clear.sum(0), clear.sum(0, where=given)
        overall = (taken.sum() + 2 * TYPICAL_THOROUGHNESS) / (offered.sum() + 2)
        thoroughness = (taken + 2 * overall) / (offered + 2)
        agreement = shown.sum(0, where=given)
        doubted = ((1 - shown) ** 8).sum(0, where=given)
        visible = (agreement**2 / (uses + 2) ** 2).astype(np.float32)
        beside_another = clear * np.minimum(shown.sum(1, where=given)[:, None] - given * shown, 1)
        # A careful owner misses one clear case in a hundred, and a keen one twenty.
        evident = clear**2
        chances, misses = evident.sum(0), evident.sum(0, where=~given)
        missed = (misses.sum() + 0.5) / (chances.sum() + 2)
        tag_missed = (misses + missed) / (chances + 1)
        votes = np.minimum(chances, 5)
        of_tags = {
            "log_missed": np.log(tag_missed + 0.01),
            "library_log_missed": np.log(missed + 0.01),
            "library_log_missed_of_a_tag": np.log(
                (votes @ tag_missed + 0.3) / (votes.sum() + 1) + 0.01
            ),
            "uses": np.log1p(uses),
            "thoroughness": thoroughness,
            "agreement": (agreement + 0.5) / (uses + 1),
            "doubted_share": doubted / (uses + 1),
            "shown_per_use": np.log((shown.sum(0) + 1) / (uses + 1)),
            "share_shown": np.log((everywhere + 1) / (len(tagged) + 10)),
            "library_thoroughness": overall,
            "library_thoroughness_beside_another": (beside_another.sum(where=given) + 0.2)
            / (beside_another.sum() + 2),
            "library_doubted_share": (visible @ doubted + 0.3) / (visible @ uses + 10),
            "library_agreement": (agreement.sum() + 1) / (uses.sum() + 2),
            "library_share_tagged": tagged.mean(),
            "library_share_with_several": ((given.sum(1) > 1).sum() + 1) / (len(given) + 4),
        }
        of_tags = {name: np.asarray(value, np.float32) for name, value in of_tags.items()}
        return cls(_rates(given, log_odds[tagged], thoroughness), of_tags)

    def posterior(self, keywords: Keywords, shown: np.ndarray) -> np.ndarray:
        """Returns n×m `shown`, updated by Bayes' rule for whether the owner gave each tag."""
        passed_over = np.where(keywords.counts() > 0, 1 - self.of_tags["thoroughness"], 1)
        likelihood = np.where(keywords.given, np.float32(20), passed_over)
        return shown * likelihood / (shown * likelihood + 1 - shown + np.float32(1e-6))

    def implied_share(self, rate: np.ndarray) -> np.ndarray:
        """Returns the share of pictures that truly show a tag, from the n×m result of `rate`.

        It holds for an owner who misses every true tag alike (Elkan and Noto, 2008).
        """
        thoroughness = np.maximum(
            self.of_tags["thoroughness"], self.of_tags["library_thoroughness"]
        )
        return np.minimum(rate / thoroughness, 1)

    def rate(self, log_odds: np.ndarray) -> np.ndarray:
        """Returns, for n×m visual log odds, how often the owner gave the tag to such pictures."""
        position = _position(log_odds)
        below = position.astype(np.intp) + (STEPS + 1) * np.arange(len(self.rates))
        low, high = self.rates.take(below), self.rates.take(below + 1)
        return low + (high - low) * (position - np.floor(position))


@dataclass(frozen=True)
class Company:
    """How the tags go with each other, and with the hints."""

    uses: np.ndarray
    """m + h counts."""
    together: np.ndarray
    """m×m: the pictures that were given both."""
    expected: np.ndarray
    """m×m: the same, as the looks of the pictures of the row's tag would lead one to expect."""
    likeness: np.ndarray
    """m×m: the cosine of the mean pictures of two tags."""
    lifts: np.ndarray
    """(m + h) × m: on the pictures of the row's keyword, the sum of the column's probabilities
    above their mean."""
    means: np.ndarray

    @classmethod
    def learn(
        cls, keywords: Keywords, rates: np.ndarray, shown: np.ndarray, likeness: np.ndarray
    ) -> "Company":
        """Takes the n×m results of `Habits.rate`, and the visual probabilities."""
        every, tags = keywords.all(), keywords.given.shape[1]
        given, uses, means = every[:, :tags], every.sum(0), shown.mean(0)
        lifts = every.T @ shown - uses[:, None] * means
        return cls(uses, (given.T @ given).toarray(), given.T @ rates, likeness, lifts, means)

    def measure(self, keywords: Keywords, shown: np.ndarray, is_library: bool) -> Measurements:
        """Returns what each picture's other keywords say for and against each tag."""
        given, counts = keywords.given, keywords.counts()
        pictures, others = given.nonzero()
        own = given[pictures] * np.float32(is_library)
        is_other = others[:, None] != np.arange(given.shape[1])
        together = self.together[others] - own
        other_uses = self.uses[others, None] - np.float32(is_library)
        seldom = (together + 0.5) / (self.expected[others] + 0.5)
        apart = (1 - 4 * together / (np.minimum(other_uses, self.uses[: own.shape[1]]) + 1)).clip(0)
        seen = shown[pictures, others][:, None]
        pairs = {
            "support": together / (other_uses + 2),
            "avoidance": -np.log(seldom),
            "rival_likeness": apart * self.likeness[others],
            "rival_shown": apart * seen * self.likeness[others].clip(0.05) ** 0.5,
            "other_shown": seen,
            "other_doubted": apart * (1 - seen),
        }
        measured = {}
        rows, starts = np.unique(pictures, return_index=True)
        for name, values in pairs.items():
            measured[name] = np.zeros_like(shown)
            measured[name][rows] = np.maximum.reduceat(values * is_other, starts).clip(0)
        weighted = keywords.all() * (1 / (self.uses + 5)).astype(np.float32)
        context = sparse.csr_array(weighted) @ self.lifts
        context -= given * (self.lifts.diagonal() / (self.uses[: given.shape[1]] + 5))
        if is_library:
            weight = weighted.sum(1)[:, None] - given / (self.uses[: given.shape[1]] + 5)
            context -= weight * (shown - self.means)
        other_keywords = counts - given
        return measured | {
            "context": context / np.sqrt(np.maximum(other_keywords, 1)),
            "has_other_keywords": np.minimum(other_keywords, 1),
            "other_keywords": np.log1p(other_keywords),
        }


def _position(log_odds: np.ndarray) -> np.ndarray:
    return ((log_odds - LOWEST) * np.float32(STEPS / (HIGHEST - LOWEST))).clip(0, STEPS - 1e-3)


def _rates(given: np.ndarray, log_odds: np.ndarray, thoroughness: np.ndarray) -> np.ndarray:
    """Return m × steps: how often the owner gave each tag, at each step of visual log odds.

    Where few pictures have such log odds, the rate tends to what `thoroughness` implies.
    """
    tags = given.shape[1]
    steps = (_position(log_odds) + 0.5).astype(np.intp) + (STEPS + 1) * np.arange(tags)
    offered, taken = (
        ndimage.gaussian_filter1d(
            np.bincount(own, minlength=tags * (STEPS + 1)).reshape(tags, -1).astype(np.float32), 1.5
        )
        for own in (steps.ravel(), steps[given])
    )
    implied = thoroughness[:, None] / (1 + np.exp(-np.linspace(LOWEST, HIGHEST, STEPS + 1)))
    return ((taken + implied / 2) / (offered + 1 / 2)).astype(np.float32)
