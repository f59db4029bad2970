"""Decides which keyword of each set of duplicates stays, and which are merged into it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from retag.keywords import fold
from retag.tags.word_forms import split_words, squeezed, unaccented
from retag.tidy.duplicates import (
    Link,
    alike_in_meaning,
    place_names,
    short_forms,
    stated_links,
    word_forms,
)
from retag.tidy.evidence import Evidence
from retag.tidy.inventory import ancestors_of, parent_of
from retag.tidy.typos import find_typos


class Merges(NamedTuple):
    into: dict[int, tuple[int, str]]
    """For each keyword that goes, the one that stays and the reason."""
    notes: dict[int, str]
    """For some that stay, the merge that was considered."""


def find_merges(
    evidence: Evidence, listed_synonyms: Iterable[tuple[str, str]], declined: set[tuple[str, str]]
) -> Merges:
    """Return the keywords that should be merged, and notes on doubtful ones.

    The owner's commonest form stays, unless it is a typo or is flat while another is filed.

    Forms of one word join freely. Any other link must lead straight to the keyword that stays, so
    that meaning cannot drift along a chain. The folded pairs of `declined` are kept apart.
    """
    groups = _Groups(evidence, declined)
    groups.join_all(word_forms(evidence))
    near: list[Link] = []
    if not evidence.library.classes:  # two classes of a data set are two things
        typos, cognates = find_typos(evidence)
        for link in typos:
            if groups.leader(link.one) == link.one:
                groups.join(link.one, groups.leader(link.other), link)
        same, near = alike_in_meaning(evidence)
        same = [link for link in same if not any(map(groups.lacks_accents, link[:2]))]
        stated = stated_links(evidence, listed_synonyms)
        groups.join_directly(
            [*stated, *short_forms(evidence), *place_names(evidence), *same, *cognates]
        )
    notes = {}
    for link in reversed(near):
        one, other = sorted(map(groups.leader, link[:2]), key=groups.standing)
        if one != other:
            notes[one] = link.reason.format(evidence.texts[other])
    return Merges(groups.merges(), notes)


class _Groups:
    def __init__(self, evidence: Evidence, declined: set[tuple[str, str]]) -> None:
        self._evidence, self._declined = evidence, declined
        self._members = {keyword: [keyword] for keyword in range(len(evidence.names))}
        self._leaders = list(self._members)
        self._links: dict[int, Link] = {}

    def leader(self, keyword: int) -> int:
        return self._leaders[keyword]

    def lacks_accents(self, keyword: int) -> bool:
        """Return whether the keyword is its leader without accents.

        The French `océan` typed as `ocean` is no English word, and so no translation.
        """
        own, leader = (squeezed(self._evidence.texts[k]) for k in (keyword, self.leader(keyword)))
        return own in unaccented(leader)

    def standing(self, keyword: int) -> tuple[bool, int, int, bool, bool, int]:
        """Return the sort key by which the last of some duplicates stays.

        Of equals, that is the one written out.
        """
        evidence, text = self._evidence, self._evidence.texts[keyword]
        uses = evidence.weights[self._members.get(keyword, [keyword])].sum()
        is_filed, is_clean = bool(parent_of(evidence.names[keyword])), text[0].isalnum()
        return is_filed, uses, len(split_words(text)), is_clean, not text.isascii(), -keyword

    def join_all(self, links: Iterable[Link]) -> None:
        """Join all keywords that a chain of these links connects."""
        self._join_in_order(links, follows_chains=True)

    def join_directly(self, links: Iterable[Link]) -> None:
        """Join each group to one that it is linked with, and that has not joined another."""
        self._join_in_order(links, follows_chains=False)

    def join(self, going: int, staying: int, link: Link) -> bool:
        """Merge the group of one leader into that of another, if nothing forbids it."""
        members = self._members
        if going == staying or not all(self._may_merge(own, staying) for own in members[going]):
            return False
        for member in members[going]:
            self._leaders[member] = staying
        members[staying] += members.pop(going)
        self._links[going] = link
        return True

    def merges(self) -> dict[int, tuple[int, str]]:
        """Return each keyword that goes, with its leader and the reason."""
        texts, merges = self._evidence.texts, {}
        for keyword, link in sorted(self._links.items()):
            partner = link.other if link.one == keyword else link.one
            partner = partner if keyword in link[:2] else self.leader(keyword)
            reason = link.reason.format(texts[partner])
            if texts[partner] == texts[keyword]:
                reason = "the same keyword, which you have also filed"
            merges[keyword] = self.leader(keyword), reason
        return merges

    def _join_in_order(self, links: Iterable[Link], follows_chains: bool) -> None:
        linked: defaultdict[int, dict[int, Link]] = defaultdict(dict)
        for link in links:
            one, other = self.leader(link.one), self.leader(link.other)
            linked[one].setdefault(other, link)
            linked[other].setdefault(one, link)
        order = sorted(linked, key=self.standing, reverse=True)
        ranks = {keyword: rank for rank, keyword in enumerate(order)}
        target: Callable[[int], int] = self.leader if follows_chains else int
        for keyword in order:
            above = sorted(
                (own for own in linked[keyword] if ranks[own] < ranks[keyword]),
                key=ranks.__getitem__,
            )
            targets = {target(own): linked[keyword][own] for own in reversed(above)}
            open_to_it = sorted(
                (own for own in targets if own in self._members), key=ranks.__getitem__
            )
            # A flat keyword that is filed in two places may be either.
            places = {parent_of(self._evidence.names[own]) for own in open_to_it} - {""}
            if len(places) < 2 or parent_of(self._evidence.names[keyword]):
                any(self.join(keyword, own, targets[own]) for own in open_to_it)

    def _may_merge(self, going: int, staying: int) -> bool:
        evidence = self._evidence
        one, other = (fold(evidence.names[own]) for own in (going, staying))
        leaves = {fold(evidence.texts[own]) for own in (going, staying)}
        return not (
            evidence.protected[[going, staying]].any()
            or parent_of(one) not in ("", parent_of(other))  # one leaf under two parents is two
            or one in ancestors_of(other)
            or {(one, other), (other, one)} & self._declined
            or (len(leaves) > 1 and evidence.library.rulings.apart & {one, other, *leaves})
        )
