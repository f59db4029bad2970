"""Corrects the misspelled keywords whose right spelling the owner has never used."""

from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from retag.keywords import fold
from retag.tags.spelling import spell_out
from retag.tags.vectors import read_names
from retag.tags.vocabulary import leaf_of
from retag.tags.word_forms import is_word
from retag.tidy.facts import KeywordFacts

SHORTEST, UNHEARD_OF = 6, 2.0
"""A typo has at least so many letters, and is rarer than this in every language (Zipf scale)."""
COMMON_WORDS = 30_000
SHOWS_IT = 0.9
"""Its photos must rank this high under the corrected word."""


def find_corrections(facts: KeywordFacts, keywords: Iterable[int]) -> dict[int, str]:
    """Return the right spelling of those `keywords` that are one slip away from one common word.

    Only a keyword of one word is corrected, and never to a name, so proper names are left alone.
    """
    import wordfreq

    library, likeness = facts.library, facts.library.likeness
    suspects = {
        keyword: text
        for keyword in keywords
        if (text := leaf_of(facts.names[keyword])).isalpha()
        and len(text) >= SHORTEST
        and facts.kinds.kinds[keyword] in ("subject", "other")
        and not (facts.kinds.particular[keyword] or library.namesakes[keyword])
        and max(library.spellings[keyword].frequencies.values(), default=0) < UNHEARD_OF
        and not is_word(fold(text), library.language)
    }
    if not (library.read and likeness and suspects):
        return {}
    common, meant = wordfreq.top_n_list(library.language, COMMON_WORDS), {}
    used = {fold(leaf_of(name)) for name in facts.names}
    for keyword, text in suspects.items():
        near = process.extract(fold(text), common, scorer=OSA.distance, score_cutoff=1)
        word = near[0][0] if len(near) == 1 else ""
        if word and fold(word) not in used and is_word(word, library.language, names=False):
            cased = word.title() if text.istitle() else word
            meant[keyword] = word.upper() if text.isupper() else cased
    vectors = read_names(library.read, spell_out(list(meant.values()), library.language))[0].bare
    ranks = zip(meant, map(likeness.ranks, vectors, library.examples_of(meant)), strict=True)
    return {keyword: meant[keyword] for keyword, [rank] in ranks if rank > SHOWS_IT}
