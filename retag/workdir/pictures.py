"""What a run knows of each picture: its photos, features, keywords and verdicts."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import numpy as np

from retag.errors import UsageError
from retag.keywords import Keyword
from retag.methods.catalog import METHODS
from retag.settings import Settings
from retag.system.blocks import Matrix
from retag.tags.vocabulary import Vocabulary
from retag.workdir import plan
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.paper import Words
from retag.workdir.history.verdicts import Verdict, read_verdicts
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work

Cell = tuple[int, int]
"""A picture's row and a tag's column."""


def picture_rows(work: Work) -> dict[str, int]:
    """Return the row of each readable photo's picture, by name, in the photos' order."""
    with work.open(Features) as features:
        return dict(zip(features.photos(), features.picture_of().tolist(), strict=True))


def keywords_by_picture(work: Work) -> list[list[Keyword]]:
    """Return the keywords of each picture's photos, as `retag tidy` has left them."""
    rows = picture_rows(work)
    keywords: list[list[Keyword]] = [[] for _ in range(max(rows.values()) + 1)]
    with work.open(Collection) as collection:
        for name, carried in TidiedKeywords(work).collection(collection.keywords()).items():
            if name in rows:
                keywords[rows[name]] += carried
    return keywords


def verdict_cells(work: Work, vocabulary: Vocabulary) -> dict[Cell, bool]:
    """Return the current answers by picture and tag. One on a JPEG holds for its RAW too."""
    verdicts = read_verdicts(work.origin.root)
    return cells_of(verdicts, picture_rows(work), vocabulary) if verdicts else {}


def cells_of(
    verdicts: Iterable[Verdict], rows: Mapping[str, int], vocabulary: Vocabulary
) -> dict[Cell, bool]:
    """Return the verdicts on the photos that have `rows` and the tags of the vocabulary."""
    find = cache(vocabulary.find)
    return {
        (rows[verdict.photo], column): bool(verdict.present)
        for verdict in verdicts
        if verdict.photo in rows and (column := find(verdict.tag)) is not None
    }


@contextmanager
def open_pictures(work: Work) -> Iterator[Matrix]:
    """Yield the features that a method is given, word counts or embeddings, a row a picture."""
    with work.open(Words) if plan.uses_words(work.settings) else work.open(Features) as made:
        yield made.rows()


def read_counts(work: Work) -> np.ndarray:
    """Return the pictures × words counts. Raises UsageError if the features are embeddings."""
    with open_pictures(work) as features:
        if features.dtype.kind == "f":
            raise embeddings_refused(work.settings)
        return features[:]


def embeddings_refused(settings: Settings) -> UsageError:
    """Return the error for a method that needs word counts and was given embeddings."""
    takers = ", ".join(name for name, method in METHODS.items() if not method.graphs)
    words = "" if settings.features else "; or make words with --patches or --backbone sift"
    return UsageError(
        f"--method {settings.method} needs word counts, and these features are embeddings. "
        f"The methods that take them are {takers}{words}"
    )
