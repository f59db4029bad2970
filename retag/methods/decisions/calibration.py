"""What the owner's own tags say about a score: curves from which chances can be read.

Evidence is in units where the mean photo has 0 and a typical tagged photo 1.
"""

import numpy as np
from scipy import ndimage, optimize, sparse, special

from retag.methods.problem import Model

LOWEST, STEP, STEPS = -3.0, 0.025, 280
"""The curves have a value for each of these steps of evidence."""
SMOOTHING = 0.3
"""The width of the smoothing kernel, for one tagged photo. It narrows with the fifth root."""
SPREAD = 0.8
"""Of rightly tagged photos around their median, in the normal scores of all photos."""


def step_of(evidence: np.ndarray) -> np.ndarray:
    return np.clip((evidence - LOWEST) / STEP, 0, STEPS - 1).astype(np.int16)


def calibrate(
    evidence: np.ndarray,
    first: np.ndarray,
    tagged: np.ndarray,
    said: np.ndarray,
    clues: sparse.csr_array,
) -> Model:
    """Curves and figures for t tags, from t×n arrays. `first` is strictly held out.

    `rate`       t×steps: the share of photos with that evidence that the owner tagged.
    `typical`    its mean over the tagged photos: Elkan and Noto's chance that a true tag is given.
    `doubt`      t×steps: the log odds that such evidence comes from a wrong tag.
    `rivals`     t×clues: the log of how much rarer the tag is beside a clue than looks predict.
    `accepted`, `rejected`   t×steps: the verdicts.
    `skill`, `uses`, `outliers`   the AUC, the tagged photos, and those in the lowest third.
    """
    tags = [_one_tag(*rows, clues) for rows in zip(evidence, first, tagged, said, strict=True)]
    return {name: np.array([tag[name] for tag in tags], np.float32) for name in tags[0]}


def _one_tag(
    evidence: np.ndarray,
    first: np.ndarray,
    tagged: np.ndarray,
    said: np.ndarray,
    clues: sparse.csr_array,
) -> dict[str, np.ndarray | float]:
    steps = step_of(evidence)

    def count(which: np.ndarray) -> np.ndarray:
        return np.bincount(steps[which], minlength=STEPS).astype(float)

    # Reviews go to the photos that score high, so they are no sample of the owner's habits.
    photos, own = count(said == 0), count(tagged & (said == 0))
    width = SMOOTHING / max(own.sum(), 1) ** 0.2 / STEP
    near = ndimage.gaussian_filter1d(photos, width) + 1e-9
    rate = optimize.isotonic_regression(
        ndimage.gaussian_filter1d(own, width) / near, weights=near
    ).x
    seen, expected = (np.stack([tagged, rate[steps]]).astype(np.float32) @ clues) + 1
    ranks = _ranks(first, tagged)
    return {
        "rate": rate,
        "typical": rate @ own / max(own.sum(), 1),
        "doubt": _doubt(photos, own),
        "rivals": np.log(np.minimum((seen + 2 * np.sqrt(seen - 1)) / expected, 1)),
        "accepted": count(said > 0),
        "rejected": count(said < 0),
        "skill": ranks.mean() if len(ranks) > 1 else np.nan,
        "uses": len(ranks),
        "outliers": (ranks < 1 / 3).sum(),
    }


def _ranks(scores: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    """For each tagged photo, the share of the untagged that score lower. Ties count half."""
    others = np.sort(scores[~tagged])
    if not len(others):
        return np.empty(0)
    below, up_to = (np.searchsorted(others, scores[tagged], side) for side in ("left", "right"))
    return (below + up_to) / 2 / len(others)


def _doubt(photos: np.ndarray, own: np.ndarray) -> np.ndarray:
    """A wrong tag falls on any photo alike, and a right one near the tagged photos' median."""
    normal = special.ndtri((np.cumsum(photos) - photos / 2 + 0.5) / (photos.sum() + 1))
    median = max(normal[np.searchsorted(np.cumsum(own), own.sum() / 2)], 0)
    # The log ratio of the two normal densities, with its curve in the far tail left out.
    return (median**2 - 2 * median * np.minimum(normal, median)) / (2 * SPREAD**2)
