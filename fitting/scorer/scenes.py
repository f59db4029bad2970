"""Draws the photos and the vocabulary of a simulated library from a labelled collection.

There are few collections, so each is varied widely: in size, theme and vocabulary, in how well its
tags can be seen, and in whether their names help.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from fitting.scorer.collections import Collection
from retag.methods.learning.pictures import Pictures, centred
from retag.methods.learning.totals import Totals
from retag.methods.learning.views import View
from retag.methods.meanings import Names
from retag.system.vectors import unit_rows

Random = np.random.Generator
SMALLEST, LARGEST = 60, 1100
"""The usual range of a simulated library's photos."""
VARIANTS = {"plain": 0.62, "coarse": 0.1, "double": 0.2, "fine": 0.04, "vague": 0.04}


@dataclass(frozen=True)
class Scene:
    """A library of n pictures and m tags, before anyone has tagged it."""

    features: np.ndarray
    windows: np.ndarray | None
    names: Names | None
    truth: np.ndarray
    """n×m, as a collection has it."""

    @classmethod
    def of(cls, collection: Collection) -> "Scene":
        return cls(collection.features, collection.windows, collection.names, collection.truth)

    def of_pictures(self, rows: np.ndarray) -> "Scene":
        windows = None if self.windows is None else self.windows[rows]
        return Scene(self.features[rows], windows, self.names, self.truth[rows])

    def of_tags(self, tags: np.ndarray) -> "Scene":
        names = self.names and self.names.only(tags)
        return replace(self, names=names, truth=self.truth[:, tags])

    def rows(self) -> np.ndarray:
        return centred(self.features, seed=0)[1]

    def typicality(self) -> np.ndarray:
        """Returns n×m: each picture's cosine with the mean of the others that show the tag."""
        rows = self.rows()
        sums = (self.truth > 0.5).T @ rows
        return (rows @ sums.T - (self.truth > 0.5)) / (np.linalg.norm(sums, axis=1) + 1e-3)

    def view(self) -> View:
        pictures = Pictures(*centred(self.features, seed=0), self.windows)
        references = np.arange(0, len(pictures), len(pictures) // 4000 + 1)
        return View.of(pictures, references, self.names or self.truth.shape[1], Totals())


def draw_scene(collection: Collection, random: Random) -> Scene:
    """Returns a random library of the collection's photos, with tags whose truth is complete."""
    scene = Scene.of(collection)
    scene = scene.of_tags(np.flatnonzero(~np.isnan(scene.truth).any(0)))
    scene = _draw_photos(scene, random)
    variant = random.choice(list(VARIANTS), p=list(VARIANTS.values()))
    if variant == "coarse":
        scene = _with_coarse_tags(scene, random)
    if variant == "double":
        scene = _with_two_subjects(scene, random)
    if variant == "fine":
        scene = _with_fine_distinctions(scene, random)
    if variant == "vague" and scene.names:
        scene = _with_vague_tags(scene, random)
    if random.random() < 0.25:
        scene = _with_other_names(scene, random)
    return with_another_backbone(scene, random)


def made_up_scene(random: Random) -> Scene:
    """Returns clusters in a space of any width, which stand for the features of any model."""
    count, width = random.integers(SMALLEST, LARGEST), random.choice([16, 40, 128, 400])
    tags = random.integers(3, max(count // 20, 5))
    truth = np.eye(tags)[random.choice(tags, count, p=random.dirichlet(np.full(tags, 5)))]
    if random.random() < 0.5:
        truth = np.maximum(truth, random.random(truth.shape) < random.uniform(0, 2) / (tags + 3))
    noise = random.uniform(0.08, 0.45) * np.sqrt(width) * random.normal(size=(count, width))
    features = truth @ random.normal(size=(tags, width)) + noise
    scene = Scene(features.astype(np.float32), None, None, truth.astype(np.float32))
    return _with_coarse_tags(scene, random) if random.random() < 0.3 else scene


def with_another_backbone(scene: Scene, random: Random) -> Scene:
    """Now and then takes away the windows or the names, or makes the features poorer."""
    backbone = random.choice(["same", "no windows", "no text", "poor"], p=[0.7, 0.12, 0.1, 0.08])
    if backbone == "poor":
        mixing = random.standard_normal((scene.features.shape[1], random.choice([32, 128, 384])))
        rows = unit_rows(scene.rows() @ mixing)
        noise = unit_rows(random.standard_normal(rows.shape)) * np.float32(random.uniform(0, 1.2))
        scene = replace(scene, features=rows + noise)
    scene = scene if backbone == "same" else replace(scene, windows=None)
    return replace(scene, names=None) if backbone in ("no text", "poor") else scene


def standardised(values: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Returns each column in standard deviations of its entries `among`, from their mean."""
    counts = np.maximum(among.sum(0), 1)
    offsets = values - values.sum(0, where=among) / counts
    return offsets / np.sqrt((offsets**2).sum(0, where=among) / counts + 1e-4)


def _draw_photos(scene: Scene, random: Random) -> Scene:
    tags = scene.truth.shape[1]
    share = 1 if random.random() < 0.6 else random.uniform(0.15, 1)
    scene = scene.of_tags(np.sort(random.permutation(tags)[: max(round(share * tags), 2)]))
    fondness = random.lognormal(0, random.choice([0, 0, 0, 1, 1.5]), scene.truth.shape[1])
    weights = scene.truth @ fondness / np.maximum(scene.truth.sum(1), 1)
    if random.random() < 0.3:  # the owner has no keyword for what some photos show
        weights[weights == 0] = np.median(fondness) * random.uniform(0.1, 1)
    if random.random() < 0.12:  # a list of keywords also names what the library lacks
        has_absent = scene.truth[:, random.random(len(fondness)) < random.uniform(0.2, 0.8)].any(1)
        weights *= ~has_absent if (weights * ~has_absent > 0).sum() > SMALLEST else 1
    size = np.exp(random.uniform(np.log(SMALLEST * 2), np.log(LARGEST * 1.5)))
    size = random.integers(8, SMALLEST * 2) if random.random() < 0.1 else min(size, LARGEST)
    size = int(min(size, np.count_nonzero(weights)))
    rows = random.choice(len(weights), size, replace=False, p=weights / weights.sum())
    return scene.of_pictures(np.sort(rows))


def _with_fine_distinctions(scene: Scene, random: Random) -> Scene:
    """Splits some tags into several with like names, which the pictures hardly tell apart.

    So an owner may keep `boat`, `ship` and `yacht` apart.
    """
    photos, tags = scene.truth.shape
    rows, is_split = scene.rows(), random.random(tags) < random.uniform(0.1, 0.9)
    sources = np.arange(tags).repeat(np.where(is_split, random.integers(2, 4, tags), 1))
    split, directions = scene.of_tags(sources), rows[random.integers(photos, size=len(sources))]
    fits = standardised(rows @ directions.T, split.truth > 0) * random.uniform(0, 3)
    fits += random.gumbel(size=fits.shape) + random.normal(0, 1, len(sources))
    best = np.maximum.reduceat(fits, np.searchsorted(sources, np.arange(tags)), axis=1)
    split = replace(split, truth=split.truth * (fits == best[:, sources]))
    if not split.names:
        return split
    lengths = np.linalg.norm(split.names.tags, axis=1, keepdims=True)
    shifts = random.uniform(0, 0.25) * lengths * directions * is_split[sources, None]
    return replace(split, names=replace(split.names, tags=split.names.tags + shifts))


def _with_coarse_tags(scene: Scene, random: Random) -> Scene:
    """Adds a few tags that each cover several like ones, as `animal` covers `cat` and `dog`."""
    means = unit_rows(scene.truth.T @ scene.rows())
    seeds = random.permutation(len(means))[: random.integers(2, 6)]
    members = np.eye(len(seeds), dtype=np.float32)[(means @ means[seeds].T).argmax(1)]
    members = 1 - members if random.random() < 0.4 else members  # tags of nearly every picture
    members = members[:, members.sum(0) > 1]
    truth = np.hstack([scene.truth, np.minimum(scene.truth @ members, 1)])
    if not scene.names:
        return replace(scene, truth=truth)
    coarse = members.T @ scene.names.tags / members.sum(0)[:, None] ** 0.8
    names = scene.names.only(np.append(np.arange(len(means)), members.argmax(0)))
    return replace(
        scene, names=replace(names, tags=np.vstack([scene.names.tags, coarse])), truth=truth
    )


def _with_two_subjects(scene: Scene, random: Random) -> Scene:
    """Blends each picture with another, so that it has several tags that are plain to see.

    Half of the time the two come from two groups of tags, as a colour and a garment do.
    """
    count, tags = scene.truth.shape
    firsts, seconds = np.arange(count), random.permutation(count)
    is_second = scene.truth[:, random.permutation(tags)[: tags // 2]].any(1)
    if random.random() < 0.5 and 0 < is_second.sum() < count:
        firsts, seconds = (random.choice(np.flatnonzero(is_second == k), count) for k in (0, 1))
    weights = np.float32(random.random((count, 1)) < random.choice([0.3, 1, 1]))
    truth = np.maximum(scene.truth[firsts], weights * scene.truth[seconds])
    if random.random() < 0.4:  # the second subject is small, and at times too small to see
        weights *= random.uniform(-0.2, 1.3, (count, 1)).clip(0, 1)
    features = unit_rows(scene.features)
    offsets = features - features.mean(0)
    blend = (
        features.mean(0) + (offsets[firsts] + weights * offsets[seconds]) / (1 + weights) ** 0.25
    )
    windows = scene.windows
    if windows is not None:
        is_seconds = (2 * random.random(windows.shape[:2]) < weights)[..., None]
        windows = np.where(is_seconds, windows[seconds], windows[firsts])
    return Scene(blend, windows, scene.names, truth)


def _with_vague_tags(scene: Scene, random: Random) -> Scene:
    """Replaces the tags by ones that the pictures only hint at, as a poster does a film's genre."""
    assert scene.names
    rows, count = scene.rows(), random.integers(5, 25)
    spread = (rows @ scene.names.subjects.T).std(0) ** 4
    vectors = scene.names.subjects[random.choice(len(spread), count, False, spread / spread.sum())]
    like_a_photo = unit_rows(rows[random.integers(len(rows), size=(3, count))].sum(0))
    fits = rows @ (unit_rows(vectors) * random.uniform(0.5, 4) + like_a_photo).T
    fits = standardised(fits, np.ones(fits.shape, bool))
    steepness = random.uniform(1.5, 3.5) * random.lognormal(0, 0.3, count)
    thresholds = random.uniform(0.3, 1.5, count) + 1 / steepness
    truth = random.random(fits.shape) < expit(steepness * (fits - thresholds))
    unrelated = np.zeros((count, len(spread)), bool)
    names = replace(scene.names, tags=vectors, narrower=unrelated, similar=unrelated)
    return replace(scene, names=names, truth=truth.astype(np.float32))


def _with_other_names(scene: Scene, random: Random) -> Scene:
    """Gives some tags a name that says nothing or means something else, as `Daisy` does a dog."""
    if not (names := scene.names):
        return scene
    count = len(names.tags)
    is_renamed = random.random((count, 1)) < random.choice([0.15, 0.3, 1])
    words = np.vstack([names.subjects, names.tags])
    meaningless = words[random.integers(len(words), size=(3, count))].sum(0) / 2.5
    misleading = is_renamed.mean() < 0.4 and random.random() < 0.7
    others = names.tags[random.permutation(count)] if misleading else meaningless
    tags = np.where(is_renamed, others, names.tags)
    narrower, similar = names.narrower & ~is_renamed, names.similar & ~is_renamed
    return replace(scene, names=replace(names, tags=tags, narrower=narrower, similar=similar))
