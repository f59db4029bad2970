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
REAL_LIBRARY_WEIGHT, CROWD_WEIGHT = 3.0, 1.5
MOST_CELLS = 1_000_000
"""A larger library is fitted on in samples of all sizes, and is not judged here."""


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
    is_annotated = (~np.isnan(collection.truth)).all(0).sum() > 1
    if collection.truth.size > MOST_CELLS:
        count, keywords = len(collection.truth), collection.owners["owner"]
        for size in np.geomspace(LARGEST, count, scenes // 3).astype(int):
            yield from _real_owner(collection, keywords, size, 4 * REAL_LIBRARY_WEIGHT, random)
        return
    view, most = Scene.of(collection).view(), min(len(collection.truth), 2 * LARGEST)
    for table, keywords in collection.owners.items():
        whole = _used(Case(collection.family, view, keywords, collection.truth, 0))
        yield replace(whole, name=f"{collection.name} {table}")
        samples, weight = scenes // 4 if table.startswith("real") else 0, CROWD_WEIGHT
        if table == "owner":
            samples, weight = scenes if is_annotated else scenes // 2, REAL_LIBRARY_WEIGHT
            yield replace(whole, weight=weight * (12 if is_annotated else 2))
        for size in random.integers(0.4 * most, most + 1, samples):
            yield from _real_owner(collection, keywords, size, weight, random)
    for _ in range(scenes if is_annotated else 0):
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


def _real_owner(
    collection: Collection, keywords: Keywords, size: int, weight: float, random: Random
) -> Iterator[Case]:
    """Yields a sample of a real owner's library, and the same with some or all keywords gone."""
    count, tags = collection.truth.shape
    is_known = ~np.isnan(collection.truth)
    rows = np.sort(np.argsort(-3 * is_known.mean(1) - random.random(count))[:size])
    shares = [0, 0.1, 0.5, 1] if is_known.all(0).any() else [0.5, 1, 1] if tags > 30 else [1]
    is_kept = random.random(tags) < min(random.choice(shares), 2e5 / size / tags)
    is_kept |= is_known.all(0)
    scene = Scene.of(collection).of_pictures(rows).of_tags(np.flatnonzero(is_kept))
    scene = with_another_backbone(scene, random)
    keywords = Keywords(keywords.given[rows], keywords.hints[rows], keywords.hours[rows])
    case = Case(collection.family, scene.view(), keywords.of_tags(is_kept), scene.truth, weight)
    yield _used(case)

    given = case.keywords.given * (random.random(scene.truth.shape) < random.uniform(0.5, 1))
    given *= random.random((size, 1)) < random.uniform(0.3, 2)
    listed = _listed(given, scene, 0.6 if "owner" in collection.owners else 0, random)
    hints = case.keywords.hints * given.any()
    yield _used(replace(case, keywords=Keywords(given, hints, keywords.hours)), listed)
