"""The libraries on which the scorer is fitted and judged: each a view, keywords and the truth."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fitting.scorer import owners
from fitting.scorer.collections import Collection
from fitting.scorer.scenes import (
    LARGEST,
    Random,
    Scene,
    draw_scene,
    made_up_scene,
    with_another_backbone,
)
from retag.methods.learning.context import Keywords
from retag.methods.learning.views import View

OWNERS_OF_A_SCENE = 4
CAREFUL_WEIGHT = 2
"""Harm to a faultless owner counts so many times."""
REAL_LIBRARY_WEIGHT = 3


@dataclass(frozen=True)
class Case:
    family: str
    view: View
    keywords: Keywords
    truth: np.ndarray
    """n×m, as a collection has it."""
    weight: float
    """In the fit. A case that is only judged has none."""
    name: str = ""
    """Of the collection and its table, for a case that is judged."""


def cases_of(collection: Collection, scenes: int, random: Random) -> Iterator[Case]:
    """Yields the collection's own tables, to be judged, and then cases to fit on."""
    view = Scene.of(collection).view()
    for table, keywords in collection.owners.items():
        name = f"{collection.name} {table}"
        yield _used(Case(collection.family, view, keywords, collection.truth, 0, name))
        if table == "owner" or table.startswith("real"):
            for _ in range(scenes // (2 if table == "owner" else 4)):
                yield from _real_owner(collection, keywords, random)
    if (~np.isnan(collection.truth)).all(0).sum() > 1:
        for _ in range(scenes):
            yield from _simulated(collection.family, draw_scene(collection, random), random)


def made_up_cases(scenes: int, random: Random) -> Iterator[Case]:
    for _ in range(scenes):
        yield from _simulated("", made_up_scene(random), random)


def _used(case: Case, also: np.ndarray | bool = False) -> Case:
    """Returns the case with only the tags that a run would know."""
    kept = case.keywords.given.any(0) | also
    view, keywords = case.view.of_tags(np.flatnonzero(kept)), case.keywords
    keywords = replace(keywords, given=keywords.given.compress(kept, axis=1))
    return replace(case, view=view, keywords=keywords, truth=case.truth.compress(kept, axis=1))


def _simulated(family: str, scene: Scene, random: Random) -> Iterator[Case]:
    view, truth, typicality = scene.view(), scene.truth > 0, scene.typicality()
    for habit in random.choice(
        list(owners.HABITS), OWNERS_OF_A_SCENE, p=list(owners.HABITS.values())
    ):
        given, true = owners.tag(truth, typicality, habit, random), truth
        listed = _listed(given, scene, 0.08 if truth.any(0).all() else 0.5, random)
        if given.any() and random.random() < 0.08:
            given, true = _with_filing_keywords(given, truth, random)
        keywords = owners.with_circumstances(given, true, random)
        weight = CAREFUL_WEIGHT if habit == "careful" else 1
        if given.any() or listed:
            yield _used(Case(family, view, keywords, true.astype(np.float32), weight), listed)


def _listed(given: np.ndarray, scene: Scene, chance: float, random: Random) -> bool:
    """Now and then takes some or all tags off their photos, as if they only stood in a list."""
    if not scene.names or random.random() > chance:
        return False
    given[:, random.random(given.shape[1]) < random.choice([0.2, 0.6, 1, 1])] = False
    return True


def _with_filing_keywords(
    given: np.ndarray, truth: np.ndarray, random: Random
) -> tuple[np.ndarray, np.ndarray]:
    """Turns a few tags into words for filing, which are true just where the owner put them."""
    given, truth, tagged = given.copy(), truth.copy(), np.flatnonzero(given.any(1))
    for tag in random.permutation(given.shape[1])[: min(given.shape[1] // 5, 3)]:
        size = round(np.exp(random.uniform(0, np.log(len(tagged) / 3 + 1))))
        given[:, tag] = truth[:, tag] = np.isin(np.arange(len(given)), random.choice(tagged, size))
    return given, truth


def _real_owner(collection: Collection, keywords: Keywords, random: Random) -> Iterator[Case]:
    """Yields a sample of a real owner's library, and the same with some keywords taken away."""
    count, tags = collection.truth.shape
    judged = (~np.isnan(collection.truth)).mean(1)
    size = int(min(count, 2 * LARGEST) * random.uniform(0.4, 1))
    rows = np.sort(np.argsort(-3 * judged - random.random(count))[:size])
    is_kept = (random.random(tags) < random.choice([0.5, 1, 1])) | (tags < 30)
    is_kept &= random.random(tags) < 2e5 / size / tags
    is_kept |= ~np.isnan(collection.truth).any(0)
    scene = Scene.of(collection).of_pictures(rows).of_tags(np.flatnonzero(is_kept))
    scene = with_another_backbone(scene, random)
    view = scene.view()
    keywords = Keywords(keywords.given[rows], keywords.hints[rows], keywords.hours[rows])
    keywords = keywords.of_tags(is_kept)
    weight = REAL_LIBRARY_WEIGHT if "owner" in collection.owners else 1.5
    for share in (1, random.uniform(0.5, 1)):
        given = keywords.given * (random.random(keywords.given.shape) < share)
        given *= random.random((size, 1)) < (random.uniform(0.3, 2) if share < 1 else 1)
        listed = share < 1 and _listed(given, scene, 0.3, random)
        case = Case(collection.family, view, replace(keywords, given=given), scene.truth, weight)
        yield _used(case, listed)
