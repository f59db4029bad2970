"""Each tag from its name, held to the owner's examples: the learner for an image-text backbone.

The evidence for a tag is a sum, whose terms `ByNames` lists. The photos with most of it are the
targets of a ridge regression, and the log odds are a sum of that fit and the evidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from retag.methods.learning.by_names.agreement import USUAL_LOOKS, Agreement, consult
from retag.methods.learning.by_names.reading import Lexicon, Reader
from retag.methods.learning.course import Course
from retag.methods.learning.examples import Examples, skills
from retag.methods.learning.recipe import ByNames
from retag.methods.learning.ridge import Ridge
from retag.methods.learning.standing import Standing, stand
from retag.methods.meanings import Names
from retag.system.blocks import Matrix

LOOKS_PENALTY = 20.0
PHOTOS_PER_PENALTY = 2700
"""Relearning has a penalty of 1, and more for a collection of over so many photos."""
EVIDENCE_WEIGHT, FIT_BAR = 0.88, 0.42
"""In the log odds: the weight of the evidence, and the fit that counts neither for nor against."""
HALF_TRUSTED, TRUSTED = 5, 50
"""What so many examples say counts half; and a tag with fewer than so many is held back."""
NEAR, STEEPNESS = 0.6, 4.0
"""A tag that only its examples teach is as likely as not on a photo that is `NEAR` times as like
them as they are."""
DOUBT = 0.38
"""Log odds against the owner's own tag count for this much, since the model misses small things."""
SHOWN = 2.3
"""The reading at which a photo is taken to show people."""


@dataclass(frozen=True)
class Weights:
    """A row for each tag."""

    named: np.ndarray
    """1 if its name is heeded, else 0."""
    looks: np.ndarray
    offset: np.ndarray
    relearned: np.ndarray
    bias: np.ndarray
    owner: np.ndarray

    def log_odds(self, evidence: np.ndarray, fit: np.ndarray, tagged: np.ndarray) -> np.ndarray:
        unaided = EVIDENCE_WEIGHT * evidence + fit + self.bias[:, None]
        vouched = unaided + self.owner[:, None]
        return np.where(tagged, np.maximum(vouched, DOUBT * vouched), unaided)


@dataclass(frozen=True)
class NamesModel:
    lexicon: Lexicon
    weights: Weights
    mean_features: np.ndarray
    centre: np.ndarray

    def predict(self, rows: np.ndarray, lengths: np.ndarray, examples: Examples) -> np.ndarray:
        """m×n log odds for new photos."""
        lexicon, weights, every = self.lexicon, self.weights, slice(None)
        features, centred = (rows * lengths[:, None] + self.mean_features).T, (rows - self.centre).T
        reader = Reader(lexicon, lexicon.subjects @ features, examples)
        evidence = weights.named[:, None] * reader.weigh(lexicon.names @ features, every)
        evidence += weights.looks @ centred + weights.offset[:, None]
        return weights.log_odds(evidence, weights.relearned @ centred, examples.of_tags(every))


def learn(
    course: Course, names: Names, recipe: ByNames, scratch: Matrix
) -> tuple[NamesModel, Standing, Iterator[np.ndarray]]:
    """The last yields each batch's t×b log odds. Until then, n×m `scratch` holds them."""
    pictures, learner = course.pictures, Learner(course, names, recipe)
    weights, standing = course.learn(learner.learn, scratch)
    model = NamesModel(learner.reader.lexicon, weights, pictures.space.mean, pictures.basis.centre)
    return model, standing, (course.recall(scratch, tags) for tags in course.batches)


class Learner:
    def __init__(self, course: Course, names: Names, recipe: ByNames) -> None:
        self.course, self.names, self.recipe = course, names, recipe
        pictures = course.pictures
        tags, subjects = map(pictures.space.directions, (names.tags, names.subjects))
        readings = pictures.products(subjects)
        spread = readings.std() + np.float32(1e-9)
        readings /= spread
        costs = recipe.narrower, recipe.rivals, recipe.crowding, recipe.implied
        lexicon = Lexicon(tags / spread, subjects / spread, names.narrower, names.rivals, *costs)
        self.reader = Reader(lexicon, readings, course.examples)
        self.people = self.reader.best(names.people[None])[0] > SHOWN
        self.steady = Ridge(pictures.basis, LOOKS_PENALTY)
        self.supple = Ridge(pictures.basis, max(len(pictures.firsts) / PHOTOS_PER_PENALTY, 1))

    def learn(self, tags: slice) -> tuple[Weights, Standing, np.ndarray]:
        """The last is the t×b log odds."""
        course, recipe, tagged = self.course, self.recipe, self.course.examples.of_tags(tags)
        readings = course.pictures.products(self.reader.lexicon.names[tags])
        said = consult(self.steady, readings, tagged, course.occasions, self.people)
        known = course.meanings.kinds[tags], course.meanings.grounds[tags]
        kinds, reasons = stand(*known, said.findings(*known))
        named = reasons != "examples"

        read = self.reader.weigh(readings, tags)
        weight, restraint = self._terms(read, readings.mean(1), said, tags)
        looks = said.looks * np.where(named, weight, STEEPNESS / np.maximum(said.typical, 1))
        offset = np.where(named, restraint - recipe.bar, -STEEPNESS * NEAR).astype(np.float32)
        evidence = named[:, None] * read + looks.held_out + offset[:, None]

        targets = np.maximum(expit(5 * evidence), tagged)
        fit = self.supple.fit(targets) * recipe.relearn
        caution = named * recipe.caution * self._caution(said.uses, tags)
        bias = recipe.relearn * (targets.mean(1) - FIT_BAR) - caution
        # What holds a tag back from other photos is no argument against the owner's own.
        owner = recipe.owner + caution - EVIDENCE_WEIGHT * named * restraint.clip(None, 0)
        parts = named, looks.weights, offset, fit.weights, bias, owner
        weights = Weights(*(np.asarray(part, np.float32) for part in parts))
        standing = Standing(
            kinds, reasons, skills(EVIDENCE_WEIGHT * evidence + fit.held_out, tagged)
        )
        return weights, standing, weights.log_odds(evidence, fit.held_out, tagged)

    def _terms(
        self, read: np.ndarray, mean_reading: np.ndarray, said: Agreement, tags: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each tag: the weight of its looks, and the evidence that all photos share."""
        recipe, trust = self.recipe, said.uses / (said.uses + HALF_TRUSTED)
        weight = recipe.looks * trust * (1.3 - self.names.thing[tags])
        shared = np.log(self.names.depictable[tags].clip(0.02)) - 2 * weight
        shared -= recipe.bias * mean_reading
        shared += trust * recipe.breadth * (USUAL_LOOKS - said.typical)
        shared += trust * recipe.disagreement * said.name
        evidence = read + (said.looks * weight).held_out + (shared - recipe.bar)[:, None]
        excess = expit(3 * evidence).sum(1) / (10 * said.uses + 20)
        return weight, shared - recipe.excess * (trust > 0) * np.log1p(excess)

    def _caution(self, uses: np.ndarray, tags: slice) -> np.ndarray:
        few = np.log(TRUSTED / uses.clip(3, 3 * TRUSTED)) * (uses > 0)
        return 0.3 * few + 1 - self.names.thing[tags]
