"""Finds misspelled keywords: those that are no word, and whose photos suit a word one slip away."""

from string import ascii_lowercase

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retag.tags.language import ENGLISH, home_languages, zipf
from retag.tags.places.gazetteer import load_gazetteer
from retag.tags.word_forms import is_word, split_words, squeezed
from retag.tidy.duplicates import SUITS, SUITS_WELL, Link
from retag.tidy.evidence import Evidence

SHORTEST, TWO_SLIPS = 4, 9
"""The letters that a name needs to be taken for a typo, and for one with two slips."""
COMMONER = 1.0
"""The right spelling is at least ten times as common as a typo: this much on the Zipf scale."""
UNHEARD_OF, WELL_KNOWN = 2.0, 3.0
"""With no model to ask, a typo must be rarer than the first. With no keyword to merge into, its
correction must be commoner than the second."""
ALIKE, COGNATE = 0.6, 0.7
"""At these likenesses the model reads a slip as the word, and a foreign word as its relative."""
SHOWS_IT = 0.9
"""Its photos must then rank this high under the corrected name."""


def find_typos(evidence: Evidence) -> tuple[list[Link], list[Link]]:
    """Returns links from each misspelled keyword to the one that was meant, and links from those
    that are the right spelling in another language, as `Garten` is of `garden`."""
    typos, cognates = [], []
    letters = list(map(squeezed, evidence.texts))
    for typo in _suspects(evidence):
        slips = 1 if len(letters[typo]) < TWO_SLIPS else 2
        near = process.extract(
            letters[typo], letters, scorer=OSA.distance, score_cutoff=slips, limit=20
        )
        fits = {
            meant: evidence.photos_fit(typo, meant)
            for _, distance, meant in near
            if distance and _may_be_meant(evidence, typo, meant)
        }
        if fits and _is_borne_out(
            evidence, typo, meant := max(fits, key=fits.__getitem__), fits[meant]
        ):
            frequencies = evidence.library.spellings[typo].frequencies
            if home_languages(frequencies) and (evidence.likeness(typo, meant) or 0) > COGNATE:
                cognates.append(Link(typo, meant, "a foreign spelling of {}"))
            else:
                typos.append(Link(typo, meant, "a typo of {}"))
    return typos, cognates


def find_corrections(evidence: Evidence, keywords: set[int]) -> dict[int, str]:
    """Return the right spelling of those of these keywords that have a typo."""
    if evidence.vectors is None:
        return {}
    found = {
        keyword: corrected
        for keyword in _suspects(evidence)
        if keyword in keywords and (corrected := _corrected(evidence, keyword))
    }
    vectors = evidence.read(list(found.values()), evidence.library.language)
    assert vectors is not None
    return {
        keyword: corrected
        for (keyword, corrected), vector in zip(found.items(), vectors, strict=True)
        if evidence.rank(keyword, vector) > SHOWS_IT
    }


def _suspects(evidence: Evidence) -> list[int]:
    """Return the keywords that have a word which no dictionary knows, and name no place."""
    unplaced = np.array([own is None for own in evidence.kinds.places], bool)
    return [
        keyword
        for keyword in np.flatnonzero(unplaced & (evidence.library.uses > 0)).tolist()
        if len(letters := squeezed(evidence.texts[keyword])) >= SHORTEST
        and letters.isalpha()
        and _unknown_words(evidence, keyword)
    ]


def _unknown_words(evidence: Evidence, keyword: int) -> list[str]:
    languages = {evidence.library.language, ENGLISH}
    return [
        word
        for word in split_words(evidence.texts[keyword])
        if not any(zipf(word, own) > 3.5 or is_word(word, own) for own in languages)
    ]


def _frequency(evidence: Evidence, keyword: int) -> float:
    """Return how common the keyword's rarest word is, in the library's language or in English."""
    languages = {evidence.library.language, ENGLISH}
    words = split_words(evidence.texts[keyword])
    return min(max(zipf(word, own) for own in languages) for word in words)


def _may_be_meant(evidence: Evidence, typo: int, meant: int) -> bool:
    """Return a word that is much commoner, or a name that the owner uses much more."""
    slip, word = (squeezed(evidence.texts[own]) for own in (typo, meant))
    if any(map(str.isdigit, word)) or slip.endswith(word):  # letters in front make a new name
        return False
    lead = _frequency(evidence, meant) - _frequency(evidence, typo)
    uses = evidence.library.uses
    return lead >= COMMONER or (lead >= 0 and uses[meant] >= 4 * uses[typo] and uses[typo] <= 2)


def _is_borne_out(evidence: Evidence, typo: int, meant: int, fit: float) -> bool:
    """Return whether meaning and photos agree that `typo` is a slip for `meant`.

    A foreign word or a place's name needs its meaning to agree; a mere slip has no meaning.
    """
    spelling, likeness = evidence.library.spellings[typo], evidence.likeness(typo, meant)
    means_something = bool(
        home_languages(spelling.frequencies)
        or load_gazetteer().find(spelling.text, evidence.library.language)
    )
    if likeness is None:
        is_unheard_of = _frequency(evidence, typo) < UNHEARD_OF and not means_something
        return fit > SUITS or (is_unheard_of and evidence.embeddings is None)
    if likeness > ALIKE:
        return fit > SUITS and not evidence.photos_differ(typo, meant)
    return fit > SUITS_WELL and not means_something


def _corrected(evidence: Evidence, keyword: int) -> str | None:
    """Return the keyword's text with its one unknown word replaced, if just one common word is
    near.
    """
    language, spelling = evidence.library.language, evidence.library.spellings[keyword]
    word, *others = _unknown_words(evidence, keyword)
    text = evidence.texts[keyword]
    start = text.lower().find(word)
    is_name = evidence.kinds.grounds[keyword] in ("fields", "branch", "owner")
    is_foreign = bool(home_languages(spelling.frequencies))
    is_two_words = spelling.is_run_together and min(map(len, spelling.words)) > 3
    if others or len(word) < 6 or start < 0 or is_name or is_foreign or is_two_words:
        return None
    least = max(WELL_KNOWN, zipf(word, language) + 2 * COMMONER)
    near = sorted(
        (own for own in _one_slip_from(word) if zipf(own, language) >= least),
        key=lambda own: (-zipf(own, language), own),
    )
    if not near or not is_word(near[0], language) or load_gazetteer().find(text, language):
        return None
    if len(near) > 1 and zipf(near[0], language) - zipf(near[1], language) < COMMONER:
        return None
    typed = text[start : start + len(word)]
    right = near[0].upper() if typed.isupper() else near[0].title() if typed.istitle() else near[0]
    return text[:start] + right + text[start + len(word) :]


def _one_slip_from(word: str) -> set[str]:
    """Return the strings with one letter left out, added, replaced, or swapped with the next."""
    letters = {*ascii_lowercase, *word}
    found = set()
    for head, tail in ((word[:at], word[at:]) for at in range(len(word) + 1)):
        found |= {head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]}
        found |= {head + letter + rest for letter in letters for rest in (tail, tail[1:])}
    return found - {word}
