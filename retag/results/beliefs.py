"""What a finished run believes of any tag on every picture, for a review that goes on learning."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.special import logit

from retag.keywords.keyword import fold
from retag.keywords.vocabulary import Vocabulary
from retag.methods import learning
from retag.methods.decisions.likely import LikelyRule
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.status import STATUS, TagStatus
from retag.pipeline import plan
from retag.pipeline.knowledge import meanings_of
from retag.pipeline.knowledge.words import read_words
from retag.pipeline.names import reads_text
from retag.pipeline.pictures import open_pictures
from retag.pipeline.work import Work
from retag.results.rank import unknown_tag
from retag.results.standings import standings
from retag.store.labels import Labels
from retag.store.rulings import read_rulings
from retag.store.scores import Scores
from retag.types import TagStanding

EVERY = slice(None)
UNSEEN = -4.0
"""The log odds, on the mean picture, of a tag of which nothing is known."""


class Beliefs:
    """Arrays have an entry for each picture. A later run does not change them."""

    def __init__(self, work: Work) -> None:
        self._work = work
        with work.open(Labels) as labels, work.open(Scores) as scores:
            self._vocabulary, given = labels.vocabulary(), labels.given()
            self._scores, status = scores.by_picture()[:], TagStatus.stored(scores.model(STATUS))
            self._taught = scores.model("lessons.taught") | scores.model("untaught")
        self.rule = None
        """The run's rule, unless its scores are no probabilities."""
        if status and plan.rule(work.settings) == "likely":
            self.rule = LikelyRule(given, status, work.settings.confidence)
        self._standings = {fold(own.tag): own for own in standings(work)}
        self._by_name = lru_cache(64)(self._read_name)
        with open_pictures(work) as features:
            self._space, self.rows, self._lengths = centred(features, work.settings.seed, work.jobs)
            """`rows` are the features as a `Correction` takes them."""

    def untaught(self, tag: str) -> np.ndarray:
        """The log odds before any answer. A method that gives no chances gives only their order."""
        if (column := self._vocabulary.find(tag)) is None:
            return self._by_name(tag)
        if not self.rule:
            scores = self._scores[:, column]
            return UNSEEN + (scores - scores.mean()) / (scores.std() + 1e-30)
        if column in (taught := list(self._taught.get("lessons.taught", ()))):
            return self._taught["untaught"][taught.index(column)]
        return logit(self._scores[:, column])

    def may_add(self, tag: str) -> np.ndarray:
        """Where the tag may be suggested, once answers make it likely."""
        if not self.rule or (column := self._vocabulary.find(tag)) is None:
            return np.ones(len(self.rows), bool)
        ruled = read_rulings(self._work.origin.root).kinds.get(fold(tag)) == "subject"
        teachable = self.rule.status.teachable | ruled
        return self.rule.may_add(EVERY, slice(column, column + 1), teachable)[:, 0]

    def alike(self, picture: int) -> np.ndarray:
        return self.rows @ self.rows[picture]

    def search(self, words: str) -> np.ndarray:
        """Scores for a tag, or for any words if the backbone reads text."""
        if (column := self._vocabulary.find(words)) is not None:
            return self._scores[:, column]
        if (read := read_words(self._work, [words])) is None:
            raise unknown_tag(self._vocabulary.names, words)
        [direction] = self._space.directions(read[0].pictured)
        return self.rows @ direction * self._lengths + self._space.mean @ direction

    def kind(self, tag: str) -> str:
        return self._standing(tag).kind

    def reason(self, tag: str) -> str:
        return self._standing(tag).reason

    def group(self, tag: str) -> list[str]:
        return list(self._standing(tag).same)

    def _standing(self, tag: str) -> TagStanding:
        return self._standings.get(fold(tag), TagStanding(tag, "subject", "", ()))

    def _read_name(self, tag: str) -> np.ndarray:
        if reads_text(self._work):
            meanings = meanings_of(self._work, Vocabulary([tag], [(tag,)]), np.zeros(1))
            if meanings.names:
                return learning.score_name(self._pictures, meanings)
        return np.full(len(self.rows), UNSEEN, np.float32)

    @cached_property
    def _pictures(self) -> Pictures:
        return Pictures(self._space, self.rows, self._lengths, jobs=self._work.jobs)
