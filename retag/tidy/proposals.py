"""What retag proposes for each keyword: to merge, correct or file it, or to keep it."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from retag.keywords import fold
from retag.tags.listed import ListedKeyword
from retag.tags.vocabulary import SEPARATOR
from retag.tidy.changes import ACTIONS, Change
from retag.tidy.evidence import Evidence, gather_evidence
from retag.tidy.filing import file_keywords
from retag.tidy.inventory import leaf_of, parent_of, read_inventory
from retag.tidy.listing import read_hierarchy
from retag.tidy.merging import find_merges
from retag.tidy.typos import find_corrections
from retag.workdir.artifacts.features import Features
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

    @property
    def change(self) -> Change:
        return Change(self.keyword, self.action, self.into)


def propose(work: Work, hierarchy: Path | None = None) -> list[Proposal]:
    """Return a proposal for every keyword: first the merges, then new names and moves, then the
    rest.

    `hierarchy` is a keyword list to file them under; by default, the run's vocabulary.
    """
    inventory = read_inventory(work)
    listed = read_hierarchy(work, inventory, hierarchy)
    if not inventory.carriers:
        return []
    with work.open(Features) as features:
        evidence = gather_evidence(work, inventory, features)
        proposals = []
        for keyword, action, into, reason in _decide(evidence, listed, read_declined(work.root)):
            name, kind = evidence.names[keyword], str(evidence.kinds.kinds[keyword])
            photos, uses = inventory.carriers[name], len(inventory.pictures[name])
            shown = photos[:: max(len(photos) // PHOTOS_SHOWN, 1)][:PHOTOS_SHOWN]
            proposals.append(Proposal(name, action, into, uses, kind, reason, tuple(shown)))
    order = (*ACTIONS[1:], "keep")
    return sorted(proposals, key=lambda p: (order.index(p.action), fold(p.into), fold(p.keyword)))


def _decide(
    evidence: Evidence, listed: list[ListedKeyword], declined: set[tuple[str, str]]
) -> Iterator[tuple[int, str, str, str]]:
    """Yield each keyword's number, action, target and reason."""
    names, is_dataset = evidence.names, evidence.library.classes
    synonyms = [(own.path[-1], synonym) for own in listed for synonym in own.synonyms]
    merges = find_merges(evidence, synonyms, declined)
    leaders = {keyword: leader for keyword, (leader, _) in merges.into.items()}
    alone = set(range(len(names))) - leaders.keys() - set(leaders.values())
    unprotected = {keyword for keyword in alone if not evidence.protected[keyword]}
    corrections = {} if is_dataset else find_corrections(evidence, unprotected)
    is_nested = any(len(own.path) > 1 for own in listed)
    filed = (
        {} if is_dataset and not is_nested else file_keywords(evidence, leaders, listed * is_nested)
    )
    for keyword, name in enumerate(names):
        action, into, reason = "keep", "", merges.notes.get(keyword, "")
        if keyword in leaders:
            action, into, reason = "merge", names[leaders[keyword]], merges.into[keyword][1]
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
