"""Tells what an export's steps mean to the owner, keyword by keyword."""

from collections.abc import Iterable, Iterator, Sequence

from retag.keywords import Keyword, Role, fold
from retag.sync.ledger import OWNERS_TAKEN_OFF, Action, Photo
from retag.sync.merge import Step
from retag.types import ChangeKind, KeywordChange

NewNames = Iterable[tuple[Keyword, Keyword | None]]
"""The keywords that tidying takes off a photo, each with what it puts in their place."""


def keyword_changes(
    photo: Photo, held: Sequence[Keyword], steps: Sequence[Step], new_names: NewNames
) -> Iterator[KeywordChange]:
    """Yield what comes to a file that holds these keywords, and what goes from it.

    A keyword that goes while its new name or place comes is one change, in either direction.
    """
    paths = {keyword.path for keyword in held}
    # The flat repeat of a parent only follows its leaves.
    steps = [step for step in steps if step.keyword.role != Role.ANCESTOR]
    went = {s.keyword.path: s for s in steps if s.removes and s.keyword.path in paths}
    came = {s.keyword.path: s for s in steps if not s.removes and s.keyword.path not in paths}
    tidied = [(old.path, new.path) for old, new in new_names if new]
    pairs = [(old, new) for old, new in tidied if old in went and (new in came or new in paths)]
    renamed = {path for path, step in came.items() if step.action == Action.RENAMED}
    pairs += [(old, new) for old, new in tidied if old not in paths and new in renamed]
    pairs += [(new, old) for old, new in tidied if old in came and (new in went or new in paths)]
    pairs += [(old, new) for old in went for new in came if fold(old[-1]) == fold(new[-1])]
    for old, new in dict.fromkeys(pairs):
        kind: ChangeKind = "move" if old[-1] == new[-1] else "rename"
        yield KeywordChange(photo.name, "|".join(new), kind, "|".join(old))
    paired = {path for pair in pairs for path in pair}
    for path, step in (came | went).items():
        # To copy one of the owner's keywords from a table or a catalogue changes nothing for them.
        is_change = step.action or step.removes or photo.action(step.keyword) in OWNERS_TAKEN_OFF
        if is_change and path not in paired:
            yield KeywordChange(photo.name, "|".join(path), _kind(step))


def described(changes: Iterable[KeywordChange]) -> str:
    """Say in a few words how a file's keywords change, as in "+sea, -sky, dog -> Animals|dog"."""
    signs = {"accepted": "+", "unreviewed": "+", "removal": "-", "retraction": "-"}
    return ", ".join(signs.get(kind, f"{was} -> ") + name for _, name, kind, was in changes)


def count_unreviewed(held: Sequence[Keyword], steps: Sequence[Step]) -> int:
    """Count the keywords that the steps add or remove on no one's answer."""
    leaves = {fold(keyword.text) for keyword in held}
    added = sum(s.action == Action.SUGGESTED and fold(s.keyword.text) not in leaves for s in steps)
    return added + sum(step.action == Action.DROPPED for step in steps)


def _kind(step: Step) -> ChangeKind:
    if step.removes:
        return "retraction" if step.action == Action.RETRACTED else "removal"
    return "unreviewed" if step.keyword.is_guess else "accepted"
