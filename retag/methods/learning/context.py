"""The measurements that set what a picture seems to show against what its owner said."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from retag.methods.learning.looks import lead
from retag.methods.learning.network import Measurements, log_odds_of, probabilities
from retag.methods.learning.owner import GivenTags, Owner
from retag.methods.learning.rates import rates_of_giving
from retag.methods.learning.totals import Totals

HOURS = 4
"""The day is cut into spans of so many hours, twice, with the cuts of one halfway in the other."""


@dataclass(frozen=True)
class Keywords:
    """What the owner says of n pictures."""

    given: np.ndarray
    """n×m float32: 1 where the picture has the tag."""
    hints: sparse.csr_array
    """n×h: the keywords that are not scored, and serve only as evidence."""
    hours: np.ndarray
    """The hour of day by the camera's clock, or NaN."""

    @cached_property
    def marks(self) -> sparse.csr_array:
        """The same as `given`."""
        return sparse.csr_array(self.given > 0, dtype=np.float32)

    def of_tags(self, kept: np.ndarray) -> "Keywords":
        """Returns the keywords with only the tags `kept` (m booleans). The others become hints."""
        hints = sparse.hstack([self.hints, self.marks[:, ~kept]], format="csr")
        return Keywords(self.given.compress(kept, axis=1), hints, self.hours)


def context(
    keywords: Keywords,
    tags: GivenTags,
    visual: np.ndarray,
    beliefs: np.ndarray,
    owner: Owner,
    name_relations: np.ndarray,
    totals: Totals,
) -> Measurements:
    """Takes this round's n×m `visual` log odds, and the last round's `beliefs`."""
    given, marks, rivals, shown = tags.given, tags.marks, tags.rivals, probabilities(visual)
    yield "given", given
    yield "visual", visual
    yield "shown", shown
    yield "visual_lead", lead(visual)
    yield "posterior", log_odds_of(beliefs)
    yield "gives", log_odds_of(owner.giving(tags))
    yield "confused", np.log(shown @ (owner.confusion * rivals) + 1e-4)
    yield "alone", tags.situations[0]
    yield "opposed", tags.situations[2]
    yield "other_keywords", np.log1p(given.sum(1, keepdims=True) - given)
    yield "others_shown", np.log1p(shown.sum(1, keepdims=True) - shown)
    yield "rivals_shown", np.log((shown @ rivals) + 1e-3)
    yield "given_rivals_shown", np.log((marks * shown) @ rivals + 1e-3)
    confirmed = given * shown
    yield "other_keywords_shown", (confirmed.sum(1, keepdims=True) - confirmed).clip(0, 2)
    yield "like_a_keyword", (marks @ name_relations[0]) ** 0.25
    yield "narrower_keyword", (marks @ name_relations[1]).clip(0, 1)
    yield from totals.of_all("habits", _habits(tags, shown, beliefs, owner)).items()
    yield from (rates := dict(rates_of_giving(given, visual, totals))).items()
    expected = rates["rate"] * tags.tagged[:, None]
    yield from _company("keywords", marks, marks, expected, totals)
    yield from _company("hints", keywords.hints, marks, expected, totals)
    yield from _company("hours", _spans(keywords.hours), marks, expected, totals)


def _habits(tags: GivenTags, shown: np.ndarray, beliefs: np.ndarray, owner: Owner) -> Measurements:
    """Yields how the owner treats each tag, and the whole library."""
    given, tagged, uses = tags.given, tags.tagged[:, None], tags.marks.sum(0)
    yield "uses", np.log1p(uses)
    yield "slips", np.log(owner.slips)
    yield "library_slips", np.log(((given * (1 - beliefs)).sum() + 0.2) / (uses.sum() + 2))
    yield "library_share_tagged", tagged.mean()
    yield "library_share_of_rare_tags", np.mean(5 / (uses + 5))
    yield "library_keywords_a_picture", np.log((uses.sum() + 1) / (tagged.sum() + 1))
    yield from _disagreements("doubted", given, shown * tagged, tagged, uses)
    yield from _disagreements("missed", tagged - given, (1 - shown) * tagged, tagged, None)
    for name, gives in zip(("alone", "beside_others", "opposed"), owner.gives, strict=True):
        yield f"library_gives_{name}", log_odds_of(gives.mean())
    opposed = (given * tags.situations[2]).sum()
    yield "library_share_opposed", np.log(opposed / (uses.sum() + 1) + 0.01)


def _disagreements(
    name: str, said: np.ndarray, chance: np.ndarray, tagged: np.ndarray, uses: np.ndarray | None
) -> Measurements:
    """Yields how often the owner `said` what has little `chance` by the looks, at three levels.

    It is a share of the `uses`, or else of such cells. The excess is over what a faultless owner
    would show, if the chances were calibrated.
    """
    plainly = np.square(1 - chance) * tagged
    for level in range(3):
        seen, usual = (np.einsum("nm,nm->m", values, plainly) for values in (said, chance))
        whole = plainly.sum(0) if uses is None else uses
        overall = (seen.sum() + 0.3) / (whole.sum() + 5)
        yield f"library_{name}_{level}", np.log(overall)
        yield f"library_{name}_{level}_excess", np.log((seen.sum() + 1) / (usual.sum() + 1))
        if level < 2:
            yield f"{name}_{level}", np.log((seen + 2 * overall) / (whole + 2))
            plainly = np.square(np.square(np.square(plainly.clip(1e-4, 1))))


def _company(
    name: str,
    shared: sparse.csr_array,
    given: sparse.csr_array,
    expected: np.ndarray,
    totals: Totals,
) -> Measurements:
    """Yields how much more, and how much less, each tag is given to the other pictures that have
    one of the n×h `shared` marks too, than their looks lead one to expect.
    """
    seen, usual = totals(
        name, lambda: np.array([(shared.T @ given).toarray(), shared.T @ expected])
    )
    is_other = 1 - np.eye(*seen.shape, dtype=np.float32) if shared is given else 1
    lacking, having = (
        np.log(((seen - itself).clip(0, np.inf) + 0.7) / (usual + 0.7)) * is_other
        for itself in (0, int(totals.is_learning))
    )
    cells = given.nonzero()
    for direction, sign in (("for", 1), ("against", -1)):
        lifts, if_having = (shared @ (sign * lift).clip(0, np.inf) for lift in (lacking, having))
        lifts[cells] = if_having[cells]
        yield f"{name}_{direction}", np.sqrt(lifts)


def _spans(hours: np.ndarray) -> sparse.csr_array:
    """Returns a column for each span of the day, with 1 for the pictures that were taken in it."""
    since = (hours[:, None] - np.arange(0, 24, HOURS / 2)) % 24
    return sparse.csr_array(since < HOURS, dtype=np.float32)
