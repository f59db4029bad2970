"""Reads any words as a work folder's own tags are read: by its model, and in its language."""

from collections.abc import Sequence

from retag.pipeline.knowledge.embeddings import text_reader
from retag.tags import lexicon
from retag.tags.language import detect_language
from retag.tags.spelling import spell_out
from retag.tags.vectors import WordVectors, read_names
from retag.tags.vocabulary import leaf_of
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.labels import Labels
from retag.workdir.work import Work

ENOUGH_NAMES = 30
"""With fewer tags than this, the rare keywords help to tell the language."""


def read_words(work: Work, words: Sequence[str]) -> tuple[WordVectors, WordVectors] | None:
    """Return the vectors of the words and of the common subjects; None if no model reads text."""
    read = text_reader(work)
    return read_names(read, spell_out(words, *read_language(work))) if read else None


def read_language(work: Work) -> tuple[str, frozenset[str]]:
    """Return the language of the owner's keywords, and the starter subjects, which are English."""
    with work.open(Labels) as labels:
        vocabulary, given = labels.before_answers()
        names = set(vocabulary.names + labels.hints().names)
    unused = {tag for tag, uses in zip(vocabulary.names, given.sum(0), strict=True) if not uses}
    starter = frozenset(s.name for s in lexicon.subjects() if work.settings.starter) & unused
    names -= starter
    if len(names) < ENOUGH_NAMES:
        with work.open(Collection) as collection:
            names |= {word.text for words in collection.keywords().values() for word in words}
    return detect_language(map(leaf_of, names)), starter
