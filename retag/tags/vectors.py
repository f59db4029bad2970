"""Names in any language, as vectors that compare with English names and with photos.

The model puts all sentences of one language a little apart from their English translations. So a
name is read in two sentences of its own language, which settle that `pies` is a dog, and is then
moved by the distance between the same everyday words in that language and in English.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from retag.system.vectors import unit_rows
from retag.tags import lexicon
from retag.tags.language import ENGLISH
from retag.tags.spelling import Spelling

TextReader = Callable[[Sequence[str]], np.ndarray | None]
"""Gives a unit vector for each sentence, or None if the backbone reads no text."""

FOREIGN_LENGTH = 0.8
"""A foreign name's distance from the subjects' mean, as a share of an English name's."""
UNLIKE, TRANSLATED, SHARPNESS = 0.55, 0.7, 25
"""The model reads English best. Between these two cosines with a common subject, a foreign name
goes from being read alone to being averaged with that subject."""
WRITING = ("a word written in large letters", "a document with text", "a screenshot")


class WordVectors(NamedTuple):
    """A row for each word, less the mean of the common subjects."""

    bare: np.ndarray
    """Tells what the word means."""
    pictured: np.ndarray
    """Tells which photos show it, as their main subject or in the background."""


def read_names(
    read: TextReader, names: Sequence[Spelling]
) -> tuple[WordVectors, WordVectors] | None:
    """Return the vectors of the names, and those of the common subjects; None if no model reads
    text.
    """
    subjects = _read_in(read, ENGLISH, [subject.name for subject in lexicon.subjects()])
    if subjects is None:
        return None
    centre = subjects.mean(1, keepdims=True)
    subjects -= centre
    vectors = np.zeros((2, len(names), subjects.shape[2]), np.float32)
    for language in sorted({name.language for name in names}):
        rows = [row for row, name in enumerate(names) if name.language == language]
        read_in = _read_in(read, language, [names[row].text for row in rows])
        assert read_in is not None
        read_in -= centre
        vectors[:, rows] = read_in if language == ENGLISH else _towards_subjects(read_in, subjects)
    return WordVectors(*vectors), WordVectors(*subjects)


def read_meaning(read: TextReader, language: str, texts: list[str]) -> np.ndarray:
    """Return the k×d vectors of foreign names as the model would read their English translations,
    not centred.
    """
    vectors = _read_in(read, language, texts)
    assert vectors is not None
    return vectors[0]


def read_writing(read: TextReader) -> np.ndarray:
    """Returns the vectors of `WRITING`, less the mean of the common subjects."""
    vectors = read([*WRITING, *(subject.name for subject in lexicon.subjects())])
    assert vectors is not None
    return vectors[: len(WRITING)] - vectors[len(WRITING) :].mean(0)


def translation_weights(names: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return how surely each of the k×d centred `names` translates one of the s×d `subjects`, 0 to
    1.
    """
    nearest = (unit_rows(names) @ unit_rows(subjects).T).max(1)
    return np.interp(nearest, [UNLIKE, TRANSLATED], [0, 1])


def _read_in(read: TextReader, language: str, texts: list[str]) -> np.ndarray | None:
    """Return the 2×k×d bare and pictured vectors of k names in one language, not centred."""
    phrasebook = lexicon.phrasebooks()[language]
    anchors = [] if language == ENGLISH else phrasebook.words
    vectors = read([form.format(text) for form in phrasebook.sentences for text in anchors + texts])
    if vectors is None:
        return None
    first, second = np.split(vectors, 2)
    both = (first + second) / 2
    if language == ENGLISH:
        return np.stack([first, both])
    english = _read_in(read, ENGLISH, lexicon.phrasebooks()[ENGLISH].words)
    assert english is not None
    return both[len(anchors) :] - both[: len(anchors)].mean(0) + english.mean(1, keepdims=True)


def _towards_subjects(names: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return the 2×k×d foreign names, each blended with the 2×s×d subjects that it translates."""
    cosines = unit_rows(names[1]) @ unit_rows(subjects[1]).T
    weights = translation_weights(names[1], subjects[1])[:, None]
    nearest = softmax(SHARPNESS * cosines, axis=1) @ subjects
    return (names / FOREIGN_LENGTH + weights * nearest) / (1 + weights)
