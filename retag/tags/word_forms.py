"""Whether two keywords are forms of the same word, judged by their spelling alone.

Letter case, spacing, punctuation, accents that were left off and plurals do not count. Spelling
cannot always tell that a plural names another thing, so a caller checks the meaning if it can.
Irregular plurals come from the `simplemma` package, whose larger dictionaries take seconds to load.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache

from retag.keywords import fold
from retag.tags.language import ENGLISH

# The marks between two digits count, or `f/1.8` would be `f/18`.
_SEPARATOR = re.compile(r"(?<!\d)[\s_\-–.,:;/'’^!?\"()]+|[\s_\-–.,:;/'’^!?\"()]+(?!\d)|^#")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_LATIN_OR_GREEK_ACCENT = re.compile(r"(?<=[a-zα-ω])[\u0300-\u036f]+")
_PLURAL_IN_S = {"en", "es", "pt", "ca", "fr", "nl"}
_ENGLISH_NON_PLURAL = re.compile(r"(ing|ed|er|est|[^m]en|[^e]n|t)$")
_OTHER_THING_IN_THE_PLURAL = {
    "en": "arms blues boxers customs glasses goods greens grounds shorts spectacles woods works",
    "es": "esposas gemelos",
    "fr": "ciseaux jumelles lunettes",
}
_GENDERED = {"es", "pt", "it", "ca"}
_SIMPLEMMA_CODES = {"sh": "hbs", "fil": "tl"}


def same_word(one: str, other: str, language: str) -> bool:
    """Return whether two names differ only in how they are written, or in number."""
    return same_spelling(one, other, language) or differ_in_number(one, other, language)


def same_spelling(one: str, other: str, language: str) -> bool:
    """Return whether two names differ only in case, spacing, punctuation or missing accents."""
    one, other = squeezed(one), squeezed(other)
    if one == other:
        return True
    if one not in unaccented(other) and other not in unaccented(one):
        return False
    # `Bar` and `Bär` are two words, and `cafe` and `café` are one.
    if language == ENGLISH:
        return True
    first, second = _lemmas(one, language), _lemmas(other, language)
    return not (first and second and first.isdisjoint(second))


def differ_in_number(one: str, other: str, language: str) -> bool:
    """Return whether one name is a plural of the other, as `old houses` is of `old house`."""
    first, second = split_words(one), split_words(other)
    if len(first) != len(second):
        first, second = ("".join(first),), ("".join(second),)
    differing = [(a, b) for a, b in zip(first, second, strict=True) if a != b]
    inflected = [_is_plural(a, b, language) or _is_plural(b, a, language) for a, b in differing]
    # An adjective changes with its noun, and neither of its forms need be the dictionary's.
    return any(inflected) and all(
        is_inflected or singulars(a, language) & singulars(b, language)
        for (a, b), is_inflected in zip(differing, inflected, strict=True)
    )


def _is_plural(word: str, of: str, language: str) -> bool:
    """Return whether `word` is a plural of `of`.

    The plural may lack the singular's accents, if no word of the dictionary is spelled so.
    """
    found = singulars(word, language)
    return of in found or any(
        same_spelling(singular, of, language) for singular in found & unaccented(of)
    )


def word_keys(name: str, language: str) -> set[str]:
    """Return the keys under which to file a name, so that the forms of a word meet without
    comparing all pairs.

    Two names that share one may be the same word; `same_word` decides.
    """
    words = split_words(name)
    whole = "".join(words)
    forms = {whole, *singulars(whole, language)}
    choices = [sorted(singulars(word, language)) or [word] for word in words]
    forms |= {"".join(choice[end] for choice in choices) for end in (0, -1)}
    forms |= {"".join([*words[:-1], last]) for last in choices[-1]}
    return {key for form in forms for key in (form, *unaccented(form))}


@lru_cache(maxsize=2**16)
def split_words(name: str) -> tuple[str, ...]:
    """Return the folded words of a name, with its numbers.

    A name of punctuation alone is one word.
    """
    folded = fold(unicodedata.normalize("NFKC", name))  # `ｃａｔ` is `cat`, and `ﾈｺ` is `ネコ`
    folded = folded.replace("&", " and ")
    return tuple(filter(None, _SEPARATOR.split(folded))) or (folded,)


def squeezed(name: str) -> str:
    """Return the folded name without spaces and punctuation."""
    return "".join(split_words(name))


def initials(name: str) -> set[str]:
    """Return how a name of several words is abbreviated, with and without its short words."""
    words = split_words(name)
    forms = (words, [word for word in words if len(word) > 3])
    found = {"".join(word[0] for word in form) for form in forms if len(form) > 1}
    return found | {"".join(w if w == "and" else w[0] for w in words)} if found else found


def unaccented(word: str) -> set[str]:
    """Return how a folded word is typed on a keyboard that has no accents: `grün` as `grun` or
    `gruen`.
    """
    if word.isascii():
        return set()
    decomposed = (unicodedata.normalize("NFD", w) for w in (word, word.translate(_SPELLED_OUT)))
    plain = (_LATIN_OR_GREEK_ACCENT.sub("", form).translate(_PLAIN_LETTERS) for form in decomposed)
    return {unicodedata.normalize("NFC", form).replace("ё", "е") for form in plain} - {word}


@lru_cache(maxsize=2**16)
def singulars(word: str, language: str) -> frozenset[str]:
    """Return the words of which this folded word may be the plural."""
    lemmas = _lemmas(word, language)
    # `news`, `weinen` and `glasses` are words of their own.
    if word in lemmas or word in _OTHER_THING_IN_THE_PLURAL.get(language, "").split():
        return frozenset()
    if language == ENGLISH and _ENGLISH_NON_PLURAL.search(word) and not word.endswith("ren"):
        lemmas = {lemma for lemma in lemmas if lemma == word.replace("ee", "oo")}
    if language in _GENDERED and word.removesuffix("s").endswith(("a", "e")):
        lemmas = {lemma for lemma in lemmas if not lemma.endswith("o")}  # `niña` is no `niño`
    if language == "fr" and not word.endswith(("s", "x")):
        lemmas = set()
    # The dictionary has one lemma a word, which may be a verb's, and it lacks many names.
    if language in _PLURAL_IN_S and len(word) > 3 and re.search(r"[^s\d]s$", word):
        lemmas.add(word[:-1])
        if word.endswith("es") and language in ("es", "pt"):
            lemmas.add(word[:-2])
        if word.endswith("ves") and language == ENGLISH:
            lemmas.add(word[:-3] + "f")
    if language == "fr" and word.endswith(("eaux", "eux", "oux")):
        lemmas.add(word[:-1])
    return frozenset(lemmas)


@lru_cache(maxsize=2**16)
def is_word(word: str, language: str, names: bool = True) -> bool:
    """Return whether the language's dictionary has this folded word, in any form.

    Without `names`, a word that is only written with a capital does not count, except in German.
    """
    if names or language == "de":
        return bool(_lemmas(word, language))
    return _dictionary(language)(word).islower()


def _lemmas(word: str, language: str) -> set[str]:
    """Return the folded lemmas of a folded word. A German one may be a noun, with a capital."""
    spellings = {word}
    if language == "de":
        spellings.add(word.replace("ss", "ß"))
        spellings |= {spelling.capitalize() for spelling in spellings}
    return {fold(lemma) for lemma in map(_dictionary(language), spellings) if lemma}


@cache
def _dictionary(language: str) -> Callable[[str], str]:
    """Return a function that gives a word's lemma, which is empty if the word is unknown."""
    from simplemma.strategies import LOW_MEMORY_DICTIONARY_FACTORY, DictionaryLookupStrategy
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = _SIMPLEMMA_CODES.get(language, language)
    lookup = DictionaryLookupStrategy(LOW_MEMORY_DICTIONARY_FACTORY)
    return lambda word: (code in SUPPORTED_LANGUAGES and lookup.get_lemma(word, code)) or ""
