"""Each tag from the photos that have it: the learner for features that come with no names."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from retag.methods.learning.by_looks.calibration import Curves, calibrate, step_of
from retag.methods.learning.context import Context, from_context
from retag.methods.learning.course import Course
from retag.methods.learning.examples import Examples, across_occasions
from retag.methods.learning.recipe import ByLooks
from retag.methods.learning.ridge import Fit, Ridge, best_penalty
from retag.methods.learning.standing import Standing, stand
from retag.system.blocks import Matrix

FOR_OWNERS_TAGS, FOR_RELEARNING = 3.0, 0.4
"""Multiples of the penalty that best recovers hidden tags. The owner's tags are noisier than the
truth that is sought, so they get more; relearned targets are smoother, so they get less."""
LEAST_ACROSS = 0.7
"""The AUC that a tag must keep on occasions that it was not learned from."""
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
NEAR, FEW = 0.15, 2.0
"""A tag with u uses is added only where the owner tagged `FEW` ÷ u of such photos, or `NEAR`."""
UNSEEN = -4.0
"""The log odds, on the mean photo, of a tag that the pictures do not show."""


@dataclass(frozen=True)
class Weights:
    """A row for each tag."""

    final: np.ndarray
    sharp: np.ndarray
    """From the owner's tags, with little smoothing: high where the subject is prominent."""
    context: np.ndarray
    scale: np.ndarray
    """Small for a tag that looks say little of."""
    curves: Curves


@dataclass(frozen=True)
class LooksModel:
    weights: Weights
    centre: np.ndarray
    clues: np.ndarray
    owner: float
    prominence: float

    def predict(self, rows: np.ndarray, _lengths: np.ndarray, examples: Examples) -> np.ndarray:
        """m×n log odds for new photos."""
        rows, marks, weights = rows - self.centre, examples.marks, self.weights
        others = marks.sum(1) - examples.of_tags(slice(None))
        evidence = weights.final @ rows.T + from_context(
            weights.context, marks[:, self.clues], others
        )
        evidence += self.prominence * np.maximum(weights.sharp @ rows.T - 1, 0)
        return self.log_odds(evidence, examples, slice(None))

    def log_odds(self, evidence: np.ndarray, examples: Examples, tags: slice) -> np.ndarray:
        """t×n, from the evidence for `tags`."""
        curves, tagged = self.weights.curves, examples.of_tags(tags)
        odds, power = self.log_odds_by_step(tags)
        raised = evidence + np.float32(self.owner) * tagged
        clues = examples.marks[:, self.clues[self.clues < len(curves.uses)]]
        true = (
            np.take_along_axis(odds, step_of(raised), 1) + power * (clues @ curves.rivals[tags].T).T
        )
        true += 0.3 * (raised - 0.6).clip(None, 0) + 0.3 * (raised - 1).clip(0)
        right = -logit(WRONG) - np.take_along_axis(curves.doubt[tags], step_of(evidence), 1)
        shown = np.where(tagged, np.minimum(true.clip(-1), right), true)
        unseen = UNSEEN + 2 * raised * self.weights.scale[tags, None]
        return np.where(curves.visible[tags, None], shown, unseen).astype(np.float32)

    def log_odds_by_step(self, tags: slice) -> tuple[np.ndarray, float]:
        """t×steps, for a photo that the owner did not give the tag; and the power of the rate."""
        curves = self.weights.curves
        typical, visible = np.clip(curves.typical, 1e-6, 0.999)[:, None], curves.visible
        even = np.interp(np.median(typical[visible]) if visible.any() else 0, HABIT, EVEN)
        power = float(-np.log(TYPICAL_ODDS) / np.log(even))
        rate, typical = np.maximum(curves.rate[tags], 1e-9), typical[tags]
        odds = power * np.log(rate / (even * typical))
        odds += np.log(np.minimum((1 - typical) / (1 - SELDOM), 1))
        near = np.minimum(FEW / np.maximum(curves.uses[tags, None], 1), NEAR)
        odds = np.minimum(odds, power * np.log(rate / near))
        return odds.clip(-6).astype(np.float32), power


def learn(
    course: Course, recipe: ByLooks, scratch: Matrix
) -> tuple[LooksModel, Standing, Iterator[np.ndarray]]:
    """The last yields each batch's t×b log odds. Until then, n×m `scratch` holds the evidence."""
    basis, examples = course.pictures.basis, course.examples
    given = examples.tagged.tocsr()
    penalty, context = best_penalty(basis, given), Context(examples.marks)
    steady, supple = (Ridge(basis, times * penalty) for times in (FOR_OWNERS_TAGS, FOR_RELEARNING))
    uses = examples.marks.sum(1)
    rivals = examples.marks[:, context.clues[context.clues < given.shape[1]]]

    def learn_batch(tags: slice) -> tuple[Weights, Standing, np.ndarray]:
        tagged = examples.of_tags(tags)
        marks = tagged.astype(np.float32)
        plain = steady.fit(marks)
        first = final = _in_units(plain, tagged)
        if recipe.relearn:
            likely = np.maximum(expit(8 * (first.held_out - 0.5)), marks)
            final = _in_units(supple.fit(likely), tagged)
        sharp = _in_units(supple.fit(marks), tagged)
        clues = recipe.context * context.fit(final.held_out, np.arange(tags.start, tags.stop))
        evidence = final.held_out + from_context(clues, context.marks, uses - tagged)
        evidence += recipe.prominence * np.maximum(sharp.held_out - 1, 0)
        curves = calibrate(evidence, first.held_out, tagged, rivals)
        across = across_occasions(steady, plain.held_out, tagged, course.occasions)
        weights = Weights(final.weights, sharp.weights, clues, _level(plain, tagged) ** 0.5, curves)
        return weights, _standing(course, tags, curves, *across), evidence

    weights, standing = course.learn(learn_batch, scratch)
    model = LooksModel(weights, basis.centre, context.clues, recipe.owner, recipe.prominence)
    log_odds = (model.log_odds(course.recall(scratch, t), examples, t) for t in course.batches)
    return model, standing, log_odds


def _standing(
    course: Course, tags: slice, curves: Curves, occasions: np.ndarray, across: np.ndarray
) -> Standing:
    kinds, grounds = course.meanings.kinds[tags], course.meanings.grounds[tags]
    subject = kinds == "subject"
    outing = (occasions < curves.uses / 2) & ((occasions == 1) | (across < LEAST_ACROSS))
    findings = [
        (subject & (grounds != "owner") & outing, "event", "occasion"),
        (subject & curves.visible, "subject", "examples"),
        (subject & (curves.uses < 5), "subject", "few"),
        (subject, "subject", "unseen"),
    ]
    return Standing(*stand(kinds, grounds, findings), curves.skill)


def _in_units(fit: Fit, tagged: np.ndarray) -> Fit:
    return fit * (1 / _level(fit, tagged))


def _level(fit: Fit, tagged: np.ndarray) -> np.ndarray:
    """The median score of each tag's photos; where that is near chance, a floor."""
    typical = [
        np.median(scores[has]) if has.any() else 4 * scores.std()
        for scores, has in zip(fit.held_out, tagged, strict=True)
    ]
    return np.maximum(typical, 0.5 * fit.held_out.std(1) + 1e-6)
