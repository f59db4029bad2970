"""The pairs of tags that could mean the same. The fitted model judges only these."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import combinations

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retag.system.blocks import blocks
from retag.system.lookups import cached_lookup
from retag.tags.language import ENGLISH
from retag.tags.library import Library
from retag.tags.word_forms import differ_in_number, initials, same_spelling, squeezed, word_keys

NEAREST, ALIKE = 5, 0.68
"""A name is paired with so many of those most like it in meaning, down to this likeness."""
SPELLED_ALIKE = 0.8
"""Names are paired if this share of their letters agree: one slip in five."""

Pair = tuple[int, int]
"""Two tags, the lower number first."""


def word_forms(library: Library, tags: list[int]) -> dict[Pair, str]:
    """Return the pairs that are one word, and whether they differ in `spelling` or in `number`.

    The dictionaries are slow to load, so their answers are cached.
    """
    language, texts = library.language, {tag: library.spellings[tag].text for tag in tags}

    def keys_of(text: str) -> list[str]:
        return [key for code in {language, ENGLISH} for key in word_keys(text, code)]

    def form_of(pair: tuple[str, str]) -> str:
        if same_spelling(*pair, language):
            return "spelling"
        return "number" if any(differ_in_number(*pair, c) for c in {language, ENGLISH}) else ""

    keys = cached_lookup(f"word-keys-1-{language}", texts.values(), partial(map, keys_of))
    pairs = _sharing_a_key({tag: keys[text] for tag, text in texts.items()})
    asked = {(one, other): (texts[one], texts[other]) for one, other in pairs}
    forms = cached_lookup(f"word-form-2-{language}", asked.values(), partial(map, form_of))
    return {pair: forms[names] for pair, names in asked.items() if forms[names]}


def candidate_pairs(library: Library, tags: list[int]) -> set[Pair]:
    """Return the pairs that are near in meaning or in spelling, or that name one place.

    A name is also paired with its initials.
    """
    texts = {tag: library.spellings[tag].text for tag in tags}
    letters = [squeezed(text) for text in texts.values()]
    pairs = _sharing_a_key({tag: library.namesakes[tag][:1] for tag in tags})
    spelled = dict(zip(letters, tags, strict=True))
    pairs |= {(tag, spelled[key]) for tag in tags for key in initials(texts[tag]) & spelled.keys()}
    for block in blocks(len(tags), 1024):
        agreement = process.cdist(letters[block], letters, scorer=OSA.normalized_similarity)
        found = [*_nearest(agreement, SPELLED_ALIKE)]
        if library.likeness:
            found += _nearest(library.likeness.between(tags[block], tags), ALIKE)
        pairs |= {(tags[block.start + row], tags[column]) for row, column in found}
    return {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}


def _nearest(similarity: np.ndarray, least: float) -> Iterator[tuple[int, int]]:
    """Yield the highest cells of each row. One of them is a name's similarity to itself."""
    for row, values in enumerate(similarity):
        columns = np.flatnonzero(values >= least)
        for column in columns[np.argsort(-values[columns], kind="stable")[: NEAREST + 1]]:
            yield row, int(column)


def _sharing_a_key(keys: dict[int, Iterable[object]]) -> set[Pair]:
    filed = defaultdict(list)
    for tag in sorted(keys):
        for key in set(keys[tag]):
            filed[key].append(tag)
    return {pair for tags in filed.values() for pair in combinations(tags, 2)}
