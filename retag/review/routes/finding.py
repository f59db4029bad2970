"""Photos by the owner's keywords, by their file names, by any words, or by likeness."""

import re
import unicodedata
from collections.abc import Callable
from typing import Literal

import numpy as np

from retag.errors import UsageError
from retag.keywords import fold
from retag.review.reviewer import Reviewer
from retag.review.routing import route
from retag.review.state.suggestions import Reply, Suggestions
from retag.tags.language import ENGLISH
from retag.tags.vocabulary import full_name
from retag.tags.word_forms import singulars


@route("GET", "/api/search")
def search(
    reviewer: Reviewer,
    words: str = "",
    like: str | None = None,
    tag: str = "",
    among: Literal["all", "lacking"] = "all",
    count: int = 120,
) -> Reply:
    """Return the photos that fit the words or look `like` another, as they stand to a `tag`."""
    with reviewer.reading() as suggestions:
        named = _find_named(suggestions, words) if like is None else {}
        repair, rows = suggestions.repair, list(named)
    if like is not None:
        rows = _rank(suggestions.rescorer.alike(suggestions.run.row(like)), named)
    elif suggestions.run.reads_text:  # no answer waits while the model is loaded
        rows = _rank(suggestions.rescorer.search(repair, words.strip()), named)
    with reviewer.reading():
        state = suggestions.typed(tag.strip()) if tag.strip() else None
    if state and among == "lacking":
        having = state.owned | state.fixed
        rows = [row for row in state.waiting(rows) if row not in having]
    items = [
        (suggestions.card(state, row) if state else {})
        | {"photo": suggestions.run.photos[row], "named": named.get(row)}
        for row in rows[:count]
    ]
    return {"items": items, "named": len(named), "total": len(rows)}


def _rank(scores: np.ndarray, named: dict[int, str]) -> list[int]:
    """Return all pictures: first the `named`, and within both parts the highest score first."""
    is_other = np.ones(len(scores), bool)
    is_other[list(named)] = False
    return np.lexsort((-scores, is_other)).tolist()


def _find_named(suggestions: Suggestions, words: str) -> dict[int, str]:
    """Return the pictures that have all words in their keywords or file names, and in which.

    Where the photos themselves can be searched, a word must be a whole word of a keyword.
    """
    if not words.split():
        raise UsageError("give some words to look for, or a photo")
    first, *others = words.split()
    found = _named(suggestions, first)
    for word in others:
        also = _named(suggestions, word) if found else {}
        found = {row: where for row, where in found.items() if row in also}
    return found


def _named(suggestions: Suggestions, word: str) -> dict[int, str]:
    run, index = suggestions.run, suggestions.index
    matches = matcher(word, whole=run.reads_text)
    found = {row: "file name" for photo, row in run.rows.items() if matches(photo)}
    tags = {index.name_of(keyword) for keyword in run.carriers if matches(full_name(keyword))}
    for tag in sorted(tags | {tag.name for tag in suggestions.tags() if matches(tag.name)}):
        state = suggestions.state(tag)
        having = [*sorted(index.carriers(index.key(tag))), *state.answers.entries]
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
    stems = re.compile("|".join(re.escape(form[:-1]) for form in forms))  # a far quicker test
    is_anywhere = not whole or not (word.isascii() and word.isalpha())

    def matches(text: str) -> bool:
        plain = _plain(text)
        if is_anywhere and word in plain:
            return True
        return bool(stems.search(plain) and as_word.search(plain))

    return matches


def _plain(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFD", fold(text))
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))
