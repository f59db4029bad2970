"""Which language a library's keywords are in, by how common their words are in each language.

The frequencies are those of the `wordfreq` package, for 42 languages. They are on the Zipf scale:
the base-10 logarithm of a word's uses in a billion words. `dog` has 5.1, and `heron` has 3.3.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from retag.keywords import fold
from retag.system.lookups import cached_lookup

ENGLISH = "en"
RARE = 2.0
"""Rarer words are mostly names and slips, so their frequencies are not compared."""
CLEARLY_COMMONER = 1.0
"""A name belongs to a language if it is ten times as common there as in English."""
FEWEST_NAMES, LEAST_SHARE = 2, 0.25
"""A library is in another language if so many of its names, and such a share, belong to it."""
UNCOMMON, EVERYDAY = 3.5, 4.5
"""A word of the library's language is read in it if it is uncommon in English, or if it is an
everyday word at home, whatever it means in English."""

_WORD = re.compile(r"[^\s\d_|/&+,.:;!?()\[\]\"-]+")

Frequencies = Mapping[str, float]
"""How common a name's words are on average, by language. Languages that lack one are left out."""


def words_of(name: str) -> list[str]:
    """Return the folded words of a keyword's name, without digits and punctuation."""
    return _WORD.findall(fold(name))


def zipf(word: str, language: str) -> float:
    """Return how common one folded word is in a language; 0 if it is unknown there."""
    return _word_list(language).get(word, 0.0)


def frequencies_of(names: Iterable[str]) -> dict[str, Frequencies]:
    """Return each name's frequencies.

    English has its rare words; the others, those of Zipf 3 or more.
    """
    words = {name: words_of(name) for name in names}
    known = cached_lookup("frequencies-1", {w for own in words.values() for w in own}, _look_up)
    return {
        name: {
            language: sum(known[word][language] for word in own) / len(own)
            for language in (known[own[0]] if own else ())
            if all(language in known[word] for word in own[1:])
        }
        for name, own in words.items()
    }


def detect_language(names: Iterable[str]) -> str:
    """Return the code of the language that the keywords `names` are in, such as `pl`.

    It is English unless a good share of the names belong to one other language. So a library
    that mixes English and German is German, and `language_of` tells its English names apart.
    """
    found = frequencies_of(set(map(fold, names))).values()
    leads = [_leads(own) for own in found]
    english = [own.get(ENGLISH, 0) > RARE for own in found]
    evidence: Counter[str] = Counter()
    for language in sorted({language for own in leads for language in own}):
        belong = [own[language] for own in leads if language in own]
        known = sum(language in own or known for own, known in zip(leads, english, strict=True))
        if len(belong) >= max(FEWEST_NAMES, LEAST_SHARE * known):
            evidence[language] = round(100 * sum(belong))
    return evidence.most_common(1)[0][0] if evidence else ENGLISH


def language_of(name: str, library_language: str) -> str:
    """Return the language of one name: the library's, unless the name is English."""
    if library_language == ENGLISH:
        return ENGLISH
    words = words_of(name)
    known = {
        language: sum(found) / len(found)
        for language in (ENGLISH, library_language)
        if words and all(found := [zipf(word, language) for word in words])
    }
    return choose_language(known, library_language)


def choose_language(frequencies: Frequencies, library_language: str) -> str:
    """Return what `language_of` does, for a name whose frequencies are known.

    International names are about as common in both languages, and the model knows them best in
    English. A word that English lacks is taken for a rare one of the library's language.
    """
    own, english = frequencies.get(library_language, 0), frequencies.get(ENGLISH, 0)
    is_english = english >= (UNCOMMON if own else RARE) and own <= min(english + 0.3, EVERYDAY)
    return ENGLISH if is_english else library_language


def home_languages(frequencies: Frequencies) -> set[str]:
    """Return the languages other than English to which a name clearly belongs."""
    return set(_leads(frequencies))


def _leads(frequencies: Frequencies) -> dict[str, float]:
    english = max(frequencies.get(ENGLISH, 0), RARE)
    leads = {language: own - english for language, own in frequencies.items()}
    return {language: lead for language, lead in leads.items() if lead >= CLEARLY_COMMONER}


def _look_up(words: list[str]) -> list[dict[str, float]]:
    """Return each word's frequency by language.

    It takes one pass over every language's list, or half a second.
    """
    import wordfreq

    found = {word: {ENGLISH: own} if (own := zipf(word, ENGLISH)) else {} for word in words}
    for language, file in sorted(wordfreq.available_languages("small").items()):
        for number, listed in enumerate(wordfreq.read_cBpack(file)):
            for word in found.keys() & listed:
                found[word][language] = _zipf_of_bin(number)
    return [found[word] for word in words]


@cache
def _word_list(language: str) -> dict[str, float]:
    import wordfreq

    bins = wordfreq.read_cBpack(wordfreq.available_languages("best")[language])
    frequencies: dict[str, float] = {}
    for number, words in enumerate(bins):
        frequencies.update(dict.fromkeys(words, _zipf_of_bin(number)))
    return frequencies


def _zipf_of_bin(number: int) -> float:
    """Return the Zipf frequency of the words in a bin.

    wordfreq lists its words in bins, each a hundredth of a power of ten rarer than the last.
    """
    return (900 - number) / 100
