"""What the owner's own tags say about a score: curves from which chances can be read.

Evidence is in units where the mean photo has 0 and a typical tagged photo 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, sparse, special

from retag.methods.learning.examples import ranks

LOWEST, STEP, STEPS = -3.0, 0.025, 280
"""The curves have a value for each of these steps of evidence."""
SMOOTHING = 0.3
"""The width of the smoothing kernel, for one tagged photo. It narrows with the fifth root."""
LEAST_SKILL = 0.8
OFTEN, MOST_OUTLIERS = 0.2, 0.1
SPREAD = 0.8
"""Of rightly tagged photos around their median, in the normal scores of all photos."""


def step_of(evidence: np.ndarray) -> np.ndarray:
    return np.clip((evidence - LOWEST) / STEP, 0, STEPS - 1).astype(np.int16)


@dataclass(frozen=True)
class Curves:
    """A row for each tag."""

    rate: np.ndarray
    """For each step: the share of photos with that evidence that the owner tagged."""
    typical: np.ndarray
    """Its mean over the tagged photos: Elkan and Noto's chance that a true tag is given."""
    doubt: np.ndarray
    """For each step: the log odds that such evidence comes from a wrong tag."""
    rivals: np.ndarray
    """For each clue: the log of how much rarer the tag is beside it than looks predict."""
    skill: np.ndarray
    """The held-out AUC."""
    uses: np.ndarray
    outliers: np.ndarray
    """The tagged photos that score in the lowest third."""

    @property
    def visible(self) -> np.ndarray:
        """Whether the pictures show the tag, by more than luck would give with so few uses.

        A subject on half of all photos cannot reach a high AUC, as most of its photos are untagged.
        It is known by being given often, and hardly ever to the photos that look least like it.
        """
        uses = np.maximum(self.uses, 1)
        beyond_luck = self.skill - 0.5 > 3 / np.sqrt(12 * uses)
        widespread = (self.typical > OFTEN) & (self.outliers / uses < MOST_OUTLIERS)
        return beyond_luck & ((self.skill > LEAST_SKILL) | widespread)


def calibrate(
    evidence: np.ndarray, first: np.ndarray, tagged: np.ndarray, clues: sparse.csr_array
) -> Curves:
    """From t×n arrays, of which `first` is strictly held out."""
    tags = [_one_tag(*rows, clues) for rows in zip(evidence, first, tagged, strict=True)]
    return Curves(*(np.array(part, np.float32) for part in zip(*tags, strict=True)))


def _one_tag(
    evidence: np.ndarray, first: np.ndarray, tagged: np.ndarray, clues: sparse.csr_array
) -> tuple[np.ndarray | float, ...]:
    steps = step_of(evidence)
    photos, own = (np.bincount(s, minlength=STEPS).astype(float) for s in (steps, steps[tagged]))
    width = SMOOTHING / max(own.sum(), 1) ** 0.2 / STEP
    near = ndimage.gaussian_filter1d(photos, width) + 1e-9
    rate = optimize.isotonic_regression(
        ndimage.gaussian_filter1d(own, width) / near, weights=near
    ).x
    seen, expected = (np.stack([tagged, rate[steps]]).astype(np.float32) @ clues) + 1
    rivals = np.log(np.minimum((seen + 2 * np.sqrt(seen - 1)) / expected, 1))
    typical, ranked = rate @ own / max(own.sum(), 1), ranks(first, tagged)
    skill = ranked.mean() if len(ranked) > 1 else np.nan
    return rate, typical, _doubt(photos, own), rivals, skill, len(ranked), (ranked < 1 / 3).sum()


def _doubt(photos: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A wrong tag falls on any photo alike, and a right one near the tagged photos' median."""
    normal = special.ndtri((np.cumsum(photos) - photos / 2 + 0.5) / (photos.sum() + 1))
    median = max(normal[np.searchsorted(np.cumsum(own), own.sum() / 2)], 0)
    # The log ratio of the two normal densities, with its curve in the far tail left out.
    return (median**2 - 2 * median * np.minimum(normal, median)) / (2 * SPREAD**2)
