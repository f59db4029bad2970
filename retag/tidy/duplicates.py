"""Finds pairs of keywords that are one word: spellings, plurals, abbreviations and translations.

The words suggest a pair. Their meaning and their photos must then bear it out, and the less the
words say, the more is asked of those two. Different words of one language are left to the owner,
unless they mean very nearly the same.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA, LCSseq, Prefix

from retag.keywords import fold
from retag.methods.meanings.synonyms import NO_SUBJECT, alike_pairs
from retag.tags.language import ENGLISH, home_languages
from retag.tags.places.gazetteer import Place, load_gazetteer
from retag.tags.places.index import DISTRICT, REGION, TOWN
from retag.tags.word_forms import (
    differ_in_number,
    is_word,
    same_spelling,
    split_words,
    squeezed,
    word_keys,
)
from retag.tidy.evidence import Evidence

PLURAL, TRANSLATION, VARIANT, PLACE_NAME, SYNONYM = 0.6, 0.78, 0.82, 0.87, 0.92
"""The likeness in meaning that is asked of each kind of pair."""
NEAR = 0.87
"""At this likeness a pair that is not merged is still pointed out."""
SUITS, SUITS_WELL = 0.6, 0.75
"""How well a keyword's photos must fit the other keyword: see `Evidence.photos_fit`."""
SHORT_FORM = 0.7
"""The likeness at which the model knows a few letters for the short form of a name."""

_LINKING_WORDS = {"and", "&", "+", "n", "of", "the", "und", "et", "y", "e", "de", "di"}
_PLACE_NAME = "another name of the place {}"
_LETTER = re.compile("[a-zα-ωа-я]")
_CAMERA_MODEL = re.compile(r"[a-z]+\d+[a-z]*|\d+d")


class Link(NamedTuple):
    one: int
    other: int
    reason: str
    """What either is of the other, in words that `{}` completes with the other's name."""


def word_forms(evidence: Evidence) -> Iterator[Link]:
    """Yield the pairs that are written differently, or differ in number."""
    language, texts = evidence.library.language, evidence.texts
    filed = defaultdict(list)
    for keyword, text in enumerate(texts):
        for key in {key for own in {language, ENGLISH} for key in word_keys(text, own)}:
            filed[key].append(keyword)
    for one, other in sorted({pair for own in filed.values() for pair in combinations(own, 2)}):
        if same_spelling(texts[one], texts[other], language):
            yield Link(one, other, "another spelling of {}")
        elif not evidence.library.classes and _differ_in_number(evidence, one, other):
            yield Link(one, other, "the singular or plural of {}")


def _differ_in_number(evidence: Evidence, one: int, other: int) -> bool:
    first, second = (evidence.library.spellings[own] for own in (one, other))
    languages = {first.language, second.language, evidence.library.language}
    if not any(differ_in_number(first.text, second.text, own) for own in languages):
        return False
    likeness = evidence.likeness(one, other)
    if likeness is not None and likeness > VARIANT:
        return True
    if (evidence.kinds.places[one] is None) != (evidence.kinds.places[other] is None):
        return False
    fits = evidence.photos_fit(one, other), evidence.photos_fit(other, one)
    if first.language != second.language:  # the German `Seen` was read as English
        return max(fits) > SUITS_WELL
    # Photos of one tree differ from photos of many, and yet each suits the other's name.
    is_one_subject = min(fits) > SUITS_WELL or not evidence.photos_differ(one, other)
    return (likeness is None or likeness > PLURAL) and is_one_subject


def short_forms(evidence: Evidence) -> Iterator[Link]:
    """Yield the pairs of a name and its abbreviation, or of a name with and without a needless
    word.
    """
    words = [
        own.words if own.is_run_together else split_words(own.text)
        for own in evidence.library.spellings
    ]
    by_content = defaultdict(list)
    for keyword, own in enumerate(words):
        by_content["".join(word for word in own if word not in _LINKING_WORDS)].append(keyword)
    by_content.pop("", None)
    for keywords in by_content.values():
        for one, other in combinations(keywords, 2):
            if (evidence.likeness(one, other) or 0) > VARIANT:
                yield Link(one, other, "another wording of {}")
    kinds = evidence.kinds.kinds
    for keyword, (_, *model) in enumerate(map(split_words, evidence.texts)):
        if kinds[keyword] == "equipment" and _CAMERA_MODEL.fullmatch(name := "".join(model)):
            for other in by_content.get(name, ()):
                if (
                    len(split_words(evidence.texts[other])) == 1
                    and (evidence.likeness(keyword, other) or 0) > SHORT_FORM
                ):
                    yield Link(keyword, other, "the same model as {}")
    yield from _abbreviations(evidence, words)


def _abbreviations(evidence: Evidence, words: list[tuple[str, ...]]) -> Iterator[Link]:
    """Yield each short keyword with the longer one that its photos and its meaning suit best."""
    by_initial = defaultdict(list)
    letters = ["".join(own) for own in words]
    for keyword, own in enumerate(letters):
        by_initial[own[0]].append(keyword)
    for short, text in enumerate(evidence.texts):
        own = re.sub("[&+]", "", squeezed(text))
        if not (2 <= len(own) <= 4 and own.isalpha() and own.isascii()):
            continue
        support = {
            long: _abbreviates(evidence, short, long, own, words[long])
            for long in by_initial[own[0]]
            if len(letters[long]) >= len(own) + 3 and {*own} <= {*letters[long]}
        }
        if support and support[long := max(support, key=support.__getitem__)]:
            yield Link(short, long, "the short or the full form of {}")


def _is_plain_word(evidence: Evidence, word: str) -> bool:
    """Return whether this is an ordinary word.

    Dictionaries list abbreviations too, but those seldom have a vowel.
    """
    has_vowel = not {*"aeiou"}.isdisjoint(word)
    languages = {evidence.library.language, ENGLISH}
    return has_vowel and any(is_word(word, own, names=False) for own in languages)


def _abbreviates(
    evidence: Evidence, short: int, long: int, letters: str, words: tuple[str, ...]
) -> float:
    """Return how much speaks for it that the `letters` of one keyword stand for the `words` of
    another.
    """
    telling = [word for word in words if word not in _LINKING_WORDS]
    initials = {"".join(word[0] for word in own) for own in (words, telling)}
    likeness = evidence.likeness(short, long) or 0
    if letters in initials:
        if likeness > SHORT_FORM:
            return 1 + likeness
        # `cat` may be given with `city and town`, and does not stand for it.
        is_free = not _is_plain_word(evidence, letters)
        return (1 + likeness) * (is_free and evidence.photos_fit(short, long) > SUITS_WELL)
    if _is_plain_word(evidence, letters):
        return 0
    if likeness > NEAR and LCSseq.similarity(letters, "".join(words)) == len(letters):
        return likeness
    # A code such as that on a number plate: it has no vowel, and is never given without the name.
    uses, together = evidence.library.uses, evidence.together(short, long)
    is_code = {*"aeiouy"}.isdisjoint(letters) and len(words) == 1
    goes_with_it = together >= max(4, 0.9 * uses[short], 0.25 * uses[long])
    return together / uses[long] / 2 if is_code and goes_with_it else 0


def alike_in_meaning(evidence: Evidence) -> tuple[list[Link], list[Link]]:
    """Returns the pairs that the model knows for one word, and those that are merely near."""
    if evidence.meanings is None:
        return [], []
    alike = alike_pairs(evidence.meanings, TRANSLATION)
    languages = [
        home_languages(own.frequencies) or {own.language} for own in evidence.library.spellings
    ]
    closest: defaultdict[tuple[int, str], float] = defaultdict(float)
    for pair, likeness in alike.items():
        for one, other in (pair, pair[::-1]):
            for language in languages[other] - languages[one]:
                closest[one, language] = max(closest[one, language], likeness)

    def is_best_translation(one: int, other: int, likeness: float) -> bool:
        """Return whether no other keyword is a better translation.

        `Welpe` is no `dog` where the library has a `puppy`. A plural may be a little nearer.
        """
        return likeness > min(closest[one, language] for language in languages[other]) - 0.04

    same, near = [], []
    for (one, other), likeness in alike.items():
        first, second = (squeezed(evidence.texts[own]) for own in (one, other))
        is_code = re.search(r"\d", first + second) or any(map(_LETTER.fullmatch, (first, second)))
        if is_code or _are_known_apart(evidence, one, other):
            continue
        is_foreign = languages[one].isdisjoint(languages[other])
        is_translation = is_foreign and all(
            is_best_translation(*pair, likeness) for pair in ((one, other), (other, one))
        )
        kinds = {evidence.kinds.kinds[own] for own in (one, other)}
        if "place" in kinds:
            is_one = likeness > PLACE_NAME and _are_one_place(evidence, one, other, is_translation)
            reason = _PLACE_NAME if is_one else ""
        elif is_foreign:
            suits = max(evidence.photos_fit(one, other), evidence.photos_fit(other, one)) > SUITS
            reason = (
                "a translation of {}, or another word for it" if is_translation and suits else ""
            )
        elif likeness > VARIANT and _are_variants(evidence, one, other):
            reason = "another spelling of {}"
        else:
            # In other languages the model hardly tells a sunrise from a sunset.
            is_english = ENGLISH in languages[one] & languages[other]
            is_synonym = (
                is_english and likeness > SYNONYM and not _are_relatives(evidence, one, other)
            )
            reason = "another word for {}" if is_synonym else ""
        if (
            reason
            and kinds.isdisjoint(("person", "group", "award"))
            and not evidence.photos_differ(one, other)
        ):
            same.append(Link(one, other, reason))
        elif likeness > NEAR and kinds == {"subject"}:
            near.append(Link(one, other, "close in meaning to {}"))
    return same, near


def _are_known_apart(evidence: Evidence, one: int, other: int) -> bool:
    """Return whether the names stand for two common subjects, as `sunrise` and `sunset` do."""
    first, second = evidence.stands_for[[one, other]]
    return first != second and NO_SUBJECT not in (first, second)


def _are_variants(evidence: Evidence, one: int, other: int) -> bool:
    """Return whether two names are spelling variants.

    `armor` and `armour` differ within. An ending makes another word: `rainy`, `niña`.
    """
    first, second = (split_words(evidence.texts[own]) for own in (one, other))
    if [word[0] for word in first] != [word[0] for word in second]:
        return False
    short, long = sorted(("".join(first), "".join(second)), key=len)
    if long.startswith(short):
        return long[len(short) :] in ("ue", "me")  # catalogue, programme
    return short[:-1] != long[:-1] and OSA.distance(short, long) <= (1 if len(long) < 7 else 2)


def _are_relatives(evidence: Evidence, one: int, other: int) -> bool:
    """Return whether one name is derived from the other, or is the other with a word added."""
    first, second = (split_words(evidence.texts[own]) for own in (one, other))
    joined = ["".join(first), "".join(second)]
    shares_stem = Prefix.similarity(*joined) >= max(3, min(map(len, joined)) - 2)
    return shares_stem or {*first} < {*second} or {*second} < {*first}


def place_names(evidence: Evidence) -> Iterator[Link]:
    """Yield the pairs of names for one country or region, such as `Spain` and `España`."""
    named = defaultdict(list)
    for keyword in np.flatnonzero(evidence.kinds.kinds == "place").tolist():
        if (place := _largest_place(evidence, keyword)) and place.level <= REGION:
            named[place].append(keyword)
    for keywords in named.values():
        for one, other in combinations(keywords, 2):
            # A region and its capital often share a name.
            if not _are_relatives(evidence, one, other) or evidence.together(one, other):
                yield Link(one, other, _PLACE_NAME)


def _largest_place(evidence: Evidence, keyword: int) -> Place | None:
    spelling, gazetteer = evidence.library.spellings[keyword], load_gazetteer()
    languages = sorted({evidence.library.language, *home_languages(spelling.frequencies)})
    places = [place for own in languages for place in gazetteer.find(spelling.text, own)]
    return max(places, key=lambda place: place.population, default=None)


def _are_one_place(evidence: Evidence, one: int, other: int, is_translation: bool) -> bool:
    """Return whether two keywords name one place.

    Neighbouring places mean much the same to the model. So two of three things must hold too: the
    names are of two languages, they look alike, and they are given together.
    """
    known = [place for own in (one, other) if (place := _largest_place(evidence, own))]
    if len(known) == 2 and known[0] != known[1] and not _is_town_and_its_district(*known):
        contains = load_gazetteer().contains
        are_large = min(own.population for own in known) > 100_000
        if are_large or contains(*known) or contains(*known[::-1]):
            return False
    short, long = sorted((squeezed(evidence.texts[own]) for own in (one, other)), key=len)
    is_part = len(short) < 4 or short in long[:-2]
    look_alike = OSA.normalized_similarity(short, long) > 0.6 and not is_part
    is_together = evidence.together(one, other) >= 0.3 * evidence.library.uses[[one, other]].min()
    return sum((is_translation, look_alike, bool(is_together))) >= 2


def _is_town_and_its_district(*places: Place) -> bool:
    """Return whether these are a town and its district.

    The gazetteer has many a town's local name only for its district, as with `Firenze`.
    """
    is_pair = {place.level for place in places} == {DISTRICT, TOWN}
    position = load_gazetteer().position
    return is_pair and np.array_equal(position(places[0]), position(places[1]))


def stated_links(evidence: Evidence, listed: Iterable[tuple[str, str]]) -> Iterator[Link]:
    """Yield the pairs that the owner calls the same in a ruling, the catalogue or a list."""
    library, by_name = evidence.library, defaultdict(list)
    for keyword, (name, text) in enumerate(zip(evidence.names, evidence.texts, strict=True)):
        for own in {fold(name), fold(text)}:
            by_name[own].append(keyword)
    in_catalogue = [(a, b) for a, others in library.catalogue_synonyms.items() for b in others]
    for pairs, reason in (
        (library.rulings.same, "you ruled that it means the same as {}"),
        (in_catalogue, "a synonym of {} in your catalogue"),
        (listed, "a synonym of {} in the keyword list"),
    ):
        for one, other in pairs:
            yield from (
                Link(a, b, reason) for a in by_name[fold(one)] for b in by_name[fold(other)]
            )
