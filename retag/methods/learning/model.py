"""All that the default method has learned, as it is stored with the scores."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit

from retag.methods.learning.by_looks import LooksModel
from retag.methods.learning.by_names import NamesModel
from retag.methods.learning.examples import Relations
from retag.methods.learning.lessons import Lessons
from retag.methods.learning.pictures import Space
from retag.methods.learning.records import flattened, restored
from retag.methods.learning.standing import Standing
from retag.methods.meanings import Meanings
from retag.methods.problem import Model

SUREST = 14.0
"""Log odds are kept within this, so that a 32-bit chance gives them back."""


@dataclass(frozen=True)
class Learned:
    """What serves for any photos."""

    space: Space
    tags: LooksModel | NamesModel
    relations: Relations
    standing: Standing
    lessons: Lessons

    @classmethod
    def stored(cls, arrays: Model) -> "Learned":
        space = restored(Space, arrays)
        if holds_evidence(arrays):
            return _of_release_0_1(space, restored(LooksModel, arrays))
        tags = restored(NamesModel, arrays) if "names" in arrays else restored(LooksModel, arrays)
        parts = restored(Relations, arrays), restored(Standing, arrays), restored(Lessons, arrays)
        return cls(space, tags, *parts)

    def arrays(self) -> Model:
        return flattened(self)


@dataclass(frozen=True)
class Findings:
    """What holds only for the n pictures that were learned from."""

    untaught: np.ndarray
    """t×n: the log odds of the tags that have answers, before those."""
    filled: np.ndarray
    """2×k: the pictures and tags where a place or an event is suggested by its occasion."""

    @classmethod
    def stored(cls, arrays: Model) -> "Findings":
        return restored(
            cls, {"untaught": np.zeros((0, 0)), "filled": np.zeros((2, 0), int)} | arrays
        )


def chances(log_odds: np.ndarray) -> np.ndarray:
    return expit(log_odds.clip(-SUREST, SUREST), dtype=np.float32)


def holds_evidence(arrays: Model) -> bool:
    """Whether the scores are release 0.1's, which are scaled evidence and not chances."""
    return "reasons" not in arrays


def chances_of_evidence(
    arrays: Model, scores: np.ndarray, given: sparse.csr_array, tags: slice
) -> np.ndarray:
    """The n×t chances that such scores of `tags` stand for. `given` is n×m."""
    model, learned = restored(LooksModel, arrays), Learned.stored(arrays)
    examples = learned.relations.examples(given, None)
    evidence = (scores / model.weights.scale[tags]).T - model.owner * examples.of_tags(tags)
    answers = zip(arrays["accepted"][tags], arrays["rejected"][tags], strict=True)
    shifts = [_shift(model, tag, *own) for tag, own in enumerate(answers, tags.start or 0)]
    return chances(model.log_odds(evidence, examples, tags).T + shifts)


def _shift(model: LooksModel, tag: int, accepted: np.ndarray, rejected: np.ndarray) -> float:
    """How far the verdicts at each step of evidence show the log odds to be off."""
    shifts = np.linspace(-4, 4, 81)
    shifted = model.log_odds_by_step(slice(tag, tag + 1))[0][0].clip(-4, 4) + shifts[:, None]
    fit = log_expit(shifted) @ accepted + log_expit(-shifted) @ rejected
    return shifts[np.argmax(fit - shifts**2 / 2)]


def _of_release_0_1(space: Space, model: LooksModel) -> Learned:
    curves = model.weights.curves
    plain = Meanings.unknown(len(curves.uses))
    standing = Standing(plain.kinds, np.where(curves.visible, "examples", "unseen"), curves.skill)
    relations = Relations(plain.leaders, plain.parents, plain.broader)
    return Learned(space, model, relations, standing, Lessons.none(len(space.mean)))
