"""Which tags mean the same. Their names propose a pair, and the owner's use of them decides.

Forms of one word and translations are joined unless their photos differ. Two different words of
one language are presumed to be two things, such as two herons, unless they are given together.
"""

import json
from collections.abc import Iterator

import numpy as np

from retag.keywords import fold
from retag.methods.meanings.synonyms import NO_SUBJECT, Pair, alike_pairs, group
from retag.methods.meanings.usage import CLEARLY_APART, TOLD_APART, differ_as_named, differ_in_looks
from retag.system.blocks import Matrix
from retag.system.lookups import cached_lookup
from retag.system.vectors import unit_rows
from retag.tags.language import home_languages
from retag.tags.library import Library
from retag.tags.word_forms import same_word, squeezed, unaccented

SAME_WORD, SAME_SUBJECT, TRANSLATION, SYNONYM = 0.66, 0.74, 0.78, 0.8
"""The likeness that is asked of two forms of a word, of a translation where both names stand for
one common subject, of any other translation, and of two words of one language."""
TOGETHER, FEWEST_TOGETHER = 0.4, 3
"""Two words are given together if this share of the rarer one's photos, and so many, have both."""
MOST_EXAMPLES = 100


def stated_pairs(library: Library) -> list[Pair]:
    """Return the pairs that the owner calls the same, by a ruling or in the catalogue."""
    rulings, find = library.rulings, library.vocabulary.find
    listed = library.catalogue_synonyms.items()
    pairs = rulings.same + [(tag, other) for tag, others in listed for other in others]
    found = (
        (find(one), find(other))
        for one, other in pairs
        if rulings.apart.isdisjoint((fold(one), fold(other)))
    )
    return [(one, other) for one, other in found if one is not None and other is not None]


def find_groups(
    library: Library,
    features: Matrix,
    pictured: np.ndarray,
    rows: np.ndarray,
    subjects: np.ndarray,
    free: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Returns each tag's group of synonyms, and the common subject that the group stands for.

    `pictured` and `rows` are the m names' vectors and likeness rows, and `subjects` has the subject
    that each name stands for. Only the `free` tags are joined without the owner's word.
    """
    tags = np.flatnonzero(free).tolist()
    alike = {(tags[a], tags[b]): own for (a, b), own in alike_pairs(rows[free], SAME_WORD).items()}
    languages = [home_languages(own.frequencies) for own in library.spellings]
    forms = _forms_of_one_word(library, list(alike), languages)

    def in_one_language(one: int, other: int) -> bool:
        """Return whether two names share a language.

        A name that belongs to no language is taken to be in the one in which it was read.
        """
        first, second = (
            languages[tag] or {library.spellings[tag].language} for tag in (one, other)
        )
        return not first.isdisjoint(second)

    def proposed() -> Iterator[Pair]:
        for pair, likeness in alike.items():
            one, other = pair
            if pair in forms:
                yield pair
            elif in_one_language(one, other):
                if likeness > SYNONYM and _given_together(library, one, other):
                    yield pair
            elif likeness > TRANSLATION or (
                likeness > SAME_SUBJECT and subjects[one] == subjects[other] != NO_SUBJECT
            ):
                yield pair

    def examples(one: int, other: int) -> tuple[np.ndarray, np.ndarray]:
        first, second = _examples(library, one, other)
        return unit_rows(features[first]), unit_rows(features[second])

    def is_tagged_in_both_languages(one: int, other: int) -> bool:
        """Return whether the owner gives a name together with its translation.

        Those photos are often one trip's, so only a clear difference keeps the names apart.
        """
        return (
            not in_one_language(one, other)
            and _given_together(library, one, other)
            and not differ_in_looks(*examples(one, other), least=CLEARLY_APART)
        )

    def photos_differ(one: int, other: int) -> bool:
        first, second = examples(one, other)
        by_name = differ_as_named(first, second, pictured[one] - pictured[other])
        if (one, other) not in forms:
            return by_name or differ_in_looks(first, second)
        # The model can count, so by its name alone a plural would always differ from its singular.
        return differ_in_looks(first, second, TOLD_APART if by_name else CLEARLY_APART)

    verdicts = {pair: not photos_differ(*pair) for pair in proposed()}
    beside = [{tag} for tag in range(len(free))]
    for one, other in (pair for pair in verdicts if is_tagged_in_both_languages(*pair)):
        beside[one].add(other)
        beside[other].add(one)
    # This also holds for two translations of one word, each from another trip.
    for one, other in verdicts:
        if beside[one] & beside[other] and not in_one_language(one, other):
            verdicts[one, other] = True

    def distinct(one: int, other: int) -> bool:
        same = verdicts.get((max(one, other), min(one, other)))
        return in_one_language(one, other) if same is None else not same

    joined = [pair for pair, same in verdicts.items() if same]
    joined.sort(key=lambda pair: pair not in forms)
    return group(stated_pairs(library), joined, subjects, distinct)


def _forms_of_one_word(library: Library, pairs: list[Pair], languages: list[set[str]]) -> set[Pair]:
    """Return the pairs that are forms of one word.

    The lemmatiser is slow to load, so it is asked only of names that begin alike, and once.
    """
    spellings, questions = library.spellings, {}
    for pair in pairs:
        one, other = (spellings[tag].text for tag in pair)
        plain = [min(unaccented(own) or {own}) for own in (squeezed(one), squeezed(other))]
        if plain[0][0] == plain[1][0]:
            shared = languages[pair[0]] & languages[pair[1]] or {library.language}
            language = library.language if library.language in shared else min(shared)
            questions[pair] = json.dumps([one, other, language])
    answers = cached_lookup(
        "same-word-1", questions.values(), lambda new: [same_word(*json.loads(own)) for own in new]
    )
    return {pair for pair, question in questions.items() if answers[question]}


def _given_together(library: Library, one: int, other: int) -> bool:
    both = len(np.intersect1d(library.pictures_of(one), library.pictures_of(other)))
    return both >= max(FEWEST_TOGETHER, TOGETHER * library.uses[[one, other]].min())


def _examples(library: Library, one: int, other: int) -> list[np.ndarray]:
    """Return the rows of some pictures of each tag. One that has both counts for the rarer tag."""
    first, second = library.pictures_of(one), library.pictures_of(other)
    if len(first) > len(second):
        first = np.setdiff1d(first, second)
    else:
        second = np.setdiff1d(second, first)
    return [np.sort(own)[:: len(own) // MOST_EXAMPLES + 1] for own in (first, second)]
