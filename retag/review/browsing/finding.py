"""Photos by the owner's keywords, by their file names, by any words, or by likeness."""

import re
import unicodedata
from collections.abc import Callable
from functools import reduce

import numpy as np

from retag.errors import UsageError
from retag.keywords import fold
from retag.review.state.suggestions import Suggestions
from retag.tags.language import ENGLISH
from retag.tags.vocabulary import full_name
from retag.tags.word_forms import singulars


def find_named(suggestions: Suggestions, words: str) -> dict[int, str]:
    """Returns the pictures that have all words in their keywords or file names, and in which.

    Where the photos themselves can be searched, a word must be a whole word of a keyword.
    """
    if not words.split():
        raise UsageError("give some words to look for, or a photo")
    found = [_named(suggestions, word) for word in words.split()]
    return reduce(lambda one, other: {row: one[row] for row in one if row in other}, found)


def rank(scores: np.ndarray, named: dict[int, str]) -> list[int]:
    """Returns all pictures: first the `named`, and within both parts the highest score first."""
    is_other = np.ones(len(scores), bool)
    is_other[list(named)] = False
    return np.lexsort((-scores, is_other)).tolist()


def _named(suggestions: Suggestions, word: str) -> dict[int, str]:
    run, matches = suggestions.run, matcher(word, whole=suggestions.run.reads_text)
    found = {row: "file name" for photo, row in run.rows.items() if matches(photo)}
    tags = {
        suggestions.index.names[suggestions.index.key_of(k)]
        for k in run.carriers
        if matches(full_name(k))
    }
    for tag in sorted(tags | {tag for tag in suggestions.tags() if matches(tag)}):
        state = suggestions.state(tag)
        having = [
            *sorted(suggestions.index.carriers(suggestions.index.key(tag))),
            *state.answers.entries,
        ]
        found |= {row: tag for row in having if state.answers.present(row) is not False}
        if not run.reads_text:
            found |= {row: f"{tag}?" for row in state.waiting(state.add) if row not in found}
    return found


def matcher(word: str, whole: bool) -> Callable[[str], bool]:
    """Return a test of whether a text has the word, whatever its case, accents and number.

    Digits may stand anywhere, as the number in `IMG_0142.jpg` does.
    """
    word = _plain(word)
    forms = {word, *singulars(word, ENGLISH)}
    plurals = "|".join(f"{re.escape(form)}|{re.escape(form[:-1])}ie(?=s)" for form in forms)
    as_word = re.compile(rf"(?<![^\W\d_])(?:{plurals})(?:e?s)?(?![^\W\d_])")
    is_anywhere = not whole or not (word.isascii() and word.isalpha())
    return lambda text: (is_anywhere and word in _plain(text)) or bool(as_word.search(_plain(text)))


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFD", fold(text))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
