"""Small collections with known answers, and readers of what a run writes."""

import csv
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from scipy import sparse

from retag.workdir.history.verdicts import record_step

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


def subjects(photos, tags=6, width=40, noise=1.0, seed=0):
    """Embeddings of photos that show one subject each; the truth; and half of it, as given."""
    rng = np.random.default_rng(seed)
    truth = np.eye(tags, dtype=bool)[np.arange(photos) % tags]
    features = truth @ rng.normal(size=(tags, width)) + noise * rng.normal(size=(photos, width))
    return features.astype(np.float32), truth, truth & (rng.random(truth.shape) < 0.5)


def as_marks(rows):
    return sparse.csr_array(np.array(rows, np.float32))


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


def copy_scenes(source, count):
    """A folder with the first scenes of the sample. Returns SOURCE and its input options."""
    (source / "photos").mkdir(parents=True)
    for photo in sorted((SAMPLE / "photos").iterdir())[:count]:
        shutil.copy(photo, source / "photos")
    lines = (SAMPLE / "tags.csv").read_text().splitlines(keepends=True)
    (source / "owner.csv").write_text("".join(lines[: count + 1]))
    return [source, "--tags", source / "owner.csv"]


def start(*arguments, before=(), **options):
    """Start the real command in a process group of its own."""
    command = [*before, sys.executable, "-m", "retag", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def finish(process):
    """The exit status and the messages, which never hold a traceback."""
    messages = process.communicate(timeout=300)[1]
    assert "Traceback" not in messages, messages
    return process.returncode, messages


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


def made(result):
    """The artifacts that a command of the `retag` fixture said it was making."""
    return result.artifacts


def record_verdicts(work, verdicts, manner="seen"):
    """Save verdicts as one step, and return its number."""
    return record_step(work, ((verdict, manner) for verdict in verdicts))
