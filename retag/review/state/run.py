"""The photos and keywords of one finished run. A picture is known by its row."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache, partial

import numpy as np

from retag.errors import RetagError
from retag.keywords import Keyword, Role, fold, levels
from retag.pipeline.knowledge.language import read_words
from retag.pipeline.runner import require_consistent
from retag.tags.vocabulary import SEPARATOR, Vocabulary
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.features import Features
from retag.workdir.history.steps import Naming
from retag.workdir.pictures import keywords_by_picture, picture_rows
from retag.workdir.work import Work

TagKey = int | str
"""A tag's column; or its folded last level, if it is outside the vocabulary."""


class NotFound(RetagError):
    """The page asked for a photo, tag or step that there is not."""


class OutOfDate(RetagError):
    """The page acted on something that has changed since it was shown."""


class Run:
    """Reads the artifacts once, so a new run can replace them meanwhile."""

    def __init__(self, work: Work) -> None:
        require_consistent(work, "decisions")
        self.work, self.basis = work, Naming(work.root).basis
        """The last change to the keywords that this run knows of."""
        self.rows, self.keywords = picture_rows(work), keywords_by_picture(work)
        self.dataset, self.collection = work.dataset(), work.fingerprint("collection")
        self.one_each = bool(self.dataset and self.dataset.one_each)
        """Whether each picture has exactly one class."""
        with work.open(Collection) as collection:
            self.times = dict(zip(collection.names(), collection.times().tolist(), strict=True))
        with work.open(Features) as features:
            photos, pictures = features.photos(), features.pictures()
            self.reads_text, self.digests = features.reads_text(), features.digests()
            self.features, blank = features.fingerprint, features.blank()
        self.readable = np.ones(len(pictures), bool) if blank is None else ~blank
        """Nothing is suggested for a blank picture."""
        self.read_words = lru_cache(16)(lambda words: read_words(work, [words]))
        self.photos = [photos[index] for index in pictures]
        """The photo that stands for each picture."""
        self.twins: list[list[str]] = [[] for _ in pictures]
        """All photos of each picture, such as a RAW and its JPEG."""
        for photo, row in self.rows.items():
            self.twins[row].append(photo)
        self.carriers: defaultdict[Keyword, list[int]] = defaultdict(list)
        for row, keywords in enumerate(self.keywords):
            for keyword in keywords:
                self.carriers[keyword].append(row)

    def row(self, photo: str) -> int:
        if photo not in self.rows:
            raise NotFound(f"there is no photo {photo} in this run")
        return self.rows[photo]


def leaf_of(tag: str) -> str:
    return (levels(tag, SEPARATOR) or (tag,))[-1]


def tag_key(vocabulary: Vocabulary, tag: str) -> TagKey:
    """Return the one key that a filed tag has under its path and under its leaf."""
    columns = (vocabulary.find(name) for name in (tag, leaf_of(tag)))
    return next((column for column in columns if column is not None), fold(leaf_of(tag)))


class TagIndex:
    """A run's keywords by tag, under one vocabulary."""

    def __init__(self, run: Run, vocabulary: Vocabulary) -> None:
        self.vocabulary, self._run = vocabulary, run
        self.names: dict[TagKey, str] = dict(enumerate(vocabulary.names))
        """Of every tag of the vocabulary or of a photo."""
        self._keywords: defaultdict[TagKey, list[Keyword]] = defaultdict(list)
        for keyword in run.carriers:
            self._keywords[key := self.key_of(keyword)].append(keyword)
            self.names.setdefault(key, keyword.text)
        self.key, self.holders = cache(partial(tag_key, vocabulary)), cache(self._holders)

    def key_of(self, keyword: Keyword) -> TagKey:
        column = self.vocabulary.column(keyword)
        return fold(keyword.text) if column is None else column

    def name_of(self, keyword: Keyword) -> str:
        return self.names[self.key_of(keyword)]

    def carriers(self, key: TagKey, roles: Iterable[Role] = tuple(Role)) -> set[int]:
        """Return the pictures that have the tag in one of these roles."""
        keywords = (keyword for keyword in self._keywords.get(key, ()) if keyword.role in roles)
        return set().union(*(self._run.carriers[keyword] for keyword in keywords))

    def _holders(self, key: TagKey) -> tuple[set[int], set[int]]:
        """Return the pictures on which the tag can be removed, and those on which it cannot."""
        owned = self.carriers(key, [Role.OWN])
        return owned, self.carriers(key, [Role.ANCESTOR, Role.PROTECTED]) - owned
