"""Simulated owners, who tag a library as people do: carefully, casually, or as a crowd."""

import numpy as np
from scipy import sparse
from scipy.special import expit

from fitting.scorer.scenes import Random, standardised
from retag.methods.learning.context import Keywords

HABITS = {"careful": 0.2, "thorough": 0.3, "casual": 0.25, "crowd": 0.25}


def tag(truth: np.ndarray, typicality: np.ndarray, habit: str, random: Random) -> np.ndarray:
    """Takes n×m booleans and `Scene.typicality`. Returns the n×m tags that such an owner gives."""
    given = truth.copy()
    if habit == "thorough":
        given &= random.random(truth.shape) < random.uniform(0.87, 1.02)
    if habit == "casual":
        keenness = random.normal(
            random.uniform(-1.9, 1), random.choice([0, 0, 0.7, 1.4]), len(truth.T)
        )
        prominence = random.choice([0, 0, 0.7, 1.5]) * standardised(typicality, truth)
        given &= random.random(truth.shape) < expit(keenness + prominence)
    if habit == "crowd":
        _confuse(given, truth, typicality, random)
    if random.random() < (0.15 if habit in ("careful", "crowd") else 0.5):
        given &= (random.random(len(truth)) > random.uniform(0.1, 0.8))[:, None]
    if habit in ("thorough", "casual") and random.random() < 0.9:
        _slip(given, truth, typicality, random)
    return given


def with_circumstances(given: np.ndarray, truth: np.ndarray, random: Random) -> Keywords:
    """Now and then adds keywords that are not scored, and hours. Some go with a true tag."""
    count, tags = truth.shape
    hints, hours = np.zeros((count, 0), bool), np.full(count, np.nan)
    if random.random() < 0.25:
        related = truth[:, random.integers(tags, size=20)] & (random.random(20) < 0.5)
        chances = np.where(related, random.random(20), random.uniform(0, 0.3, 20) ** 2)
        hints = random.random((count, 20)) < chances
    if random.random() < 0.3:
        hours = random.normal(14, 4, count)
        for column in truth.T[random.random(tags) < random.uniform(0.1, 1)]:
            hours[column] = random.normal(
                random.uniform(0, 24), random.uniform(0.5, 3), column.sum()
            )
    return Keywords(given.astype(np.float32), sparse.csr_array(hints, dtype=np.float32), hours % 24)


def _likeness(truth: np.ndarray, typicality: np.ndarray) -> np.ndarray:
    """Returns m×m: how typical the pictures of the row's tag are of the column's."""
    return truth.T @ typicality / (truth.sum(0)[:, None] + 1e-6)


def _slip(given: np.ndarray, truth: np.ndarray, typicality: np.ndarray, random: Random) -> None:
    """Adds wrong tags in place: look-alikes and random ones, beside or in place of right ones."""
    photos, tags = given.nonzero()
    chosen = random.random(len(photos)) < random.uniform(0.01, 0.16)
    photos, tags = photos[chosen], tags[chosen]
    given[photos, tags] = random.random(len(photos)) >= random.choice([0, 0, 0.5, 1])
    if random.random() < 0.3:
        photos = random.integers(len(truth), size=len(photos))
    by_class = random.random() < 0.5 and truth[photos, tags].all()
    alike = _likeness(truth, typicality)[tags] if by_class else typicality[photos]
    ranks = np.where(truth[photos], np.inf, -alike).argsort(1).argsort(1)
    is_alike = random.random((len(photos), 1)) < random.uniform(0.2, 0.8)
    popularity = np.log(truth.sum(0) + 0.5) * random.choice([0, 1])
    liking = np.where(is_alike, -random.uniform(0.5, 2) * ranks, popularity)
    liking += random.gumbel(size=liking.shape) - 1e6 * truth[photos]
    given[photos, liking.argmax(1)] = True


def _confuse(given: np.ndarray, truth: np.ndarray, typicality: np.ndarray, random: Random) -> None:
    """Replaces tags in place: on the hard photos, and by the same few classes again and again."""
    photos, tags = truth.nonzero()
    width, scale = truth.shape[1], typicality.std() + 1e-6
    share = random.uniform(0.04, 0.42 if truth.sum(1).mean() < 1.2 else 0.2)
    by_photo, by_class = random.uniform(0, 1.3), random.uniform(0, 1.5)
    liking = (by_photo * typicality[photos] + by_class * _likeness(truth, typicality)[tags]) / scale
    liking += random.normal(0, random.uniform(0, 1.5), (width, width))[tags]
    liking += random.normal(0, random.uniform(0, 1), width) - 1e6 * truth[photos]
    clarity = by_photo * random.random() * typicality[photos, tags] / scale
    hardness = np.logaddexp.reduce(liking, axis=1) - clarity
    hardness = (
        hardness * random.uniform(0.2, 2) + random.normal(0, random.uniform(0, 0.6), width)[tags]
    )
    hardness += random.logistic(size=len(tags))
    mistaken = hardness > np.quantile(hardness, 1 - share) if len(tags) else hardness > 0
    instead = (liking + random.gumbel(size=liking.shape)).argmax(1)
    # Where several people's labels are pooled, the right one often stays beside the wrong one.
    stays = random.random(len(tags)) < random.choice([0, 0, 0, 0.7])
    given[photos[mistaken & ~stays], tags[mistaken & ~stays]] = False
    given[photos[mistaken], instead[mistaken]] = True
