"""What is known of a collection when its tags' names are read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from retag.system.blocks import blocks
from retag.system.vectors import unit_rows
from retag.tags.language import ENGLISH, home_languages
from retag.tags.likeness import NameLikeness
from retag.tags.occasions import Occasions
from retag.tags.places.gazetteer import Place, fame, load_gazetteer
from retag.tags.rulings import Rulings
from retag.tags.spelling import Spelling, spell_out
from retag.tags.vectors import TextReader, WordVectors, read_names
from retag.tags.vocabulary import Vocabulary

MOST_COMPARED, MOST_EXAMPLES = 4096, 40
"""Names are compared on at most so many pictures of the library, and of one tag."""


@dataclass(frozen=True)
class Library:
    """A collection of n pictures, and m of its tags."""

    vocabulary: Vocabulary
    given: sparse.csc_array
    """n×m: 1 where the owner gave the tag."""
    occasions: Occasions
    read: TextReader | None = None
    """None if no model reads text."""
    language: str = ENGLISH
    english_names: frozenset[str] = frozenset()
    """Names that are English whatever the language, since retag supplied them."""
    named_in_fields: Mapping[str, str] = field(default_factory=dict)
    """The kind of each folded name that stands in a location, camera or face field."""
    catalogue_synonyms: Mapping[str, list[str]] = field(default_factory=dict)
    rulings: Rulings = field(default_factory=Rulings)
    listed: bool = False
    """Whether the user listed the tags, and so wants each of them."""
    classes: bool = False
    """Whether the tags are the classes of a data set."""
    looks: Callable[[np.ndarray], np.ndarray] | None = None
    """Gives the embeddings of some pictures by their rows, if the features are embeddings."""
    addresses: Mapping[int, list[int]] = field(default_factory=dict)
    """The pictures at each tag that is an address, if the user has asked for those."""

    @cached_property
    def spellings(self) -> list[Spelling]:
        """Each tag's name, with its language and its words."""
        return spell_out(self.vocabulary.names, self.language, self.english_names)

    @cached_property
    def vectors(self) -> tuple[WordVectors, WordVectors]:
        """Those of the names and of the common subjects. They need a model that reads text."""
        assert self.read
        return read_names(self.read, self.spellings)

    @cached_property
    def likeness(self) -> NameLikeness | None:
        """None if the names cannot be compared with the pictures."""
        if not (self.read and self.looks):
            return None
        [pictures] = self.looks_of([evenly(np.arange(self.given.shape[0]), MOST_COMPARED)])
        return NameLikeness(self.vectors[0].bare, self.vectors[1].bare, pictures)

    @cached_property
    def namesakes(self) -> list[list[Place]]:
        """The gazetteer's places of each tag's name, the largest first."""
        find = load_gazetteer().find
        return [
            find(name.text, self.language, *home_languages(name.frequencies))
            for name in self.spellings
        ]

    @cached_property
    def fame(self) -> np.ndarray:
        """How likely each name is to mean one of those `namesakes`, from 0 to 5."""
        names = zip(self.namesakes, self.spellings, strict=True)
        return np.array([fame(places, n.frequencies, n.language) for places, n in names])

    @cached_property
    def uses(self) -> np.ndarray:
        """The number of pictures that have each tag."""
        return np.diff(self.given.indptr)

    @cached_property
    def by_picture(self) -> sparse.csr_array:
        return self.given.tocsr()

    @cached_property
    def _together(self) -> sparse.csr_array:
        return (self.given.T @ self.given).tocsr()

    def shared_with(self, tag: int) -> np.ndarray:
        """Return, for each tag, the number of pictures that have both it and this one."""
        span = slice(*self._together.indptr[tag : tag + 2])
        return np.bincount(self._together.indices[span], self._together.data[span], len(self.uses))

    def pictures_of(self, tag: int) -> np.ndarray:
        """Return the rows of the pictures that have the tag."""
        return self.given.indices[self.given.indptr[tag] : self.given.indptr[tag + 1]]

    def looks_of(self, groups: Sequence[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield the unit embeddings of each group of pictures. Many groups are read at once."""
        assert self.looks
        for block in blocks(len(groups), 512):
            rows = np.unique(np.concatenate(groups[block]))
            looks = unit_rows(self.looks(rows))
            yield from (looks[rows.searchsorted(group)] for group in groups[block])

    def examples_of(self, tags: Iterable[int]) -> Iterator[np.ndarray]:
        """Yield the unit embeddings of an even sample of each tag's pictures."""
        return self.looks_of([evenly(self.pictures_of(tag), MOST_EXAMPLES) for tag in tags])


def evenly(rows: np.ndarray, most: int) -> np.ndarray:
    """Return an even sample of at most so many of the rows."""
    return rows[:: len(rows) // most + 1]
