"""What retag proposes for each keyword: to merge, split, correct or file it, or to keep it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from retag.keywords import fold
from retag.tags.listed import ListedKeyword
from retag.tags.vocabulary import SEPARATOR, leaf_of, parent_of
from retag.tidy.changes import ACTIONS, Change, normalised
from retag.tidy.facts import KeywordFacts, gather_facts
from retag.tidy.filing import AS_LISTED, file_keywords
from retag.tidy.inventory import read_inventory
from retag.tidy.listing import read_hierarchy
from retag.tidy.merging import find_merges
from retag.tidy.typos import find_corrections
from retag.workdir.history.tidy_steps import read_declined
from retag.workdir.work import Work

PHOTOS_SHOWN = 4


class Proposal(NamedTuple):
    keyword: str
    """Its full name, such as `Animals|dog`."""
    action: str
    into: str
    uses: int
    """The number of pictures that have it."""
    kind: str
    """What it names: one of `retag.types.KINDS`."""
    reason: str
    photos: tuple[str, ...]
    """A few of its photos, spread over all of them."""


def mark_proposed(changes: Iterable[Change], proposals: Iterable[Proposal]) -> list[Change]:
    """Return the changes, of which those say so that accept a parent which retag proposed.

    A place in a keyword list is the owner's own choice.
    """
    moves = {p[:3] for p in proposals if p.action == "move" and not p.reason.startswith(AS_LISTED)}
    return [change._replace(is_proposed=normalised(change)[:3] in moves) for change in changes]


def propose(work: Work, hierarchy: Path | None = None) -> list[Proposal]:
    """Return a proposal for every keyword: merges, splits, new names, moves, then the rest.

    `hierarchy` is a keyword list to file them under; by default, the run's vocabulary.
    """
    inventory = read_inventory(work)
    listed = read_hierarchy(work, inventory, hierarchy)
    if not inventory.carriers:
        return []
    facts, proposals = gather_facts(work, inventory, listed), []
    for keyword, action, into, reason in _decide(facts, listed, read_declined(work.root)):
        name, kind = facts.names[keyword], str(facts.kinds.kinds[keyword])
        photos, uses = inventory.carriers[name], int(facts.library.uses[keyword])
        shown = photos[:: max(len(photos) // PHOTOS_SHOWN, 1)][:PHOTOS_SHOWN]
        proposals.append(Proposal(name, action, into, uses, kind, reason, tuple(shown)))
    order = (*ACTIONS[1:], "keep")
    return sorted(proposals, key=lambda p: (order.index(p.action), fold(p.into), fold(p.keyword)))


def _decide(
    facts: KeywordFacts, listed: list[ListedKeyword], declined: set[tuple[str, str]]
) -> Iterator[tuple[int, str, str, str]]:
    """Yield each keyword's number, action, target and reason."""
    names, in_list = facts.names, {fold(keyword.path[-1]) for keyword in listed}
    merges, reasons = find_merges(facts, in_list, declined)
    alone = set(range(len(names))) - {*merges, *merges.values(), *facts.protected}
    unlisted = (keyword for keyword in alone if fold(leaf_of(names[keyword])) not in in_list)
    corrections = {} if facts.library.classes else find_corrections(facts, unlisted)
    is_nested = any(len(keyword.path) > 1 for keyword in listed)
    filed = file_keywords(facts, merges, listed if is_nested else [])
    for keyword, name in enumerate(names):
        action, into, reason = "keep", "", reasons.get(keyword, "")
        if keyword in merges:
            action, into = "merge", names[merges[keyword]]
        elif (parts := facts.kinds.parts[keyword]) and keyword in alone:
            action, into, reason = "split", "; ".join(parts), "it is a list of keywords"
        elif keyword in corrections:
            action, into, reason = "rename", corrections[keyword], "a typo; its photos show this"
        elif keyword in filed:
            path, why = filed[keyword]
            action, into = ("move", parent_of(path)) if leaf_of(path) == name else ("rename", path)
            if fold(leaf_of(into)) == fold(name) and action == "move":  # else it would be misread
                action, into = "rename", into + SEPARATOR + name
            reason = "; ".join(filter(None, (why, reason)))
        if (fold(name), fold(into)) in declined:
            action, into, reason = "keep", "", f"you declined to {action} it to {into}"
        yield keyword, action, into, reason
