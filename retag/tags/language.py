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


@cache
def english_frequencies() -> dict[str, float]:
    """Return how common each folded English word is, down to Zipf 1."""
    from wordfreq import cB_to_zipf, get_frequency_list

    bins = (
        (cB_to_zipf(-number), words) for number, words in enumerate(get_frequency_list(ENGLISH))
    )
    return {word: frequency for frequency, words in bins for word in words}


def frequencies_of(names: Iterable[str]) -> dict[str, Frequencies]:
    """Return each name's frequencies. Languages other than English have words of Zipf 3 or more."""
    # Each language has its own lower case, so the words keep theirs.
    words_by_name = {name: _WORD.findall(name) for name in names}
    known = cached_lookup("frequencies-2", set().union(*words_by_name.values()), _look_up)
    return {name: _mean([known[word] for word in words]) for name, words in words_by_name.items()}


def detect_language(names: Iterable[str]) -> str:
    """Return the code of the language that the keywords `names` are in, such as `pl`.

    It is English unless a good share of the names belong to one other language. So a library
    that mixes English and German is German, and `choose_language` tells its English names apart.
    """
    found = frequencies_of({fold(name): name for name in sorted(names)}.values()).values()
    leads = [(home_languages(name), name.get(ENGLISH, 0) > RARE) for name in found]
    evidence: Counter[str] = Counter()
    for language in sorted({language for lead, _ in leads for language in lead}):
        belong = [lead[language] for lead, _ in leads if language in lead]
        known = sum(language in lead or is_english for lead, is_english in leads)
        if len(belong) >= max(FEWEST_NAMES, LEAST_SHARE * known):
            evidence[language] = round(100 * sum(belong))
    return evidence.most_common(1)[0][0] if evidence else ENGLISH


def choose_language(frequencies: Frequencies, library_language: str) -> str:
    """Return the language of one name: the library's, unless the name is English.

    International names are about as common in both languages, and the model knows them best in
    English. A word that English lacks is taken for a rare one of the library's language.
    """
    at_home, english = frequencies.get(library_language, 0), frequencies.get(ENGLISH, 0)
    is_known = english >= (UNCOMMON if at_home else RARE)
    return ENGLISH if is_known and at_home <= min(english + 0.3, EVERYDAY) else library_language


def home_languages(frequencies: Frequencies) -> dict[str, float]:
    """Return the languages to which a name clearly belongs, and its lead there over English."""
    english = max(frequencies.get(ENGLISH, 0), RARE)
    return {code: f - english for code, f in frequencies.items() if f - english >= CLEARLY_COMMONER}


def _mean(words: list[Frequencies]) -> Frequencies:
    if len(words) < 2:
        return words[0] if words else {}
    shared = sorted(set(words[0]).intersection(*words))
    return {language: sum(word[language] for word in words) / len(words) for language in shared}


def _look_up(words: list[str]) -> list[dict[str, float]]:
    """Return each word's frequency by language, in one pass over every language's list."""
    from wordfreq import available_languages, cB_to_zipf, read_cBpack
    from wordfreq.preprocess import preprocess_text

    english = english_frequencies()
    found = [{ENGLISH: english[word]} if word in english else {} for word in map(fold, words)]
    for language, file in sorted(available_languages("small").items()):
        spelled = [preprocess_text(word, language) for word in words]  # type: ignore[arg-type]
        wanted, bins = set(spelled), enumerate(read_cBpack(file))
        known = {word: -number for number, listed in bins for word in wanted.intersection(listed)}
        for frequencies, word in zip(found, spelled, strict=True):
            if word in known:
                frequencies[language] = cB_to_zipf(known[word])
    return found
