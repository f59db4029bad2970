"""What is known of a collection when its tags' names are read."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from retag.tags.language import ENGLISH, home_languages
from retag.tags.places.gazetteer import Place, load_gazetteer
from retag.tags.places.naming import fame
from retag.tags.rulings import Rulings
from retag.tags.spelling import Spelling, spell_out
from retag.tags.vocabulary import Vocabulary

TextReader = Callable[[Sequence[str]], np.ndarray | None]
"""Gives a unit vector for each sentence, or None if the backbone reads no text."""


@dataclass(frozen=True)
class Library:
    """A collection of n pictures, and m of its tags."""

    vocabulary: Vocabulary
    given: sparse.csc_array
    """n×m: 1 where the owner gave the tag."""
    points: np.ndarray
    """n×3: each picture's position on the unit sphere, or NaN."""
    read: TextReader = lambda _: None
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

    @cached_property
    def spellings(self) -> list[Spelling]:
        """Each tag's name, with its language and its words."""
        return spell_out(self.vocabulary.names, self.language, self.english_names)

    @cached_property
    def namesakes(self) -> list[list[Place]]:
        """The gazetteer's places of each tag's name, the largest first."""
        return [
            load_gazetteer().find(own.text, self.language, *home_languages(own.frequencies))
            for own in self.spellings
        ]

    @cached_property
    def fame(self) -> np.ndarray:
        """The log odds that each name gains as a place, for those `namesakes`."""
        names = zip(self.namesakes, self.spellings, strict=True)
        return np.array([fame(places, own.frequencies, own.language) for places, own in names])

    @cached_property
    def uses(self) -> np.ndarray:
        """The number of pictures that have each tag."""
        return np.diff(self.given.indptr)

    def pictures_of(self, tag: int) -> np.ndarray:
        """Return the rows of the pictures that have the tag."""
        return self.given.indices[self.given.indptr[tag] : self.given.indptr[tag + 1]]
