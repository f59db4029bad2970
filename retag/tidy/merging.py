"""Decides which keyword of each group of synonyms stays, and which are merged into it."""

from collections import defaultdict
from collections.abc import Container, Iterator

import numpy as np

from retag.keywords import fold
from retag.tags.library import Library
from retag.tags.synonyms import LIKELY, SURE, Link, group_synonyms, judge_pairs, leaders_of
from retag.tags.synonyms.candidates import Pair
from retag.tags.synonyms.measurements import by_familiarity
from retag.tags.vocabulary import ancestors_of, leaf_of, parent_of
from retag.tags.word_forms import is_word
from retag.tidy.facts import KeywordFacts

REASONS = {
    "stated": "you have called it the same as {}",
    "spelling": "another spelling of {}",
    "number": "the singular or plural of {}",
    "model": "another name for {}",
    "typo": "a typo of {}",
}


def find_merges(
    facts: KeywordFacts, listed: Container[str], declined: set[tuple[str, str]]
) -> tuple[dict[int, int], dict[int, str]]:
    """Return the keyword that each duplicate joins, and the reasons, also for merges only likely.

    The owner's commonest form stays, unless it is a typo, or is flat while another is filed.
    `listed` has the folded names of a keyword list, and `declined` the folded pairs to keep apart.
    """
    names, library = facts.names, facts.library
    if library.classes:
        return {}, {}
    is_free = (facts.kinds.kinds != "person") & [not parts for parts in facts.kinds.parts]
    free = np.flatnonzero(is_free).tolist()
    links = {
        pair: link
        for pair, link in judge_pairs(library, facts.kinds, free).items()
        if facts.protected.isdisjoint(pair)
        and _may_merge(fold(names[pair[0]]), fold(names[pair[1]]), listed, declined)
    }
    ambiguous = _filed_in_two_places(names, links)
    links = {pair: link for pair, link in links.items() if ambiguous.isdisjoint(pair)}
    typos = set(_typos(library, links))
    leaders = leaders_of(
        group_synonyms(links, len(names)),
        [keyword not in typos for keyword in range(len(names))],
        [bool(parent_of(name)) for name in names],
        _uses_with_descendants(names, library.uses),
        [name.count(" ") for name in names],  # of equals, the one that is written out
        [name[0].isalnum() + (not name.isascii()) for name in names],
    ).tolist()
    into = {keyword: leader for keyword, leader in enumerate(leaders) if keyword != leader}
    reasons = {}
    for pair, link in reversed(links.items()):  # the likeliest link has the last word
        rare, common = sorted(pair, key=lambda tag: (leaders[tag] == tag, library.uses[tag]))
        if leaders[rare] != leaders[common] and link.probability > LIKELY:
            reasons[rare] = f"perhaps the same as {names[leaders[common]]}"
    for keyword, leader in into.items():
        direct = links.get((min(keyword, leader), max(keyword, leader)))
        relation = "typo" if keyword in typos else direct.relation if direct else "stated"
        reasons[keyword] = REASONS[relation].format(names[leader])
    return into, reasons


def _may_merge(
    one: str, other: str, listed: Container[str], declined: set[tuple[str, str]]
) -> bool:
    """Return whether the owner's hierarchy, list and refusals let two folded names be one."""
    leaves = {leaf_of(one), leaf_of(other)}
    return not (
        len({parent_of(one), parent_of(other)} - {""}) > 1
        or one in ancestors_of(other)
        or other in ancestors_of(one)
        or (len(leaves) > 1 and all(leaf in listed for leaf in leaves))
        or {(one, other), (other, one)} & declined
    )


def _filed_in_two_places(names: list[str], links: dict[Pair, Link]) -> set[int]:
    """Return the flat keywords that could be either of two filed ones, as `jaguar` could."""
    parents = defaultdict(set)
    for pair in (pair for pair, link in links.items() if link.probability > SURE):
        for keyword, other in (pair, pair[::-1]):
            parents[keyword].add(fold(parent_of(names[other])))
    return {keyword for keyword, found in parents.items() if len(found - {""}) > 1}


def _typos(library: Library, links: dict[Pair, Link]) -> Iterator[int]:
    """Yield the keywords that are no word, and are one slip away from a commoner one."""
    for pair, link in links.items():
        if link.relation == "model" and link.probability > SURE and link.measurements["typo"]:
            rarer = by_familiarity(library, pair)[0]
            if not is_word(fold(library.spellings[rarer].text), library.language):
                yield rarer


def _uses_with_descendants(names: list[str], uses: np.ndarray) -> list[int]:
    totals = dict(zip(names, uses.tolist(), strict=True))
    for name, count in zip(names, uses.tolist(), strict=True):
        for branch in ancestors_of(name):
            totals[branch] += count
    return list(totals.values())
