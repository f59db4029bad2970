"""How much each photo looks like a tag's photos, judged without its own tag."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from retag.methods.learning.recipe import Recipe
from retag.methods.learning.ridge import Basis, Fit, Ridge

FIRM, LOOSE = 3.0, 0.4
"""Multiples of the penalty that best recovers hidden tags. The owner's tags are noisier than the
truth that is sought, so they get more; relearned targets are smoother, so they get less."""
NAME_PRIOR = (1.5, 3)
"""Before any tagged photo is seen, a name sets its photos apart by so many standard deviations,
and that belief weighs as much as so many photos."""


class Looks(NamedTuple):
    first: Fit
    """From the owner's tags. No photo's own tag has any part in its score."""
    final: Fit
    sharp: Fit
    """From the owner's tags, with little smoothing: high where the subject is prominent."""
    level: np.ndarray
    """How much likelier than the mean photo a typical tagged photo was to be tagged."""


class Learner:
    def __init__(self, basis: Basis, penalty: float, recipe: Recipe) -> None:
        self.basis, self.recipe = basis, recipe
        self.firm, self.loose = Ridge(basis, FIRM * penalty), Ridge(basis, LOOSE * penalty)

    def learn(self, tagged: np.ndarray, denied: np.ndarray, names: np.ndarray | None) -> Looks:
        """Fit t tags. `tagged` and `denied` are t×n booleans, and `names` t×d."""
        named = None if names is None else self.basis.along(names)

        def in_units(fit: Fit) -> Fit:
            fit = fit if named is None else _with_name(fit, named, tagged)
            return fit * (1 / _level(fit, tagged))

        marks = tagged.astype(np.float32)
        plain = self.firm.fit(marks)
        first = final = in_units(plain)
        if self.recipe.relearn:
            likely = np.maximum(expit(8 * (first.held_out - 0.5)), marks)
            likely[denied] = -1  # a true negative among photos that look tagged is worth several
            final = in_units(self.loose.fit(likely))
        return Looks(first, final, in_units(self.loose.fit(marks)), _level(plain, tagged))


def _level(fit: Fit, tagged: np.ndarray) -> np.ndarray:
    """The median score of each tag's photos; where that is near chance, a floor."""
    typical = [
        np.median(scores[has]) if has.any() else 4 * scores.std()
        for scores, has in zip(fit.held_out, tagged, strict=True)
    ]
    return np.maximum(typical, 0.5 * fit.held_out.std(1) + 1e-6)


def _with_name(fit: Fit, named: Fit, tagged: np.ndarray) -> Fit:
    """Weigh the fit and the name each by how far it sets the tagged photos apart."""

    def weighed(part: Fit, prior: float) -> Fit:
        spread = part.held_out.std(1) + 1e-9
        apart = part.held_out.sum(1, where=tagged) / spread + prior * NAME_PRIOR[1]
        return part * (np.maximum(apart, 0) / (tagged.sum(1) + NAME_PRIOR[1]) / spread)

    return weighed(fit, 0) + weighed(named, NAME_PRIOR[0])
