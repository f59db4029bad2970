"""Add the tags that are likely true, and remove those that are very likely false."""

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit, logit

from retag.methods.decisions import Decision
from retag.methods.decisions.calibration import step_of
from retag.methods.problem import Model
from retag.system.blocks import Matrix, map_blocks

LEAST_SKILL = 0.8
OFTEN, MOST_OUTLIERS = 0.2, 0.1
WRONG = 0.15
"""The share of the owner's tags that is taken to be wrong before the picture is seen."""
TYPICAL_ODDS = 4.0
"""That a tag is true of an untagged photo which scores like a typical tagged one. The odds grow
with a power of the rate at which such photos are tagged."""
HABIT, EVEN = (0.13, 0.26), (0.4, 0.8)
"""The odds are even where that rate is `EVEN` of the typical one, between an owner who tags these
shares of typical photos. One who tags seldom picks what is prominent, and passes over far more."""
SELDOM = 0.4
"""Where the owner tags more than this share of typical photos, no tag is itself a sign."""


def decide_likely(
    scores: Matrix, given: sparse.csr_array, model: Model, confidence: float, jobs: int
) -> Decision:
    """Add above `confidence`. Remove only where the risk of an error is half as large."""
    visible = is_visible(model)
    odds, power = _log_odds_true(model, visible)
    tags = np.arange(given.shape[1])
    clues = model["clues"][model["clues"] < len(tags)]

    def decide(block: slice) -> tuple[sparse.csr_array, sparse.csr_array]:
        own = given[block]
        tagged = own.toarray() > 0
        steps = step_of(scores[block] / model["scale"] - np.float32(model["owner"]) * tagged)
        true = expit(odds[tags, steps] + power * (own[:, clues] @ model["rivals"].T))
        false = expit(model["doubt"][tags, steps] + np.float32(logit(WRONG)))
        add = true * (visible & ~tagged & (true > confidence))
        remove = false * (visible & tagged & (false > (1 + confidence) / 2))
        return sparse.csr_array(add), sparse.csr_array(remove)

    parts = zip(*map_blocks(decide, given.shape[0], 4096, jobs), strict=True)
    add, remove = (sparse.vstack(part, format="csr") for part in parts)
    return Decision(add, remove, model["skill"], visible)


def is_visible(model: Model) -> np.ndarray:
    """Whether the pictures show each tag, by more than luck would give with so few uses.

    A subject on half of all photos cannot reach a high AUC, as most of its photos are untagged.
    It is known by being given often, and hardly ever to the photos that look least like it.
    """
    uses = np.maximum(model["uses"], 1)
    beyond_luck = model["skill"] - 0.5 > 3 / np.sqrt(12 * uses)
    widespread = (model["typical"] > OFTEN) & (model["outliers"] / uses < MOST_OUTLIERS)
    return beyond_luck & ((model["skill"] > LEAST_SKILL) | widespread)


def _log_odds_true(model: Model, visible: np.ndarray) -> tuple[np.ndarray, float]:
    """m×steps, for a photo that the owner did not give the tag; and the power of the rate."""
    typical = np.clip(model["typical"], 1e-6, 0.999)[:, None]
    even = np.interp(np.median(typical[visible]) if visible.any() else 0, HABIT, EVEN)
    power = float(-np.log(TYPICAL_ODDS) / np.log(even))
    odds = power * np.log(np.maximum(model["rate"], 1e-9) / (even * typical))
    odds += np.log(np.minimum((1 - typical) / (1 - SELDOM), 1))
    for tag in np.flatnonzero((model["accepted"] + model["rejected"]).any(1)):
        odds[tag] += _shift(odds[tag], model["accepted"][tag], model["rejected"][tag])
    return odds.astype(np.float32), power


def _shift(odds: np.ndarray, accepted: np.ndarray, rejected: np.ndarray) -> float:
    """How far the verdicts show a tag's log odds to be off, under a standard normal prior."""
    shifts = np.linspace(-4, 4, 81)
    shifted = np.clip(odds, -4, 4) + shifts[:, None]
    fit = log_expit(shifted) @ accepted + log_expit(-shifted) @ rejected
    return shifts[np.argmax(fit - shifts**2 / 2)]
