"""The steps that bring one file's keywords to those that are wanted. Nothing here opens it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

from retag.keywords import Keyword, Role, among, mark
from retag.sync.ledger import ADDED, FULL, SHORT, STANDING, Action, Photo, Record, is_duplicate

KeywordPath = tuple[str, ...]


class Step(NamedTuple):
    """Put a keyword into a file with its role, or take that very keyword out."""

    keyword: Keyword
    action: Action | None
    """What the ledger is to record. None leaves the record as it is."""
    removes: bool = False


Merge = Callable[[Photo, str, Sequence[Keyword]], list[Step]]
"""Takes a photo, the slot of one of its files and that file's keywords, and returns the steps."""


@dataclass
class Desired:
    """What is wanted of one photo's keywords."""

    answer: Callable[[Keyword], bool | None]
    add: list[Step] = field(default_factory=list)
    suggested: list[Keyword] = field(default_factory=list)
    """The unconfirmed keywords that may stay where they are. Any other is taken back."""
    drop: list[Keyword] = field(default_factory=list)
    """The owner's keywords that are to go though no one has reviewed that."""
    replace: dict[KeywordPath, list[Keyword]] = field(default_factory=dict)
    """What `retag tidy` has put in the place of each of these, in exactly this spelling."""
    staying: list[Keyword] = field(default_factory=list)
    """The new names of keywords that the owner has accepted again under their old ones."""
    copy: list[Keyword] = field(default_factory=list)
    """The owner's keywords that the files must have, such as those from a table."""
    copy_with_changes: list[Keyword] = field(default_factory=list)
    """Those from a catalogue. A program may take a file's keywords for all that there are."""

    def is_new_name(self, keyword: Keyword) -> bool:
        return any(new.path == keyword.path for new in chain(self.staying, *self.replace.values()))


def merge(desired: Desired, photo: Photo, slot: str, held: Sequence[Keyword]) -> list[Step]:
    """Return the steps for the file in a photo's `slot`, which holds these keywords now."""
    steps = [step for keyword in held for step in _for_held(keyword, desired, photo, slot)]
    owned = {keyword.path for keyword in held if not keyword.is_guess}
    # A keyword into which another is merged was there before, and stays when that is undone.
    steps = [s for s in steps if s.action != Action.RENAMED or s.keyword.path not in owned]
    additions = [*_restorations(desired, photo, slot), *desired.add]
    additions += [Step(keyword, None) for keyword in desired.copy if not is_duplicate(slot)]
    hidden = photo.keywords(Action.HIDDEN) if slot in (FULL, SHORT) else []
    additions += [Step(keyword, Action.OWNED) for keyword in hidden]
    for step in additions:
        if not among(step.keyword, photo.missing) and _is_lacking(step, apply(held, steps)):
            steps.append(step)
    if steps and not is_duplicate(slot):
        settled = [*apply(held, steps), *(step.keyword for step in steps if step.removes)]
        steps += [Step(k, None) for k in desired.copy_with_changes if not among(k, settled)]
    return steps


def is_ours(keyword: Keyword, photo: Photo, slot: str) -> bool:
    """Return whether this work folder put a keyword into the file, whatever its marks now say."""
    if (record := photo.record(keyword)) is None:
        return keyword.is_guess
    is_there = keyword.is_guess or slot in record.slots
    return record.action in ADDED and is_there and keyword.role != Role.ANCESTOR


def _for_held(keyword: Keyword, desired: Desired, photo: Photo, slot: str) -> Iterator[Step]:
    record, answer = photo.record(keyword), desired.answer(keyword)
    action, ours = record and record.action, is_ours(keyword, photo, slot)
    is_renamed = record and action == Action.RENAMED and record.keyword.path == keyword.path
    if keyword.path in desired.replace:
        taken_as = Action.RETRACTED if ours else None if is_renamed else Action.REPLACED
        yield Step(keyword, taken_as, removes=True)
        for new in () if ours else desired.replace[keyword.path]:
            is_repeat = keyword.role == Role.ANCESTOR
            yield Step(new._replace(role=Role.ANCESTOR) if is_repeat else new, Action.RENAMED)
    elif is_renamed and record and slot in record.slots and not desired.is_new_name(keyword):
        yield Step(keyword, None, removes=True)
    elif keyword.role in (Role.PROTECTED, Role.ANCESTOR) and not ours:
        return
    elif answer is False:
        is_added = ours or (keyword.is_guess and action == Action.FOREIGN)
        yield Step(keyword, Action.RETRACTED if is_added else Action.REMOVED, removes=True)
    elif keyword.is_guess and (answer or not (ours or action == Action.FOREIGN)):
        confirmed = Action.OWNED if not ours and action != Action.FOREIGN else Action.ACCEPTED
        yield Step(keyword.as_owners(), confirmed)
    elif ours and not answer:
        is_open = action == Action.SUGGESTED or (keyword.is_guess and action != Action.RETRACTED)
        wanted = desired.suggested if is_open else [step.keyword for step in desired.add]
        if not among(keyword, wanted):
            yield Step(keyword, Action.RETRACTED, removes=True)
        elif keyword.is_guess and mark(keyword) not in map(mark, wanted):  # it has a new place
            yield Step(keyword, Action.RETRACTED, removes=True)
            moved = next(other for other in wanted if among(other, [keyword]))
            yield Step(moved.as_guess(), Action.SUGGESTED)
        elif not keyword.is_guess:
            yield Step(keyword.as_guess(), Action.SUGGESTED)
    elif not ours and not keyword.is_guess and among(keyword, desired.drop):
        yield Step(keyword, Action.DROPPED, removes=True)


def _restorations(desired: Desired, photo: Photo, slot: str) -> Iterator[Step]:
    """Yield the owner's keywords that were removed on an answer or a tidying since withdrawn."""
    for keyword, action, slots, *_ in photo.records:
        if action not in (Action.REMOVED, Action.REPLACED) or slot not in slots:
            continue
        for wanted in desired.replace.get(keyword.path, [keyword]):
            if desired.answer(wanted) is not False and not among(wanted, desired.drop):
                yield Step(wanted, None if wanted is keyword else Action.RENAMED)


def _is_lacking(step: Step, keywords: Sequence[Keyword]) -> bool:
    if step.action == Action.RENAMED:
        return all(keyword.path != step.keyword.path for keyword in keywords)
    return not among(step.keyword, keywords)


def retract(
    is_chosen: Callable[[Photo, Keyword], bool], photo: Photo, slot: str, held: Sequence[Keyword]
) -> list[Step]:
    """Return the steps that take the chosen unconfirmed keywords out, whoever wrote them."""
    unconfirmed = [
        keyword
        for keyword in held
        if (keyword.is_guess and photo.action(keyword) != Action.OWNED)
        or (is_ours(keyword, photo, slot) and photo.action(keyword) != Action.ACCEPTED)
    ]
    steps = [Step(k, Action.RETRACTED, removes=True) for k in unconfirmed if is_chosen(photo, k)]
    # A file that has lost its marks gets them back for the keywords that stay.
    unmarked = (k for k in apply(unconfirmed, steps) if not k.is_guess)
    return steps and steps + [Step(k.as_guess(), None) for k in unmarked]


def apply(keywords: Iterable[Keyword], steps: Iterable[Step]) -> list[Keyword]:
    """Return the keywords after the steps. Those that stay keep their order."""
    by_path = {keyword.path: keyword for keyword in keywords}
    for keyword, _, removes in steps:
        if removes:
            by_path.pop(keyword.path, None)
        else:
            by_path[keyword.path] = keyword
    return list(by_path.values())


def reverse(photo: Photo, held: Sequence[Keyword], steps: Sequence[Step]) -> list[Step]:
    """Return the steps that take `steps` back. Call it before they are recorded."""
    before, back = {keyword.path: keyword for keyword in held}, []
    for keyword, action, _ in reversed(steps):
        was = photo.action(keyword)
        if old := before.get(keyword.path):
            is_guess = (old.is_guess and was != Action.OWNED) or was == Action.SUGGESTED
            restored = Action.SUGGESTED if is_guess else was if was in STANDING else None
            back.append(Step(old.as_guess() if is_guess else old, restored))
        elif action or was in (Action.REMOVED, Action.REPLACED):  # a mere copy stays
            back.append(Step(keyword, Action.RETRACTED if action in STANDING else None, True))
    return back


def record_steps(
    photo: Photo, slot: str, held: Sequence[Keyword], steps: Iterable[Step], round_: int
) -> None:
    """Note in the ledger what is about to be done to the file in `slot`, which has `held`."""
    for keyword, action, removes in steps:
        if not action or (action == Action.RETRACTED and photo.action(keyword) == Action.DELETED):
            continue
        plain = keyword.as_owners() if keyword.is_guess else keyword
        old = next((known for known in photo.records if known.keyword.path == keyword.path), None)
        record = old or Record(plain, action, round=round_, is_first=True)
        is_same_author = action == record.action or {action, record.action} <= set(ADDED)
        slots = tuple(dict.fromkeys((*record.slots, slot))) if is_same_author else (slot,)
        if not removes and not among(keyword, held) and record.round != round_:  # written again
            record = record._replace(round=round_, is_first=False, in_catalog=False)
        photo.put(record._replace(action=action, slots=slots))
        if removes:
            photo.missing = [other for other in photo.missing if not among(other, [keyword])]
