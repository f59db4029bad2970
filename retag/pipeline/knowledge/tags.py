"""Gathers from a work folder what `retag.tags` needs, and calls it."""

from functools import partial

import numpy as np
from scipy import sparse

from retag.keywords import Keyword, fold
from retag.methods.meanings import Meanings
from retag.pipeline.knowledge.embeddings import text_reader
from retag.pipeline.knowledge.language import read_language
from retag.pipeline.knowledge.places import read_addresses, read_occasions
from retag.tags.library import Library
from retag.tags.meanings import find_meanings
from retag.tags.vocabulary import SEPARATOR, Vocabulary
from retag.workdir import plan
from retag.workdir.artifacts.collection import Collection
from retag.workdir.artifacts.features import Features
from retag.workdir.artifacts.labels import Labels
from retag.workdir.history.rulings import read_rulings
from retag.workdir.history.tidy_steps import proposed_names
from retag.workdir.work import Work


def read_meanings(work: Work) -> Meanings:
    """Return the meanings of the tags that are learned."""
    with work.open(Labels) as labels:
        return find_meanings(read_library(work, *labels.before_answers()))


def read_library(work: Work, vocabulary: Vocabulary, given: sparse.csr_array) -> Library:
    """Return what is known of the collection for reading its tags. `given` is pictures × tags."""
    occasions = read_occasions(work)
    with work.open(Collection) as read:
        named = {"equipment": read.gear(), "place": read.places(), "person": read.people()}
        synonyms = read.synonyms()
    addresses: dict[int, list[int]] = {}
    for (*parents, town), rows in read_addresses(work, occasions).items():
        if (tag := vocabulary.column(Keyword(town, tuple(parents)))) is not None:
            addresses.setdefault(tag, []).extend(rows)
    with work.open(Features) as features:
        has_embeddings = not plan.uses_words(work.settings) and not features.has_counts()
    proposed = proposed_names(work.origin.root)  # a parent that retag proposed is no evidence
    paths = [p[-1:] if fold(SEPARATOR.join(p)) in proposed else p for p in vocabulary.paths]
    return Library(
        Vocabulary(vocabulary.names, paths, vocabulary.aliases),
        sparse.csc_array(given, dtype=np.float32),
        occasions,
        text_reader(work),
        *read_language(work),
        named_in_fields={fold(name): kind for kind, names in named.items() for name in names},
        catalogue_synonyms=synonyms,
        rulings=read_rulings(work.origin.root),
        listed=bool(work.settings.vocabulary),
        classes=work.dataset() is not None,
        looks=partial(_read_looks, work) if has_embeddings else None,
        addresses=addresses,
    )


def _read_looks(work: Work, rows: np.ndarray) -> np.ndarray:
    parts = np.array_split(rows, len(rows) // 512 + 1)  # older h5py is slow on a long list of rows
    with work.open(Features) as features:
        return np.vstack([features.rows()[part] for part in parts])
