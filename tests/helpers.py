"""Small collections with known answers, and readers of what a run writes."""

import csv
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

REPOSITORY = Path(__file__).parents[1]
SAMPLE = REPOSITORY / "sample_data"
SHARED = REPOSITORY.parent / "shared"


@dataclass
class Planted:
    """A collection that has features and a table of tags, and no photo files."""

    source: Path
    names: list[str]
    features: np.ndarray
    truth: np.ndarray
    given: np.ndarray

    @property
    def tags(self):
        return [f"tag{column}" for column in range(self.truth.shape[1])]

    @property
    def arguments(self):
        """SOURCE and its input options."""
        files = "--features", self.source / "features.npz", "--tags", self.source / "owner.csv"
        return [self.source, *files]

    def save(self):
        self.source.mkdir(exist_ok=True)
        np.savez(self.source / "features.npz", photos=self.names, features=self.features)
        for name, marks in (("owner.csv", self.given), ("truth.csv", self.truth)):
            pairs = [(self.names[row], self.tags[column]) for row, column in np.argwhere(marks)]
            write_rows(self.source / name, [("photo", "tag"), *pairs])
        return self


def plant(source, photos=240, tags=6, counts=True, seed=0):
    """Each tag has eight features of its own, and the owner gave it to 60% of its photos."""
    rng = np.random.default_rng(seed)
    truth = np.eye(tags, dtype=bool)[np.arange(photos) % tags]
    strength = truth.repeat(8, axis=1)
    if counts:
        features = rng.poisson(0.2 + 3 * strength)
    else:
        features = rng.normal(2 * strength).astype(np.float32)
    names = [f"p{row:05}.jpg" for row in range(photos)]
    return Planted(source, names, features, truth, truth & (rng.random(truth.shape) < 0.6)).save()


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as lines:
        csv.writer(lines).writerows(rows)
    return path


def read_table(work):
    with (work / "tags.csv").open(newline="", encoding="utf-8") as lines:
        return list(csv.DictReader(lines))


def read_scores(work):
    """The photos, the tags and the scores."""
    with h5py.File(work / "scores.h5") as file:
        return list(file["photos"].asstr()), list(file["tags"].asstr()), file["scores"][:]
