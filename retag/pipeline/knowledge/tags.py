"""Gathers from a work folder what `retag.tags` needs, and calls it."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy import sparse

from retag.keywords import Keyword, fold
from retag.methods.meanings import Meanings
from retag.methods.occasions import Occasions, fill
from retag.pipeline.knowledge.embeddings import read_texts
from retag.pipeline.knowledge.language import read_language
from retag.pipeline.knowledge.places import given_matrix, read_addresses, read_times_and_positions
from retag.tags.geography import find_geography
from retag.tags.kinds import Kinds, find_kinds
from retag.tags.library import Library
from retag.tags.meanings import find_meanings
from retag.tags.vocabulary import Vocabulary
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.labels import Labels
from retag.workdir.dataset import dataset_info
from retag.workdir.history.rulings import read_rulings
from retag.workdir.pictures import keywords_by_picture, open_pictures
from retag.workdir.work import Work


def read_meanings(work: Work) -> Meanings:
    """Return the meanings of the tags that are learned."""
    with work.open(Labels) as labels:
        vocabulary, given = labels.before_answers()
    meanings = _meanings(work, read_library(work, vocabulary, given))
    return replace(meanings, filled=fill(read_occasions(work), given, meanings.kinds))


def read_kinds(work: Work, vocabulary: Vocabulary) -> Kinds:
    """Return the kinds of any of the owner's keywords, however rare."""
    given = given_matrix(keywords_by_picture(work), vocabulary)
    return find_kinds(read_library(work, vocabulary, given))


def read_library(work: Work, vocabulary: Vocabulary, given: sparse.csr_array | None) -> Library:
    """Return what is known of the collection for reading its tags' names.

    `given` is pictures × tags, or None for tags that no picture has.
    """
    occasions = read_times_and_positions(work)
    if given is None:
        given = sparse.csr_array((len(occasions.of), len(vocabulary)))
    with work.open(Collection) as read:
        named = {"equipment": read.gear(), "place": read.places(), "person": read.people()}
        synonyms = read.synonyms()
    addresses = _address_tags(work, vocabulary, occasions)
    unused = addresses.keys() - set(given.indices.tolist()) if addresses else ()
    named["place"] |= {vocabulary.paths[tag][-1] for tag in unused}
    # Where the model cannot be had, asking once keeps the warning to one line.
    readable = cache(lambda: read_texts(work, [""]) is not None)
    return Library(
        vocabulary,
        sparse.csc_array(given, dtype=np.float32),
        occasions.points,
        lambda texts: read_texts(work, texts) if readable() else None,
        *read_language(work),
        named_in_fields={fold(name): kind for kind, names in named.items() for name in names},
        catalogue_synonyms=synonyms,
        rulings=read_rulings(work.origin.root),
        listed=bool(work.settings.vocabulary),
        classes=dataset_info(work) is not None,
    )


def read_occasions(work: Work) -> Occasions:
    """Return when and where each picture was taken, and how that bears on the tags that name
    places.
    """
    occasions = read_times_and_positions(work)
    if not occasions.are_known:
        return occasions
    with work.open(Labels) as labels:
        library = read_library(work, *labels.before_answers())
    addresses = _address_tags(work, library.vocabulary, occasions)
    geography = find_geography(library, find_kinds(library), occasions, addresses)
    return replace(occasions, geography=geography)


def _address_tags(work: Work, vocabulary: Vocabulary, occasions: Occasions) -> dict[int, list[int]]:
    """Return the pictures of each tag that `--geocode` has added."""
    found: dict[int, list[int]] = {}
    for (*parents, town), rows in read_addresses(work, occasions).items():
        if (tag := vocabulary.column(Keyword(town, tuple(parents)))) is not None:
            found.setdefault(tag, []).extend(rows)
    return found


def _meanings(work: Work, library: Library) -> Meanings:
    with open_pictures(work) as features:
        return find_meanings(library, find_kinds(library), features)
