"""Labelled collections, read from folders.

A collection's folder holds `truth.csv` (photo, tag), and either `photos/` or a `features.npz`.
It may hold `owner.csv`, the tags that real owners gave. Folders whose names agree up to the first
dot, such as `flickr.small` and `flickr.large`, share photos, and so are left out of a fit together.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from retag import api
from retag.keywords import lexicon
from retag.keywords.keyword import fold
from retag.knowledge.language import read_words
from retag.knowledge.tags import read_meanings
from retag.methods.learning.examples import Relations
from retag.methods.meanings import Names
from retag.store.features import Features
from retag.store.labels import Labels
from retag.work import Work

REAL_OWNERS_LEAST_USES = 5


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
    truth: Tags
    owner: Tags | None
    """What real owners gave, with synonyms pooled as a run pools them."""
    empty_names: np.ndarray | None
    """Text embeddings of words that name no subject, such as people's names."""

    @property
    def family(self) -> str:
        return self.name.partition(".")[0]


def read_collection(folder: Path, work_root: Path) -> Collection:
    """Returns the folder's collection. Its features are kept in a work folder under `work_root`."""
    work = work_root / folder.name
    owner = None
    if (folder / "owner.csv").exists():
        owner = _read_tags(folder, work, "owner.csv", REAL_OWNERS_LEAST_USES, pool=True)
    truth, run = _read_tags(folder, work, "truth.csv", 1, pool=False), Work.reading(work)
    with run.open(Features) as made:
        features, windows = made.rows()[:], made.windows()
        windows = None if windows is None else windows[:]
    words = read_words(run, [word for word, kind in lexicon.kinds().items() if kind == "person"])
    return Collection(
        folder.name, features, windows, truth, owner, words[0].pictured if words else None
    )


def _read_tags(folder: Path, work: Path, table: str, least_uses: int, pool: bool) -> Tags:
    has_features = (folder / "features.npz").exists()
    source = {"source": folder, "features": folder / "features.npz"}
    source = source if has_features else {"source": folder / "photos"}
    api.stage("extract", work, tags=folder / table, min_uses=least_uses, **source)
    run = Work.reading(work)
    with run.open(Labels) as labels:
        given, spellings = labels.given(), [fold(tag) for tag in labels.tags()]
    meanings = read_meanings(run)
    leaders = meanings.leaders if pool else np.arange(len(spellings))
    marks = Relations(leaders, meanings.parents).pooled(given).toarray() > 0
    return Tags(marks, spellings, meanings.names, leaders, meanings.kinds == "subject")
