"""What is known of the tags and the photos beside their features: meanings and occasions."""

import numpy as np

from retag.keywords import lexicon
from retag.keywords.keyword import fold
from retag.keywords.vocabulary import Vocabulary
from retag.methods.meanings import Meanings, Names, synonyms
from retag.methods.occasions import Occasions, find_occasions
from retag.pipeline.knowledge import relations
from retag.pipeline.knowledge.kinds import find_kinds
from retag.pipeline.knowledge.words import read_words
from retag.pipeline.pictures import picture_rows
from retag.pipeline.work import Work
from retag.store.collection import Collection
from retag.store.labels import Labels
from retag.store.rulings import read_rulings


def read_meanings(work: Work) -> Meanings:
    with work.open(Labels) as labels:
        return meanings_of(work, labels.vocabulary(), labels.given_cells().column_counts())


def meanings_of(work: Work, vocabulary: Vocabulary, uses: np.ndarray) -> Meanings:
    rulings, words = read_rulings(work.origin.root), read_words(work, vocabulary.names)
    kinds = find_kinds(work, vocabulary, rulings, by_name=words is not None)
    subject = kinds.kinds == "subject"
    stated, above = (
        relations.stated_synonyms(work, vocabulary, rulings),
        relations.hierarchy(vocabulary, subject),
    )
    if words is None:
        groups, _ = synonyms.group(stated, [], np.full(len(vocabulary), synonyms.NO_SUBJECT))
        leaders = synonyms.most_used(groups, uses)
        return Meanings(kinds.kinds, kinds.grounds, leaders, above, np.zeros((2, 0), int))

    free = subject & [fold(name) not in rulings.apart for name in vocabulary.names]
    free &= not work.settings.vocabulary  # who lists two tags wants both
    likeness, alike = relations.compare_names(work, vocabulary.names, *words, free)
    depicted = likeness * subject[:, None]
    groups, stands_for = synonyms.group(stated, alike, synonyms.nearest_subjects(depicted))
    names = Names(
        words[0].pictured,
        words[1].pictured,
        relations.narrower_subjects(stands_for),
        relations.rival_subjects(likeness, stands_for),
        np.array(["people" in (own.name, *own.broader) for own in lexicon.subjects()]),
        kinds.depictable,
        kinds.thing,
    )
    leaders, broader = (
        synonyms.most_used(groups, uses),
        relations.broader_tags(stands_for, depicted),
    )
    return Meanings(kinds.kinds, kinds.grounds, leaders, above, broader, names)


def read_occasions(work: Work) -> Occasions:
    rows = picture_rows(work)
    with work.open(Collection) as collection:
        photos, times, positions = collection.names(), collection.times(), collection.positions()
    first = np.zeros(max(rows.values()) + 1, int)
    for number in np.argsort(np.isfinite(times), kind="stable").tolist():  # a dated one if any
        if photos[number] in rows:
            first[rows[photos[number]]] = number
    folders = np.unique([photo.rpartition("/")[0] for photo in photos], return_inverse=True)[1]
    return find_occasions(times[first], positions[first], folders[first])
