"""Gathers from a work folder what `retag.words` and `retag.places` need, and calls them."""

from functools import cache

import numpy as np
from scipy import sparse

from retag.keywords.keyword import fold
from retag.keywords.vocabulary import Vocabulary
from retag.methods.meanings import Meanings
from retag.methods.occasions import Occasions, find_occasions
from retag.pipeline.dataset import dataset_info
from retag.pipeline.knowledge.words import read_language
from retag.pipeline.names import read_texts
from retag.pipeline.pictures import keywords_by_picture, open_pictures, picture_rows
from retag.pipeline.work import Work
from retag.store.collection import Collection
from retag.store.labels import Labels
from retag.store.rulings import read_rulings
from retag.words.kinds import Kinds, find_kinds
from retag.words.library import Library
from retag.words.meanings import find_meanings


def read_meanings(work: Work) -> Meanings:
    """The meanings of the tags that are learned."""
    with work.open(Labels) as labels:
        vocabulary, given = labels.vocabulary(), labels.given()
    return _meanings(work, read_library(work, vocabulary, given))


def meanings_of(work: Work, vocabulary: Vocabulary, uses: np.ndarray) -> Meanings:
    """The meanings of any tags. If they have `uses`, they are looked for among the keywords."""
    given = _given(work, vocabulary) if uses.any() else None
    return _meanings(work, read_library(work, vocabulary, given))


def read_kinds(work: Work, vocabulary: Vocabulary) -> Kinds:
    """The kinds of any of the owner's keywords, however rare."""
    return find_kinds(read_library(work, vocabulary, _given(work, vocabulary)))


def read_library(work: Work, vocabulary: Vocabulary, given: sparse.csr_array | None) -> Library:
    """`given` is pictures × tags, or None for tags that no picture has."""
    points = read_occasions(work).points
    with work.open(Collection) as read:
        named = {"equipment": read.gear(), "place": read.places(), "person": read.people()}
        synonyms = read.synonyms()
    # Where the model cannot be had, asking once keeps the warning to one line.
    readable = cache(lambda: read_texts(work, [""]) is not None)
    return Library(
        vocabulary,
        sparse.csc_array((len(points), len(vocabulary)) if given is None else given, dtype="f4"),
        points,
        lambda texts: read_texts(work, texts) if readable() else None,
        *read_language(work),
        named_in_fields={fold(name): kind for kind, names in named.items() for name in names},
        catalogue_synonyms=synonyms,
        rulings=read_rulings(work.origin.root),
        listed=bool(work.settings.vocabulary),
        classes=dataset_info(work) is not None,
    )


def read_occasions(work: Work) -> Occasions:
    """When and where each picture was taken."""
    rows = picture_rows(work)
    with work.open(Collection) as collection:
        photos, times, positions = collection.names(), collection.times(), collection.positions()
    first = np.zeros(max(rows.values()) + 1, int)
    for number in np.argsort(np.isfinite(times), kind="stable").tolist():  # a dated one if any
        if photos[number] in rows:
            first[rows[photos[number]]] = number
    folders = np.unique([photo.rpartition("/")[0] for photo in photos], return_inverse=True)[1]
    return find_occasions(times[first], positions[first], folders[first])


def _meanings(work: Work, library: Library) -> Meanings:
    with open_pictures(work) as features:
        return find_meanings(library, find_kinds(library), features)


def _given(work: Work, vocabulary: Vocabulary) -> sparse.csr_array:
    keywords, column = keywords_by_picture(work), cache(vocabulary.column)
    cells = {(row, column(word)) for row, own in enumerate(keywords) for word in own}
    found = np.array([cell for cell in cells if cell[1] is not None], int).reshape(-1, 2)
    shape = len(keywords), len(vocabulary)
    return sparse.csr_array((np.ones(len(found), np.float32), tuple(found.T)), shape)
