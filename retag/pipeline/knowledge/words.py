"""The sentences in which a name is given to the text model, and the common subjects' vectors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from retag.keywords import lexicon
from retag.pipeline.names import read_texts
from retag.pipeline.work import Work

IN_THE_SCENE = "a photo with {} in the background."
"""The bare name finds a picture's main subject, and this finds what is merely in it."""


class Words(NamedTuple):
    """A row for each word."""

    bare: np.ndarray
    """Tells what the word means."""
    pictured: np.ndarray
    """Tells which photos show it."""


def read_words(work: Work, words: Sequence[str]) -> tuple[Words, Words] | None:
    """The words and the common subjects, each less the subjects' mean; None if no model reads."""
    subjects = [subject.name for subject in lexicon.subjects()]
    texts = [as_text(word) for word in (*subjects, *words)]
    vectors = read_texts(work, texts + [IN_THE_SCENE.format(text) for text in texts])
    if vectors is None:
        return None
    bare, in_the_scene = np.split(vectors, 2)
    both = np.stack([bare, (bare + in_the_scene) / 2])
    both -= both[:, : len(subjects)].mean(1, keepdims=True)
    return Words(*both[:, len(subjects) :]), Words(*both[:, : len(subjects)])


def as_text(name: str) -> str:
    return name.rpartition("|")[2].replace("_", " ")
