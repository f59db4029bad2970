"""What is known of every keyword when changes are proposed: its words, its meaning, its photos."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from retag.methods.meanings.synonyms import NO_SUBJECT, likeness_rows, nearest_subjects
from retag.methods.meanings.usage import differ_as_named
from retag.pipeline.knowledge.tags import read_library
from retag.system.blocks import Matrix
from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.kinds import Kinds, find_kinds
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.spelling import Spelling, spell_out
from retag.tags.vectors import read_meaning
from retag.tags.vocabulary import SEPARATOR, Vocabulary
from retag.tidy.inventory import Inventory, ancestors_of
from retag.workdir import plan
from retag.workdir.artifacts.features import Features
from retag.workdir.work import Work

MOST_COMPARED = 4096
"""Names are compared, and photos ranked, on an even sample of at most this many pictures."""
MOST_EXAMPLES = 50


@dataclass(frozen=True)
class Evidence:
    """The m keywords are known by their numbers, in the order of `names`."""

    library: Library
    protected: np.ndarray
    """m booleans: people's names and housekeeping, of which no merge is ever proposed."""
    embeddings: Matrix | None
    """A row for each picture; None where the features are word counts."""

    @property
    def names(self) -> list[str]:
        return self.library.vocabulary.names

    @cached_property
    def texts(self) -> list[str]:
        """Each keyword's last level."""
        return [path[-1] for path in self.library.vocabulary.paths]

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.names)}

    @cached_property
    def weights(self) -> np.ndarray:
        """The uses of each keyword and of all that stand under it."""
        weights = self.library.uses.copy()
        for name, uses in zip(self.names, self.library.uses, strict=True):
            weights[[self.numbers[branch] for branch in ancestors_of(name)]] += uses
        return weights

    @cached_property
    def kinds(self) -> Kinds:
        return find_kinds(self.library)

    @cached_property
    def vectors(self) -> np.ndarray | None:
        """m×d: what each name means. None if no model reads text."""
        return self._centred(self.library.spellings)

    @cached_property
    def meanings(self) -> np.ndarray | None:
        """Rows whose products are the likeness of two names, from about 0 to 1."""
        return None if self.vectors is None else self.as_meanings(self.vectors)

    @cached_property
    def subject_meanings(self) -> np.ndarray | None:
        """The same for the common subjects."""
        if self.meanings is None or (subjects := self._subjects) is None:
            return None
        return self.as_meanings(subjects - subjects.mean(0))

    @cached_property
    def stands_for(self) -> np.ndarray:
        """The common subject that each name stands for, or `NO_SUBJECT`."""
        if self.meanings is None or self.subject_meanings is None:
            return np.full(len(self.names), NO_SUBJECT)
        return nearest_subjects(self.meanings @ self.subject_meanings.T)

    def likeness(self, one: int, other: int) -> float | None:
        return None if self.meanings is None else float(self.meanings[one] @ self.meanings[other])

    def read(self, names: Sequence[str], language: str) -> np.ndarray | None:
        """Return the `vectors` of other names."""
        return self._centred(spell_out(names, language))

    def as_meanings(self, vectors: np.ndarray) -> np.ndarray:
        return likeness_rows(self._sample, vectors)

    def together(self, one: int, other: int) -> int:
        """Return how many pictures have both keywords."""
        first, second = map(self.library.pictures_of, (one, other))
        return len(np.intersect1d(first, second, assume_unique=True))

    def photos_fit(self, keyword: int, target: int) -> float:
        """Return how well a keyword's photos would suit another, from 0 to 1; chance is about one
        half.

        It is the best of their rank under the target's name, their rank by its photos, and how
        surely their other keywords bring the target with them.
        """
        pictures = self.library.pictures_of(keyword)
        fits = [self._company_fit(keyword, target)]
        examples = np.setdiff1d(self.library.pictures_of(target), pictures)
        if self.embeddings is not None and len(examples):
            look = self._rows(examples).mean(0) - self._sample.mean(0)
            fits.append(self.rank(keyword, look))
        if self.vectors is not None:
            fits.append(self.rank(keyword, self.vectors[target]))
        return max(fits)

    def rank(self, keyword: int, direction: np.ndarray) -> float:
        """Return the mean share of all pictures that lie behind the keyword's own along
        `direction`.
        """
        if not len(pictures := self.library.pictures_of(keyword)):
            return 0
        return float(
            np.mean((self._rows(pictures) @ direction)[:, None] > self._sample @ direction)
        )

    def photos_differ(self, one: int, other: int) -> bool:
        """Return whether the photos that have only one of two names fit their own better."""
        first, second = map(self.library.pictures_of, (one, other))
        only = np.setdiff1d(first, second), np.setdiff1d(second, first)
        if self.vectors is None or not all(map(len, only)):
            return False
        rows = map(self._rows, only)
        return differ_as_named(next(rows), next(rows), self.vectors[one] - self.vectors[other])

    def _company_fit(self, keyword: int, target: int) -> float:
        """For each of the keyword's photos, the best share that one of its other keywords has of
        being given with the target elsewhere. Returns the mean."""
        pictures, given = self.library.pictures_of(keyword), self._by_picture
        if not len(pictures):
            return 0
        elsewhere = np.setdiff1d(self.library.pictures_of(target), pictures)
        own = given[pictures]
        shares = given[elsewhere].sum(0) / (self.library.uses - own.sum(0) + 1)
        shares[target] = 1
        return float(np.mean(sparse.csr_array(own * shares).max(axis=1).toarray()))

    @cached_property
    def _by_picture(self) -> sparse.csr_array:
        return self.library.given.tocsr()

    @cached_property
    def _subjects(self) -> np.ndarray | None:
        return self.library.read([subject.name for subject in lexicon.subjects()])

    @cached_property
    def _sample(self) -> np.ndarray:
        assert self.embeddings is not None
        return unit_rows(self.embeddings[:: len(self.embeddings) // MOST_COMPARED + 1])

    def _rows(self, pictures: np.ndarray) -> np.ndarray:
        assert self.embeddings is not None
        return unit_rows(self.embeddings[np.sort(pictures)[:: len(pictures) // MOST_EXAMPLES + 1]])

    def _centred(self, spellings: Sequence[Spelling]) -> np.ndarray | None:
        if self.embeddings is None or self._subjects is None:
            return None
        read = self.library.read
        vectors = np.zeros((len(spellings), self._subjects.shape[1]), np.float32)
        for language in sorted({own.language for own in spellings}):
            rows = [row for row, own in enumerate(spellings) if own.language == language]
            texts = [spellings[row].text for row in rows]
            vectors[rows] = (
                read(texts) if language == ENGLISH else read_meaning(read, language, texts)
            )
        return vectors - self._subjects.mean(0)


def gather_evidence(work: Work, inventory: Inventory, features: Features) -> Evidence:
    """Return what is known of the keywords and their photos.

    The evidence reads from `features`, so that file must stay open while it is used.
    """
    names, pictures = list(inventory.pictures), inventory.pictures.values()
    given = sparse.csc_array(
        (
            np.ones(sum(map(len, pictures)), np.float32),
            np.array([row for rows in pictures for row in sorted(rows)], int),
            np.cumsum([0, *map(len, pictures)]),
        ),
        shape=(max(inventory.rows.values()) + 1, len(names)),
    )
    paths = [tuple(filter(None, name.split(SEPARATOR))) or (name,) for name in names]
    has_embeddings = not plan.uses_words(work.settings) and not features.has_counts()
    return Evidence(
        read_library(work, Vocabulary(names, paths), given.tocsr()),
        np.array([name in inventory.protected for name in names], bool),
        features.rows() if has_embeddings else None,
    )
