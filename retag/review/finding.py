"""Photos by the owner's keywords, by their file names, by any words, or by likeness."""

import re
from collections.abc import Callable
from functools import reduce

import numpy as np

from retag.errors import UsageError
from retag.keywords import fold
from retag.review.suggestions import Suggestions
from retag.tags.vocabulary import full_name


def find_named(suggestions: Suggestions, words: str) -> dict[int, str]:
    """Returns the pictures that have all words in their keywords or file names, and in which.

    Where the photos themselves can be searched, a word must be a whole word of a keyword.
    """
    if not words.split():
        raise UsageError("give some words to look for, or a photo")
    found = [_named(suggestions, word) for word in fold(words).split()]
    return reduce(lambda one, other: {row: one[row] for row in one if row in other}, found)


def rank(scores: np.ndarray, named: dict[int, str]) -> list[int]:
    """Returns all pictures: first the `named`, and within both parts the highest score first."""
    is_other = np.ones(len(scores), bool)
    is_other[list(named)] = False
    return np.lexsort((-scores, is_other)).tolist()


def _named(suggestions: Suggestions, word: str) -> dict[int, str]:
    run, matches = suggestions.run, _matcher(word, whole=suggestions.run.reads_text)
    found = {row: "file name" for photo, row in run.rows.items() if matches(fold(photo))}
    tags = {
        suggestions.index.names[suggestions.index.key_of(k)]
        for k in run.carriers
        if matches(fold(full_name(k)))
    }
    for tag in sorted(tags | {tag for tag in suggestions.tags() if matches(fold(tag))}):
        state = suggestions.state(tag)
        having = [
            *sorted(suggestions.index.carriers(suggestions.index.key(tag))),
            *state.answers.entries,
        ]
        found |= {row: tag for row in having if state.answers.present(row) is not False}
        if not run.reads_text:
            found |= {row: f"{tag}?" for row in state.waiting(state.add) if row not in found}
    return found


def _matcher(word: str, whole: bool) -> Callable[[str], object]:
    """Return a test of whether a text has the word.

    Digits may stand anywhere, as the number in `IMG_0142.jpg` does.
    """
    if not whole or not (word.isascii() and word.isalpha()):
        return lambda text: word in text
    return re.compile(rf"(?<![^\W\d_]){word}s?(?![^\W\d_])").search
