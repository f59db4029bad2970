"""Which language a library's keywords are in, by how common their words are in each language.

The frequencies are those of the `wordfreq` package, for 42 languages. They are on the Zipf scale:
the base-10 logarithm of a word's uses in a billion words. `dog` has 5.1, and `heron` has 3.3.
"""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache

from retag.keywords.keyword import fold

ENGLISH = "en"
RARE = 2.0
"""Rarer words are mostly names and slips, so their frequencies are not compared."""
CLEARLY_COMMONER = 1.0
"""A name belongs to a language if it is ten times as common there as in English."""
FEWEST_NAMES, LEAST_SHARE = 2, 0.25
"""A library is in another language if so many of its names, and such a share, belong to it."""
PLAIN_ENGLISH = 3.7
"""Few words of other languages are this common in English. A library of such words is English."""

_WORD = re.compile(r"[^\s\d_|/&+,.:;!?()\[\]\"-]+")


def words_of(name: str) -> list[str]:
    """The folded words of a keyword's name, without digits and punctuation."""
    return _WORD.findall(fold(name))


def zipf(word: str, language: str) -> float:
    """How common one folded word is in a language; 0 if it is unknown there."""
    return _frequencies(language).get(word, 0.0)


def detect_language(names: Iterable[str]) -> str:
    """The code of the language that the keywords `names` are in, such as `pl`.

    It is English unless a good share of the names belong to one other language. So a library
    that mixes English and German is German, and `language_of` tells its English names apart.
    """
    return _detect(frozenset(words for name in names if (words := tuple(words_of(name)))))


def language_of(name: str, library_language: str) -> str:
    """The language of one name: the library's, unless the name is commoner in English."""
    if library_language == ENGLISH:
        return ENGLISH
    words = words_of(name)
    # Loan words and international names are about as common in both, and the model knows them
    # best in English. A word that neither list has is taken for a rare one of the library's own.
    lead = sum(zipf(word, library_language) - zipf(word, ENGLISH) for word in words)
    unknown = any(zipf(word, ENGLISH) < RARE for word in words)
    return library_language if unknown or lead > 0.3 * len(words) else ENGLISH


@lru_cache(maxsize=8)
def _detect(names: frozenset[tuple[str, ...]]) -> str:
    import wordfreq

    english = {word: max(zipf(word, ENGLISH), RARE) for words in names for word in words}
    known = {words for words in names if min(map(english.__getitem__, words)) > RARE}
    plain = {words for words in known if min(map(english.__getitem__, words)) >= PLAIN_ENGLISH}
    if len(names) - len(plain) < LEAST_SHARE / 2 * len(names) or len(names) < FEWEST_NAMES:
        return ENGLISH
    evidence: Counter[str] = Counter()
    for language, file in sorted(wordfreq.available_languages("small").items()):
        lead = {
            word: _zipf_of_bin(number) - english[word]
            for number, listed in enumerate(wordfreq.read_cBpack(file))
            for word in english.keys() & listed
        }
        leads = {words: sum(lead.get(word, 0) for word in words) / len(words) for words in names}
        own = {words for words in names if leads[words] >= CLEARLY_COMMONER}
        if len(own) >= max(FEWEST_NAMES, LEAST_SHARE * len(own | known)):
            evidence[language] = round(100 * sum(leads[words] for words in own))
    return evidence.most_common(1)[0][0] if evidence else ENGLISH


@cache
def _frequencies(language: str) -> dict[str, float]:
    import wordfreq

    bins = wordfreq.read_cBpack(wordfreq.available_languages("best")[language])
    frequencies: dict[str, float] = {}
    for number, words in enumerate(bins):
        frequencies.update(dict.fromkeys(words, _zipf_of_bin(number)))
    return frequencies


def _zipf_of_bin(number: int) -> float:
    """wordfreq lists its words in bins, each a hundredth of a power of ten rarer than the last."""
    return 9 - number / 100
