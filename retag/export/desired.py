"""The keywords that an export is to leave on each photo."""

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from retag.errors import UsageError
from retag.keywords import Role, among
from retag.pipeline.table import TagRow, final_rows
from retag.settings import SURE
from retag.sync.ledger import Action
from retag.sync.library import OwnerFiles
from retag.sync.merge import Desired, Step
from retag.sync.privacy import Privacy
from retag.workdir import plan
from retag.workdir.answers import NO_ANSWERS
from retag.workdir.pictures import picture_rows

CHANGES = ("reviewed", "sure", "additions", "all")


def check_changes(changes: str) -> None:
    if changes not in CHANGES:
        raise UsageError(f"changes must be one of {', '.join(CHANGES)}, not {changes}")


def is_exported(row: TagRow, changes: str, calibrated: bool) -> bool:
    """Return whether a row's addition or removal is made under a choice of `changes`.

    `calibrated` says that confidences are probabilities. Any other counts as unsure.
    """
    if row.reviewed or changes == "all":
        return True
    is_sure = calibrated and round(row.confidence or 0, 3) >= SURE
    return row.action != "remove" and (changes == "additions" or (changes == "sure" and is_sure))


def desired_keywords(library: OwnerFiles, changes: str) -> dict[str, Desired]:
    """Return what is wanted of each readable photo, by its name in the last run."""
    work, tidied, answers = library.work, library.tidied, library.answers
    calibrated = plan.rule(work.settings) == "likely"
    takes_one_class = bool((dataset := work.dataset()) and dataset.one_each)
    found = {photo: Desired(answers.get(photo, NO_ANSWERS).of) for photo in picture_rows(work)}
    for photo, desired in found.items() if tidied else ():
        for old, new in tidied.replacements(photo):
            desired.replace.setdefault(old.path, []).extend([new] if new else [])
    for photo, group in groupby(final_rows(work), attrgetter("photo")):
        rows, desired = list(group), found[photo]
        has_class = takes_one_class and any(
            row.action == "keep" or not is_exported(row, changes, calibrated)
            for row in rows
            if row.action != "add" and row.keyword.role == Role.OWN
        )
        for row in rows:
            # An addition to a photo that keeps its one class would be half of a swap.
            is_made = is_exported(row, changes, calibrated) and (row.reviewed or not has_class)
            _take(desired, row, is_made, library)
    return found


def leave_private(photos: Iterable[Desired], privacy: Privacy) -> int:
    """Give up the renamings from or to a private keyword, and return how many there are.

    In a file, the new name would be public, and the program would take it for a public keyword.
    """
    left = set()
    for desired in photos:
        for old, parts in list(desired.replace.items()):
            if parts and any(map(privacy.hides, [old, *(new.path for new in parts)])):
                del desired.replace[old]
                left.add(old)
                unwanted = [new for new in parts if not desired.is_new_name(new)]
                desired.add = [step for step in desired.add if not among(step.keyword, unwanted)]
    return len(left)


def _take(desired: Desired, row: TagRow, is_made: bool, library: OwnerFiles) -> None:
    keyword, answer = row.keyword, desired.answer(row.keyword)
    is_tidying = row.reviewed and answer is not (row.action != "remove")
    if row.action == "remove":
        if is_tidying:
            desired.replace.setdefault(keyword.path, [])
        elif keyword.role == Role.OWN and is_made and not row.reviewed:
            desired.drop.append(keyword)
        if row.reviewed or is_made or keyword.is_guess:
            return
    if keyword.path in desired.replace:
        if not row.reviewed and (row.action == "add" or keyword.is_guess):
            return  # retag does not guess what tidying took off this very photo
        desired.staying += desired.replace.pop(keyword.path)  # the owner has accepted it again
    if row.action == "add" and row.reviewed and (is_tidying or desired.is_new_name(keyword)):
        desired.add.append(Step(keyword, Action.RENAMED))
    elif row.action != "add" and not keyword.is_guess:
        if answer or library.is_given:
            desired.copy.append(keyword)
        elif library.last_scan[row.photo].catalogued and not keyword.text.startswith("auto|"):
            desired.copy_with_changes.append(keyword)
    elif row.reviewed or answer:
        desired.add.append(Step(keyword.as_owners(), Action.ACCEPTED))
    elif answer is None:
        desired.suggested.append(keyword)
        if is_made:
            desired.add.append(Step(keyword.as_guess(), Action.SUGGESTED))
