"""What a name's spelling tells before any model reads it: its language, and its words."""

import re
from collections.abc import Container, Sequence
from typing import NamedTuple

from retag.system.lookups import cached_lookup
from retag.tags.language import (
    ENGLISH,
    Frequencies,
    choose_language,
    english_frequencies,
    frequencies_of,
    words_of,
)
from retag.tags.vocabulary import leaf_of

YEAR = re.compile(r"(?<!\d)(19|20)\d\d(?!\d)")
SHORTEST, LONGEST = 6, 60
"""The lengths of the names that may be several words run together."""
ESTABLISHED = 2.7
"""A name this common in some language is a word of its own, as `sunflower` is."""
LEAST_ZIPF = {1: 7.0, 2: 6.0, 3: 4.2, 4: 3.4}
RAREST_PIECE = 2.5
"""Any string can be cut into short, rare words, so a shorter piece must be commoner."""


class Spelling(NamedTuple):
    text: str
    """The name as the text model is given it: its leaf, with spaces for underscores."""
    language: str
    frequencies: Frequencies
    words: tuple[str, ...]
    """Its folded words, also those that were run together."""

    @property
    def frequency(self) -> float:
        """How common the name is in its own language."""
        return self.frequencies.get(self.language, 0)

    @property
    def is_run_together(self) -> bool:
        return len(self.words) > len(words_of(self.text))


def spell_out(names: Sequence[str], language: str, english: Container[str] = ()) -> list[Spelling]:
    """Return the spelling of each name in a library of `language`, where some are `english`."""
    texts = [leaf_of(name).replace("_", " ") for name in names]
    frequencies = frequencies_of(texts)
    words = {text: words_of(text) for text in texts}
    unknown = {
        words[text][0]
        for text in texts
        if len(words[text]) == 1 and max(frequencies[text].values(), default=0) < ESTABLISHED
    }
    pieces = cached_lookup("run-together-1", unknown, lambda new: map(split_run_together, new))
    spellings = []
    for text in texts:
        code = ENGLISH if text in english else choose_language(frequencies[text], language)
        parted = pieces.get("".join(words[text]), words[text])
        spellings.append(Spelling(text, code, frequencies[text], tuple(parted)))
    return spellings


def split_run_together(word: str) -> list[str]:
    """The likeliest English words that spell `word`, as `old red car` does `oldredcar`.

    Returns the word alone if no common words spell it.
    """
    if not SHORTEST <= len(word) <= LONGEST:
        return [word]
    english = english_frequencies()
    # The best reading of each beginning of the word, with its log probability.
    best: dict[int, tuple[float, list[str]]] = {0: (0.0, [])}
    for end in range(1, len(word) + 1):
        readings = [
            (likelihood + frequency - 9, [*pieces, piece])
            for start, (likelihood, pieces) in best.items()
            if (piece := word[start:end]) != word
            and (frequency := english.get(piece, 0)) >= LEAST_ZIPF.get(len(piece), RAREST_PIECE)
        ]
        if readings:
            best[end] = max(readings)
    return best[len(word)][1] if len(word) in best else [word]
