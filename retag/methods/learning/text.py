"""How well each tag's name fits a picture, by an image-text model."""

from dataclasses import dataclass, replace

import numpy as np

from retag.methods.learning.network import Measurements
from retag.methods.learning.pictures import Pictures
from retag.methods.learning.similarity import evenly
from retag.methods.meanings import Names
from retag.system.blocks import map_blocks

CROWD = 8
"""The fit of a picture's eighth best common subject says how readily any word fits it."""
PICTURES_AT_ONCE = 128
ENOUGH_TO_DISAGREE, LEAST_FIT, LEAST_STANDOUT = 3, 1.3, 0.8
"""A name with so many examples is not believed unless it fits two in five of them: by `LEAST_FIT`,
or by `LEAST_STANDOUT` standard deviations more than it fits the library's other pictures."""
WITHOUT_TEXT = ("text", "window_gain", "narrower_gain", "rival_gain", "best_subject", "crowd")


@dataclass(frozen=True)
class TagNames:
    """What the scorer reads of `Names`, which describes the fields."""

    tags: np.ndarray
    subjects: np.ndarray
    narrower: np.ndarray
    rivals: np.ndarray
    writing: np.ndarray | None = None

    @classmethod
    def of(cls, names: Names) -> "TagNames":
        return cls(names.tags, names.subjects, names.narrower, names.rivals, names.writing)

    def only(self, tags: np.ndarray) -> "TagNames":
        return replace(
            self, tags=self.tags[tags], narrower=self.narrower[tags], rivals=self.rivals[tags]
        )

    def followed_by(self, other: "TagNames") -> "TagNames":
        tags, narrower, rivals = (
            np.vstack([getattr(self, name), getattr(other, name)])
            for name in ("tags", "narrower", "rivals")
        )
        return TagNames(tags, self.subjects, narrower, rivals)

    def unrelated(self, tags: np.ndarray) -> "TagNames":
        """Returns other text embeddings as names that have no narrower subjects and no rivals."""
        none = np.zeros((len(tags), len(self.subjects)), bool)
        return TagNames(tags, self.subjects, none, none)


@dataclass(frozen=True)
class TextModel:
    """The names of the m tags and the s common subjects, as columns in the pictures' space.

    They are scaled so that the subjects' similarities to the library's pictures have deviation 1.
    """

    names: np.ndarray
    subjects: np.ndarray
    narrower: np.ndarray
    """m×s booleans, as `Names` has them."""
    rivals: np.ndarray
    deviation: float
    """By what the text embeddings were divided."""
    believed: np.ndarray
    """m booleans: False for a name that the owner uses for something else. Its column is zero."""

    @classmethod
    def of(cls, names: TagNames, pictures: Pictures, given: np.ndarray) -> "TextModel":
        """Takes the library's pictures, and its n×m booleans of given tags."""
        tags, subjects = (pictures.space.directions(own).T for own in (names.tags, names.subjects))
        sample = pictures.embeddings(evenly(np.arange(len(pictures)), 2048))
        deviation = (sample @ subjects).std() + np.float32(1e-9)
        tags, subjects = tags / deviation, subjects / deviation
        believed, usual = np.ones(tags.shape[1], bool), sample @ tags
        needed = np.minimum(usual.mean(0) + LEAST_STANDOUT * usual.std(0), LEAST_FIT)
        for tag in np.flatnonzero(given.sum(0) >= ENOUGH_TO_DISAGREE):
            examples = pictures.embeddings(evenly(np.flatnonzero(given[:, tag]), 100))
            believed[tag] = np.quantile(examples @ tags[:, tag], 0.6) >= needed[tag]
        narrower, rivals = (among & believed[:, None] for among in (names.narrower, names.rivals))
        return cls(tags * believed, subjects, narrower, rivals, deviation, believed)

    def similarities(self, pictures: Pictures) -> Measurements:
        """Returns, under the names of `WITHOUT_TEXT`, n×m or n×1 arrays.

        A gain is how much better than the name on the whole picture these fit: the name on its
        best window, the best subject that is a kind of the tag, and the best that could be taken
        for it.
        """

        def compare(block: slice) -> tuple[np.ndarray, ...]:
            embeddings = pictures.embeddings(block)
            text, subjects = embeddings @ self.names, self.subjects.T @ embeddings.T
            window_gain = np.zeros_like(text)
            if pictures.windows is not None:
                window_gain = self.window_gains(pictures.window_differences(block)).max(1)
            narrower, rival = (
                np.maximum(_best(subjects, among) - text, np.float32(-2))
                for among in (self.narrower, self.rivals)
            )
            best, crowd = np.partition(subjects, [-1, -CROWD], 0)[[-1, -CROWD], :, None]
            return text, window_gain, narrower, rival, best, crowd

        size = PICTURES_AT_ONCE * (1 if pictures.windows is not None else 16)
        parts = zip(*map_blocks(compare, len(pictures), size, pictures.jobs), strict=True)
        return dict(zip(WITHOUT_TEXT, map(np.vstack, parts), strict=True))

    def window_gains(self, differences: np.ndarray) -> np.ndarray:
        """Takes pictures × windows × d, and returns pictures × windows × tags."""
        gains = differences.reshape(-1, differences.shape[2]) @ self.names
        return gains.reshape(*differences.shape[:2], -1)


def _best(subjects: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Takes s×n similarities and m×s booleans. Returns the n×m best among each tag's, or −∞."""
    best = np.full((len(among), subjects.shape[1]), -np.inf, np.float32)
    for tag in np.flatnonzero(among.any(1)):
        best[tag] = subjects[among[tag]].max(0)
    return best.T
