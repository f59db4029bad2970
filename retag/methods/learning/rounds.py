"""The scorer's reasoning, in rounds: what the other pictures are believed to show teaches the next.

In each round a network says what a picture shows without reading its keywords (`looks.py`), and a
model of the owner turns that into beliefs (`owner.py`). A last network then weighs the looks
against the keywords (`context.py`). The fit drives the same code, and trains each network in turn.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from retag.methods.learning.context import Keywords, context
from retag.methods.learning.looks import first_looks, later_looks, name_trust
from retag.methods.learning.network import Scorer, Table, log_odds_of, probabilities
from retag.methods.learning.owner import GivenTags, Owner, fit_owner
from retag.methods.learning.rates import rates_of_giving
from retag.methods.learning.rivals import compete, find_rivals, weigh
from retag.methods.learning.totals import Totals
from retag.methods.learning.views import View

ROUNDS = 2
FIRST_TRUST = 3
"""What the owner's word adds to the log odds, before anything is known of the owner."""
IMPLIED = 1
"""What a keyword such as `horse` adds to the log odds of a broader one such as `animal`."""
HEDGE = 0.3
"""The owner's model has this share in the final log odds. It errs on other collections than the
last network does."""
FEW_KEYWORDS = 5
"""With no keywords there is no owner to weigh. The last network counts half with so many."""
PLAUSIBLE = -5.0
"""Only cells with such log odds at first sight, or with a given tag, are measured again."""
CELLS_AGAIN, TAGS_AGAIN = 1_000_000, 150
"""In a large library, each picture has only its share of so many such cells, or else so many."""


@dataclass(frozen=True)
class Outside:
    """What is known of n pictures from elsewhere, as `Problem` has it."""

    evidence: np.ndarray | None = None
    clarity: np.ndarray | None = None

    def applied(self, visual: np.ndarray, shares: np.ndarray, rivals: np.ndarray) -> np.ndarray:
        """Returns n×m `visual` log odds, faded towards the tags' `shares` and then updated."""
        if self.clarity is not None:
            visual = visual + np.float32(1 - self.clarity[:, None]) * (log_odds_of(shares) - visual)
        if self.evidence is None:
            return visual
        return log_odds_of(weigh(probabilities(visual), np.exp(self.evidence), rivals))


class Opinion(NamedTuple):
    chances: np.ndarray
    """n×m: that each tag is true."""
    first_sight: np.ndarray
    """n×m log odds that rest on none of the picture's own keywords."""


Run = Generator[Table, np.ndarray, Opinion]
"""Yields the table for each network in turn, and is sent its log odds for the table's cells."""


def reason(view: View, keywords: Keywords, outside: Outside, totals: Totals) -> Run:
    given, marks, jobs = keywords.given, keywords.marks, view.basis.jobs
    view = view.trusting(totals("trust", partial(name_trust, view, given)))
    first = Table(first_looks(view, given, totals.under("first")), np.ones(given.shape, bool))
    opening = (yield first).reshape(given.shape)
    most = int(totals("most", lambda: np.array(max(CELLS_AGAIN // len(given), TAGS_AGAIN))))
    is_plausible = _plausible(opening, given, most)
    first_seen = [(name, values.reshape(given.shape)) for name, values in first.of_cells.items()]
    first_seen += [*first.of_tags.items(), ("opening", opening)]
    shares = totals("shares", lambda: (given.sum(0) + 0.5) / (given.max(1).sum() + 1))
    is_kind_of = view.name_relations[1]
    unrelated = (1 - is_kind_of) * (1 - is_kind_of.T)

    visual, beliefs = opening, probabilities(opening + FIRST_TRUST * given)
    for number in range(ROUNDS + 1):
        kept = totals.under(f"round{number}")
        rivals = kept("rivals", partial(find_rivals, given, beliefs)) * unrelated
        visual, tags = outside.applied(visual, shares, rivals), GivenTags(given, marks, rivals)
        shown = compete(probabilities(visual), rivals)
        owner = Owner(**kept.of_all("owner", fit_owner(tags, beliefs, shown, jobs)))
        beliefs = owner.posterior(tags, shown, jobs)
        if number < ROUNDS:
            looks = later_looks(view, given, beliefs, rivals, kept.under("looks"))
            # A picture's own rate would betray its keywords, so only those of whole tags are read.
            rates = (pair for pair in rates_of_giving(given, visual, Totals()) if pair[1].ndim < 2)
            measured = chain(first_seen, looks, kept.of_all("rates", rates).items())
            table, visual = Table(measured, is_plausible), opening.copy()
            visual.put(table.cells, (yield table))

    measurements = context(keywords, tags, visual, beliefs, owner, view.name_relations, kept)
    table = Table(measurements, is_plausible | _plausible(visual, given, most) | (given > 0))
    final = yield table
    hedge = HEDGE if outside.evidence is None else 1 / 2  # the fit has no outside evidence
    hedge += (1 - hedge) * FEW_KEYWORDS / (FEW_KEYWORDS + totals("keywords", given.sum))
    log_odds = log_odds_of(beliefs)
    log_odds.put(table.cells, final + hedge * (log_odds.take(table.cells) - final))
    beliefs = probabilities(log_odds + IMPLIED * (marks @ is_kind_of).clip(0, 1))
    return Opinion(compete(beliefs, rivals), opening)


def _plausible(log_odds: np.ndarray, given: np.ndarray, most: int) -> np.ndarray:
    """Returns the n×m cells to measure again: at `most` so many a picture, beside its keywords."""
    if log_odds.shape[1] <= most:
        return log_odds > PLAUSIBLE
    last = np.partition(log_odds, -most)[:, -most, None]
    return (log_odds > PLAUSIBLE) & ((log_odds >= last) | (given > 0))


def answered(run: Run, scorer: Scorer, jobs: int) -> Opinion:
    """Takes a run to its end, with the answers of these networks."""
    table = next(run)
    try:
        for network in scorer:
            table = run.send(network.log_odds(table, jobs))
    except StopIteration as finished:
        return finished.value
    raise ValueError("the scorer has too few networks")
