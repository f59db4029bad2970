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

TextReader = Callable[[Sequence[str]], np.ndarray]
"""Gives a unit vector for each sentence."""

FOREIGN_LENGTH = 0.8
"""A foreign name's distance from the subjects' mean, as a share of an English name's."""
UNLIKE, TRANSLATED, SHARPNESS = 0.55, 0.7, 25
"""The model reads English best. Between these two cosines with a common subject, a foreign name
goes from being read alone to being averaged with that subject."""


class WordVectors(NamedTuple):
    """A row for each word, less the mean of the common subjects."""

    bare: np.ndarray
    """Tells what the word means."""
    pictured: np.ndarray
    """Tells which photos show it, as their main subject or in the background."""


def read_names(read: TextReader, names: Sequence[Spelling]) -> tuple[WordVectors, WordVectors]:
    """Return the vectors of the names, and those of the common subjects."""
    subjects = read_in(read, ENGLISH, [subject.name for subject in lexicon.subjects()])
    centre = subjects.mean(1, keepdims=True)
    subjects -= centre
    vectors = np.zeros((2, len(names), subjects.shape[2]), np.float32)
    for language in sorted({name.language for name in names}):
        rows = [row for row, name in enumerate(names) if name.language == language]
        found = read_in(read, language, [names[row].text for row in rows]) - centre
        vectors[:, rows] = found if language == ENGLISH else _towards_subjects(found, subjects)
    return WordVectors(*vectors), WordVectors(*subjects)


def translation_weights(names: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return how surely each of the centred `names` translates one of `subjects`, from 0 to 1."""
    nearest = (unit_rows(names) @ unit_rows(subjects).T).max(1)
    return np.interp(nearest, [UNLIKE, TRANSLATED], [0, 1])


def read_in(read: TextReader, language: str, texts: list[str]) -> np.ndarray:
    """Return the 2×k×d bare and pictured vectors of k names, as if in English, and not centred."""
    phrasebook = lexicon.phrasebooks()[language]
    anchors = [] if language == ENGLISH else phrasebook.words
    vectors = read([form.format(text) for form in phrasebook.sentences for text in anchors + texts])
    first, second = np.split(vectors, 2)
    both = (first + second) / 2
    if language == ENGLISH:
        return np.stack([first, both])
    english = read_in(read, ENGLISH, lexicon.phrasebooks()[ENGLISH].words)
    return both[len(anchors) :] - both[: len(anchors)].mean(0) + english.mean(1, keepdims=True)


def _towards_subjects(names: np.ndarray, subjects: np.ndarray) -> np.ndarray:
    """Return the 2×k×d foreign names, each blended with the 2×s×d subjects that it translates."""
    cosines = unit_rows(names[1]) @ unit_rows(subjects[1]).T
    weights = translation_weights(names[1], subjects[1])[:, None]
    nearest = softmax(SHARPNESS * cosines, axis=1) @ subjects
    return (names / FOREIGN_LENGTH + weights * nearest) / (1 + weights)
