"""Keywords whose kinds are known: of real libraries, of keyword lists and of labelled collections.

The libraries are those of `fitting/libraries`. Their keywords are model-labelled in `labels.toml`.
The lists are labelled by their authors' branches, which are hidden from the classifier.
"""

import subprocess
import tomllib
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse

from retag.keywords import fold
from retag.pipeline.knowledge.tags import read_library
from retag.sources.tables.keyword_lists import parse_keyword_list
from retag.tags.library import Library
from retag.tags.occasions import find_occasions
from retag.tags.vocabulary import Vocabulary
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

LABELS = tomllib.loads(Path(__file__).with_name("labels.toml").read_text("utf-8"))
UNCLEAR = "unclear"
MOST_LISTED = 400


class Example(NamedTuple):
    source: str
    """Examples of one source are left out together."""
    library: Library
    labels: np.ndarray
    """One of the classifier's classes for each tag, or `UNCLEAR`."""


def open_library(folder: Path) -> Library:
    work = Work.reading(folder)
    with work.open(Labels) as labels:
        library = read_library(work, *labels.before_answers())
    assert library.looks is not None
    looks = library.looks(np.arange(library.given.shape[0]))
    read = cache(lambda texts: library.read(list(texts)))
    return replace(library, looks=looks.__getitem__, read=lambda t: read(tuple(t)), classes=False)


def real_library(folder: Path) -> Example:
    """A keyword that is not listed is a subject. A person's name is listed by its CRC-32."""
    library, listed = open_library(folder), LABELS["libraries"][folder.name].items()
    kinds = {name.strip(): kind for kind, names in listed for name in fold(names).split(";")}
    labels = [
        kinds.get(name) or kinds.get(f"#{zlib.crc32(name.encode()):x}", "subject")
        for name in map(fold, library.vocabulary.names)
    ]
    return Example(folder.name, library, np.array(labels))


def labelled_collection(folder: Path, rng: np.random.Generator) -> Iterator[Example]:
    """Yield a collection as it is, and as owners leave it who tag little and slip."""
    library = open_library(folder)
    for kept, slips in ((1, 0), (0.4, 0.03), (0.2, 0.1)):
        given = thinned(library, kept, rng).given.tocoo()
        slipped = rng.random(given.nnz) < slips
        given.row[slipped] = rng.integers(given.shape[0], size=slipped.sum())
        tagged = replace(library, given=given.tocsc().sign())
        yield Example(folder.name, tagged, np.full(len(library.uses), "subject"))


def thinned(library: Library, kept: float, rng: np.random.Generator) -> Library:
    given = library.given.copy()
    given.data *= rng.random(given.nnz) < kept
    given.eliminate_zeros()
    return replace(library, given=given)


def undated(library: Library) -> Library:
    occasions = library.occasions
    return replace(
        library,
        occasions=find_occasions(occasions.times * np.nan, occasions.points[:, :2] * np.nan),
    )


def keyword_lists(clones: Path, like: Library, rng: np.random.Generator) -> Iterator[Example]:
    """Yield a sample of each list, as the flat vocabulary of a library with no keyword."""
    for repository, listed in LABELS["lists"].items():
        labels = {}
        for file in listed["files"]:
            clone = next(clones.glob(f"*{repository.partition('/')[2]}"))
            clone = clone / "repo" if (clone / "repo").is_dir() else clone
            show = ["git", "-C", clone, "show", f"{listed['commit']}:{file}"]
            text = subprocess.check_output(show).decode("utf-8-sig").replace("\r", "")
            for keyword in parse_keyword_list(text, Path(file)) or ():
                kinds = filter(None, map(listed["branches"].get, reversed(keyword.path[:-1])))
                if not keyword.is_category and (kind := next(kinds, None)):
                    labels[keyword.path[-1]] = kind
        names = rng.permutation(sorted(labels))[:MOST_LISTED].tolist()
        library = Library(
            Vocabulary(names, [(name,) for name in names]),
            sparse.csc_array((1, len(names)), dtype=np.float32),
            find_occasions(np.full(1, np.nan), np.full((1, 2), np.nan)),
            like.read,
        )
        yield Example(repository, library, np.array([labels[name] for name in names]))
