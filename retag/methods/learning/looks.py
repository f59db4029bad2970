"""The measurements that say whether a picture shows a tag. None reads that picture's keywords.

A picture's own measurements leave its keywords out, so a wrong tag does not vouch for itself. Those
of a whole tag do not: a network would read from their difference whether the tag was given.
"""

import numpy as np
from scipy.special import expit

from retag.methods.learning.mixture import two_groups
from retag.methods.learning.network import Measurements
from retag.methods.learning.text import TRAITS
from retag.methods.learning.totals import Totals
from retag.methods.learning.views import View

SHARP, SMOOTH = 0.7, 12.0
"""The penalties of two ridge regressions: one for fine distinctions, and one for few examples."""
FITS, STANDS_OUT, PRIOR_TRUST = 1.5, 0.8, 2.5
"""A name fits a picture from this similarity on, or from so many deviations above its mean. With
no examples, it means what it says with these log odds."""


def first_looks(view: View, given: np.ndarray, totals: Totals) -> Measurements:
    """Yields what the names and the owner's n×m examples say."""
    tagged = given.max(1, keepdims=True)
    reached = totals("tagged", tagged.sum) + 1
    uses = totals("uses", lambda: given.sum(0))
    # A picture with no keywords is no example of what a tag is not.
    targets = given + (1 - tagged) * uses / reached
    sharp, smooth = view.basis.regress(targets, (SHARP, SMOOTH), totals)
    yield "probe", (sharp * totals("pictures", lambda: np.array(len(given))) + uses) / reached
    yield "examples", np.log1p(uses)
    yield "share_given", np.log((uses + 0.5) / (reached + 20))
    yield from zip(TRAITS, view.name_traits, strict=True)
    yield "background_similarity", view.fits["background_similarity"]
    yield "best_name", (best_name := best_name_fit(view))
    yield from _compared("best_name", best_name, given, totals)
    yield from _compared("smooth_probe", smooth, given, totals)


def later_looks(
    view: View, given: np.ndarray, beliefs: np.ndarray, rivals: np.ndarray, totals: Totals
) -> Measurements:
    """Yields what the last round's n×m `beliefs` about the other pictures say, and the names."""
    yield from view.fits.items()
    closest = view.closeness.max(1, keepdims=True).clip(0)
    yield "nearest_picture", closest
    examples = totals("examples", lambda: given[view.references])
    yield "nearest_example", (nearest := view.nearest(examples))
    yield "nearest_example_gap", nearest - closest
    known = totals("beliefs", lambda: beliefs[view.references])
    yield "close_votes", view.votes(known, sharpness=16)
    yield "wide_votes", np.log(view.votes(known, sharpness=3) + 0.01)

    sharp, smooth = view.basis.regress(beliefs, (SHARP, SMOOTH), totals.under("ridge"))
    shares = totals("shares", lambda: beliefs.mean(0))
    sharp += shares
    yield "share_believed", np.log(shares + 0.002)
    yield "relearned", sharp
    yield "relearned_lead", lead(sharp)
    yield "relearned_of_rivals", sharp.clip(0) @ rivals
    yield "believed_rivals", np.log1p(rivals.sum(0))
    best_name = best_name_fit(view)
    mean_fit = totals("mean_fit", lambda: best_name.mean(0))
    yield "mean_name", mean_fit
    yield "name_lead", lead(best_name - 0.7 * mean_fit)
    yield "name_of_neighbours", view.votes(totals("fits", lambda: best_name[view.references]), 8)
    yield "name_of_examples", totals("name_of_examples", lambda: _weighted_mean(best_name, given))
    yield "has_windows", np.array(view.fits["window_gain"].any())
    standardised = {}
    for name, values in (("name", best_name), ("relearned", sharp), ("smooth", smooth)):
        measured = dict(_compared(f"believed_{name}", values, beliefs, totals))
        standardised[name] = measured[f"believed_{name}_z"]
        yield from measured.items()
    yield "smooth_lead", lead(standardised["smooth"])
    yield from two_groups(standardised["name"] + standardised["smooth"], shares, totals)
    agreement = totals("agreement", lambda: (standardised["name"] * standardised["smooth"]).mean(0))
    yield "name_agrees_with_examples", agreement

    uses = totals("uses", lambda: given.sum(0))
    fits = best_name - view.fits["background_similarity"] / 2 > FITS
    offered = totals("offered", lambda: given.max(1) @ fits)
    taken = totals("taken", lambda: (given * fits).sum(0))
    overall = (taken.sum() + 1) / (offered.sum() + 4)
    yield "given_where_name_fits", (taken + overall) / (offered + 1)
    yield "library_given_where_name_fits", overall
    yield "library_share_of_rare_tags", np.mean(5 / (uses + 5))
    yield "library_tags_a_picture", np.log(shares.sum() + 0.1)


def name_trust(view: View, given: np.ndarray) -> np.ndarray:
    """Returns, for each tag, how likely its name means what it says, and not a pet or a folder.

    Each example speaks for the name if it fits well, or better than the other pictures do.
    """
    fits = best_name_fit(view)
    margins = np.maximum(fits - FITS, (fits - fits.mean(0)) / (fits.std(0) + 1e-6) - STANDS_OUT)
    return expit(PRIOR_TRUST + np.einsum("nm,nm->m", given, margins.clip(-0.7, 1.4)))


def best_name_fit(view: View) -> np.ndarray:
    """Returns how well each name fits, on the whole picture, in a window, or by a kind of it."""
    fits = view.fits
    return fits["name"] + np.maximum(fits["window_gain"], fits["narrower_gain"].clip(0))


def lead(values: np.ndarray) -> np.ndarray:
    """Returns how far each entry is above the best other one in its row; 0 if there is none."""
    if values.shape[1] < 2:
        return np.zeros_like(values)
    rows, best = np.arange(len(values)), values.argmax(1)
    leads = values - values[rows, best, None]
    leads[rows, best] = -np.inf
    leads[rows, best] = -leads.max(1)
    return leads


def _compared(name: str, values: np.ndarray, weights: np.ndarray, totals: Totals) -> Measurements:
    """Yields the n×m `values` in standard deviations, and their mean on the tag's pictures.

    `weights` say how far each picture is one of the tag's.
    """
    floor = 0.1 if "name" in name else 1e-4  # a name that is not trusted stays flat
    mean, deviation = totals(name, lambda: np.array([values.mean(0), values.std(0) + floor]))
    yield f"{name}_z", (values - mean) / deviation
    above = totals(f"{name}_above", lambda: _weighted_mean(values - mean, weights))
    yield f"{name}_of_examples_z", above / deviation


def _weighted_mean(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return np.einsum("nm,nm->m", values, weights) / (weights.sum(0) + 0.3)
