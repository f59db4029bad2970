"""Reads any words as a work folder's own tags are read: by its model, and in its language."""

from collections.abc import Sequence
from functools import partial

from retag.pipeline.knowledge.embeddings import read_texts, reads_text
from retag.tags import lexicon
from retag.tags.language import detect_language
from retag.tags.spelling import spell_out
from retag.tags.vectors import WordVectors, read_names
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

ENOUGH_NAMES = 30
"""With fewer tags than this, the rare keywords help to tell the language."""


def read_words(work: Work, words: Sequence[str]) -> tuple[WordVectors, WordVectors] | None:
    """Return the vectors of the words, and those of the common subjects; None if no model reads
    text.
    """
    if not reads_text(work):
        return None
    return read_names(partial(read_texts, work), spell_out(words, *read_language(work)))


def read_language(work: Work) -> tuple[str, frozenset[str]]:
    """Return the language of the owner's keywords, and the starter subjects that stay English in
    it.
    """
    with work.open(Labels) as labels:
        vocabulary, given = labels.before_answers()
        tags, uses = vocabulary.names, given.sum(0)
        names = set(tags + labels.hints().names)
    unused = {tag for tag, count in zip(tags, uses, strict=True) if not count}
    starter = frozenset(subject.name for subject in lexicon.subjects() if work.settings.starter)
    starter &= unused
    names -= starter
    if len(names) < ENOUGH_NAMES:
        with work.open(Collection) as collection:
            names |= {word.text for words in collection.keywords().values() for word in words}
    return detect_language(name.rpartition("|")[2] for name in names), starter
