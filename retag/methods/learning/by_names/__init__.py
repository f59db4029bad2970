"""Each tag from its name, held to the owner's examples: the learner for an image-text backbone.

The evidence for a tag is a sum, whose terms `ByNames` lists. The photos with most of it are the
targets of a ridge regression, and the log odds are a sum of that fit and the evidence.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from retag.methods.learning.by_names.reading import Lexicon, Reader
from retag.methods.learning.context import Context, from_context
from retag.methods.learning.course import Course
from retag.methods.learning.examples import Examples, across_occasions, medians, ranks
from retag.methods.learning.recipe import ByNames
from retag.methods.learning.ridge import Fit, Ridge
from retag.methods.learning.standing import Standing, stand
from retag.methods.meanings import Names
from retag.system.blocks import Matrix

LOOKS_PENALTY, RELEARNING_PENALTY = 20.0, 6.0
HALF_TRUSTED = 5
"""What so many examples say counts half."""
USUAL_LOOKS, LEAST_READING, LEAST_STANDOUT = 2.5, 2.2, 1.2
"""Of the median example: its likeness to the others, in standard deviations; and the reading, or
else the standard deviations above the mean reading, at which the name agrees with it."""
DISAGREES = -0.9
EVIDENCE_WEIGHT, FIT_BAR = 0.83, 0.39
TRUSTED_USES = 50
ENOUGH, OCCASIONS, CONSISTENT, OFTEN = 8, 3, 0.9, 0.25
"""Examples teach a tag whose name means nothing if there are `ENOUGH`, from several `OCCASIONS`,
their AUC is `CONSISTENT`, and the owner tagged `OFTEN` of the photos that are as typical."""
NEAR, STEEPNESS = 0.6, 4.0
"""Such a tag is as likely as not on a photo that is `NEAR` times as like them as they are."""
SHOWN = 2.3
"""The reading at which a photo is taken to show people."""


@dataclass(frozen=True)
class Weights:
    """A row for each tag."""

    named: np.ndarray
    """1 if its name is heeded, else 0."""
    looks: np.ndarray
    context: np.ndarray
    offset: np.ndarray
    relearned: np.ndarray
    bias: np.ndarray
    owner: np.ndarray


@dataclass(frozen=True)
class NamesModel:
    lexicon: Lexicon
    weights: Weights
    mean_features: np.ndarray
    centre: np.ndarray
    clues: np.ndarray
    implied: float

    def predict(self, rows: np.ndarray, lengths: np.ndarray, examples: Examples) -> np.ndarray:
        """m×n log odds for new photos."""
        lexicon, weights, every = self.lexicon, self.weights, slice(None)
        features, centred = (rows * lengths[:, None] + self.mean_features).T, (rows - self.centre).T
        tagged, marks = examples.of_tags(every), examples.marks
        read = Reader(lexicon, lexicon.subjects @ features).weigh(lexicon.names @ features, every)
        read += self.implied * examples.implied.T.toarray()
        read += from_context(weights.context, marks[:, self.clues], marks.sum(1) - tagged)
        evidence = weights.named[:, None] * read + weights.looks @ centred + weights.offset[:, None]
        return _log_odds(evidence, weights.relearned @ centred, weights, tagged)


class Agreement(NamedTuple):
    """What the examples of t tags say."""

    uses: np.ndarray
    looks: Fit
    """The likeness to them, in standard deviations."""
    typical: np.ndarray
    """That of the median example."""
    name: np.ndarray
    """0 if the name is read in them, and lower the less it is."""
    teach: np.ndarray
    """Whether they are enough to teach the tag by themselves."""
    one_outing: np.ndarray
    show_people: np.ndarray


def learn(
    course: Course, names: Names, recipe: ByNames, scratch: Matrix
) -> tuple[NamesModel, Standing, Iterator[np.ndarray]]:
    """The last yields each batch's t×b log odds. Until then, n×m `scratch` holds them."""
    pictures, learner = course.pictures, Learner(course, names, recipe)
    weights, standing = course.learn(learner.learn, scratch)
    place = pictures.space.mean, pictures.basis.centre, learner.context.clues
    model = NamesModel(learner.reader.lexicon, weights, *place, recipe.implied)
    return model, standing, (course.recall(scratch, tags) for tags in course.batches)


class Learner:
    def __init__(self, course: Course, names: Names, recipe: ByNames) -> None:
        self.course, self.names, self.recipe = course, names, recipe
        pictures = course.pictures
        tags, subjects = map(pictures.space.directions, (names.tags, names.subjects))
        readings = pictures.products(subjects)
        spread = readings.std() + np.float32(1e-9)
        readings /= spread
        costs = recipe.narrower, recipe.rivals, recipe.crowding
        lexicon = Lexicon(tags / spread, subjects / spread, names.narrower, names.rivals, *costs)
        self.reader, self.context = Reader(lexicon, readings), Context(course.examples.marks)
        self.people = self.reader.best(names.people[None])[0] > SHOWN
        self.steady = Ridge(pictures.basis, LOOKS_PENALTY)
        self.supple = Ridge(pictures.basis, RELEARNING_PENALTY)

    def learn(self, tags: slice) -> tuple[Weights, Standing, np.ndarray]:
        """The last is the t×b log odds."""
        recipe, examples = self.recipe, self.course.examples
        tagged = examples.of_tags(tags)
        readings = self.course.pictures.products(self.reader.lexicon.names[tags])
        said = self._consult(readings, tagged)
        findings = self._findings(said, tags)
        meanings = self.course.meanings
        known = meanings.kinds[tags], meanings.grounds[tags]
        named = stand(*known, said.name, findings).reasons != "examples"

        clues = recipe.context * self.context.fit(readings, np.arange(tags.start, tags.stop))
        read = (
            self.reader.weigh(readings, tags)
            + recipe.implied * examples.implied[:, tags].T.toarray()
        )
        read += from_context(clues, self.context.marks, examples.marks.sum(1) - tagged)
        weight, offset = self._terms(read, said, tags)
        weight = np.where(named, weight, STEEPNESS / np.maximum(said.typical, 1))
        offset = np.where(named, offset, -STEEPNESS * NEAR).astype(np.float32)
        looks = said.looks * weight
        evidence = named[:, None] * read + looks.held_out + offset[:, None]

        targets = np.maximum(expit(5 * evidence), tagged)
        fit = self.supple.fit(targets) * np.full(len(tagged), recipe.relearn)
        caution = named * recipe.caution * self._caution(said.uses, tags)
        bias = recipe.relearn * (targets.mean(1) - FIT_BAR) - caution
        owner = (
            recipe.owner + caution - EVIDENCE_WEIGHT * np.minimum(offset + recipe.bar, 0) * named
        )
        parts = named, looks.weights, clues, offset, fit.weights, bias, owner
        weights = Weights(*(np.asarray(part, np.float32) for part in parts))
        skills = _skills(EVIDENCE_WEIGHT * evidence + fit.held_out, tagged)
        log_odds = _log_odds(evidence, fit.held_out, weights, tagged)
        return weights, stand(*known, skills, findings), log_odds

    def _consult(self, readings: np.ndarray, tagged: np.ndarray) -> Agreement:
        uses, plain = tagged.sum(1), self.steady.fit(tagged.astype(np.float32))
        occasions, across = across_occasions(
            self.steady, plain.held_out, tagged, self.course.occasions
        )
        looks = plain * (1 / (plain.held_out.std(1) + 1e-9))
        typical = medians(looks.held_out, tagged, USUAL_LOOKS)
        reading = medians(readings, tagged, LEAST_READING)
        standout = (reading - readings.mean(1)) / (readings.std(1) + 1e-9)
        name = np.maximum(reading - LEAST_READING, standout - LEAST_STANDOUT).clip(None, 0)
        as_typical = (looks.held_out >= typical[:, None]).sum(1)
        skill = np.where(np.isnan(across), _skills(looks.held_out, tagged), across)
        teach = (uses >= ENOUGH) & (occasions >= OCCASIONS) & (skill > CONSISTENT)
        teach &= uses / 2 >= OFTEN * as_typical
        one_outing = (occasions == 1) & (uses > 2)
        show_people = tagged @ self.people.astype(np.float32) > uses / 2
        return Agreement(uses, looks, typical, name, teach, one_outing, show_people)

    def _findings(self, said: Agreement, tags: slice) -> list[tuple[np.ndarray | bool, str, str]]:
        kinds, grounds = self.course.meanings.kinds[tags], self.course.meanings.grounds[tags]
        subject, ruled = kinds == "subject", grounds == "owner"
        unread = subject & (said.name < DISAGREES) & (said.uses >= HALF_TRUSTED)
        # A person's name on photos that show no people is a pet's, or a boat's.
        unsure = (grounds == "guess") | (grounds == "name") & np.isin(kinds, ("person", "other"))
        jargon = subject & (said.name < DISAGREES / 2) | ~subject & unsure
        return [
            (jargon & said.teach & said.show_people & ~ruled, "person", "faces"),
            (jargon & said.teach | unread & ruled, "subject", "examples"),
            ((unread | ~subject & (grounds == "guess")) & said.one_outing, "event", "occasion"),
            (unread, "subject", "disagrees"),
            (subject & (said.uses > 0), "subject", "name and examples"),
            (subject, "subject", "name"),
        ]

    def _terms(
        self, read: np.ndarray, said: Agreement, tags: slice
    ) -> tuple[np.ndarray, np.ndarray]:
        """For each tag: the weight of its looks, and the evidence that all photos share."""
        recipe, trust = self.recipe, said.uses / (said.uses + HALF_TRUSTED)
        weight = recipe.looks * trust * (1 - self.names.thing[tags])
        offset = np.log(self.names.depictable[tags].clip(0.02)) - recipe.bar - 2 * weight
        offset += trust * recipe.breadth * (USUAL_LOOKS - said.typical)
        offset += trust * recipe.disagreement * said.name
        found = expit(3 * (read + weight[:, None] * said.looks.held_out + offset[:, None])).sum(1)
        return weight, offset - recipe.excess * (trust > 0) * np.log1p(
            found / (10 * said.uses + 20)
        )

    def _caution(self, uses: np.ndarray, tags: slice) -> np.ndarray:
        few = np.log(TRUSTED_USES / uses.clip(3, 3 * TRUSTED_USES)) * (uses > 0)
        return 0.3 * few + 1 - self.names.thing[tags]


def _log_odds(
    evidence: np.ndarray, fit: np.ndarray, weights: Weights, tagged: np.ndarray
) -> np.ndarray:
    return (
        EVIDENCE_WEIGHT * evidence + fit + weights.bias[:, None] + weights.owner[:, None] * tagged
    )


def _skills(scores: np.ndarray, tagged: np.ndarray) -> np.ndarray:
    ranked = map(ranks, scores, tagged)
    return np.array([own.mean() if len(own) > 1 else np.nan for own in ranked], np.float32)
