"""What a keyword's exact spelling tells of its kind. None of this needs a model."""

import re
from functools import cache

from retag.keywords import fold
from retag.tags import lexicon
from retag.tags.language import ENGLISH
from retag.tags.word_forms import split_words, squeezed

_PATTERNS = {
    "date": re.compile(r"(19|20)\d\d([-./]\d\d?){0,2}|(\d\d?[-./]){1,2}(19|20)\d\d"),
    "equipment": re.compile(r".*\d ?mm(\b|f\d).*|[fƒ]/\d.*|iso ?\d+"),
    "group": re.compile(r"[\w-]+:[\w-]+=.*|[_@!#*~]+(to ?do|to ).*"),
}


def listed_kind(name: str) -> str | None:
    """Return the kind of a name that the lexicon lists or that has a telling form, such as `50mm`.

    It may be `quality`, which is a subject that is no thing. Spacing and case do not count.
    """
    patterned = (kind for kind, pattern in _PATTERNS.items() if pattern.fullmatch(fold(name)))
    return _listed().get(squeezed(name)) or next(patterned, None)


def judges_people(name: str, language: str | None) -> bool:
    """Return whether the name is a listed judgement of a person, such as `thief` or `poor old man`.

    A judging word does not count where it describes something else, as in `Asian elephant`.
    With no `language` the words of all count; but `gras` is fat in Romanian and grass in German.
    """
    judging, of_people, people = _judging_words(language)
    if squeezed(name) in judging:
        return True
    words = [{word, word.removesuffix("s")} for word in split_words(name)]
    found = [any(forms & listed for forms in words) for listed in (judging, of_people, people)]
    all_listed = all(forms & judging or forms & of_people or forms & people for forms in words)
    return all_listed and (found[0] or (found[1] and found[2]))


@cache
def _listed() -> dict[str, str]:
    listed = lexicon.kinds_in("known") | lexicon.kinds()
    return {squeezed(name): kind for name, kind in listed.items() if kind != "judgement"}


@cache
def _judging_words(language: str | None) -> list[set[str]]:
    listed = lexicon.words_in("judgements")
    of_people, people = listed.pop("of people"), listed.pop("people")
    languages = listed if language is None else (ENGLISH, language)
    judging = [word for code in languages for word in listed[code]]
    return [set(map(squeezed, words)) for words in (judging, of_people, people)]
