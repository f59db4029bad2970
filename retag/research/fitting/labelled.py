"""Labelled collections, read from folders.

A collection's folder holds `photos/` or a `features.npz`, and these tables:

- `truth.csv` (photo, tag) has every true tag. Without it, both of the next are needed.
- `owner.csv` (photo, tag) has the tags that real owners gave.
- `checked.csv` (photo, tag, answer) says `yes` or `no` of a sample of other pairs.

Folders whose names agree up to the first dot, such as `flickr.small` and `flickr.large`, share
photos, and so are left out of a fit together.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.keywords import fold
from retag.methods.learning.examples import Relations
from retag.methods.meanings import Names
from retag.pipeline import runner
from retag.pipeline.configure import open_for_writing
from retag.pipeline.knowledge.language import read_words
from retag.pipeline.knowledge.tags import read_meanings
from retag.tags import lexicon
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work


@dataclass(frozen=True)
class Tags:
    marks: np.ndarray
    """Pictures × tags, booleans."""
    spellings: list[str]
    names: Names | None
    leaders: np.ndarray
    is_subject: np.ndarray
    """False for a tag whose name is that of a place, a camera, a group or the like."""


@dataclass(frozen=True)
class Collection:
    name: str
    features: np.ndarray
    windows: np.ndarray | None
    truth: Tags | None
    owner: Tags | None
    """What real owners gave, with synonyms pooled as a run pools them."""
    checked: np.ndarray | None
    """Pictures × the owner's tags: 1 for yes, −1 for no, and 0 where nobody looked."""
    empty_names: np.ndarray | None
    """Text embeddings of words that name no subject, such as people's names."""

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]


def read_collection(folder: Path, work_root: Path) -> Collection:
    """Returns the folder's collection. Its features are kept in a work folder under `work_root`."""
    work, owner, truth, checked = work_root / folder.name, None, None, None
    if (folder / "owner.csv").exists():
        owner = _read_tags(folder, work, "owner.csv", None, pool=True)
    if (folder / "checked.csv").exists():
        if owner is None:
            raise RetagError(f"{folder} has a checked.csv, which needs an owner.csv beside it")
        checked = _read_answers(folder / "checked.csv", Work.reading(work), owner)
    if (folder / "truth.csv").exists():
        truth = _read_tags(folder, work, "truth.csv", 1, pool=False)
    run = Work.reading(work)
    with run.open(Features) as made:
        features, stored = made.rows()[:], made.windows()
        windows = None if stored is None else stored[:]
    words = read_words(run, [word for word, kind in lexicon.kinds().items() if kind == "person"])
    empty_names = words[0].pictured if words else None
    return Collection(folder.name, features, windows, truth, owner, checked, empty_names)


def _read_answers(table: Path, work: Work, owner: Tags) -> np.ndarray:
    with work.open(Features) as made:
        rows = dict(zip(made.photos(), made.picture_of(), strict=True))
    columns = dict(zip(owner.spellings, owner.leaders, strict=True))
    answers = np.zeros(owner.marks.shape, np.int8)
    with table.open(encoding="utf-8-sig", newline="") as lines:
        for number, line in enumerate(csv.DictReader(lines), 2):
            if line.get("photo") not in rows or line.get("answer") not in ("yes", "no"):
                raise RetagError(f"{table}, line {number}: expected a photo, a tag, and yes or no")
            if (column := columns.get(fold(line["tag"]))) is not None:
                answers[rows[line["photo"]], column] = 1 if line["answer"] == "yes" else -1
    return answers


def _read_tags(folder: Path, work: Path, table: str, least_uses: int | None, pool: bool) -> Tags:
    settings = {"source": folder / "photos", "tags": folder / table, "min_uses": least_uses}
    if (folder / "features.npz").exists():
        settings |= {"source": folder, "features": folder / "features.npz"}
    with open_for_writing(work, settings, None, None) as writable:
        runner.run_command(writable, "extract")
    run = Work.reading(work)
    with run.open(Labels) as labels:
        given, spellings = labels.given(), [fold(tag) for tag in labels.tags()]
    meanings = read_meanings(run)
    leaders = meanings.leaders if pool else np.arange(len(spellings))
    marks = Relations(leaders, meanings.parents).pooled(given).toarray() > 0
    return Tags(marks, spellings, meanings.names, leaders, meanings.kinds == "subject")
