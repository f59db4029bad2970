"""Saves changes to the keyword list as one step, and takes steps back. The caller holds the work
folder's lock, and brings tags.csv up to date afterwards."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from retag.errors import RetagError
from retag.keywords import Keyword, Role, fold
from retag.tags.vocabulary import (
    SEPARATOR,
    ancestors_of,
    full_name,
    leaf_of,
    parent_of,
    tag_keys,
    with_branches,
)
from retag.tidy.changes import Change, KeywordTree, normalised, resolve
from retag.tidy.inventory import Inventory, read_inventory
from retag.workdir.artifacts.features import Features
from retag.workdir.history import tidy_steps
from retag.workdir.history.steps import Renames, TagChanges, new_names
from retag.workdir.history.tidy_steps import PhotoChange, TidyStep
from retag.workdir.work import Work


class Applied(NamedTuple):
    changes: dict[str, str | None]
    """The new full name of each keyword that changed, by its old one; None if it was deleted. One
    that was split has its parts, between semicolons."""
    photos: int
    """How many photos have one of them."""
    step: int | None = None
    """Its number in the work folder's history, if a step was made."""


def apply_changes(work: Work, changes: Iterable[Change], dry_run: bool = False) -> Applied:
    """Make all of the changes, or raise RetagError and make none.

    A `keep` that names a target declines that proposal. Changes that an earlier step has made are
    passed over, so a plan can be edited further and applied again.
    """
    inventory = read_inventory(work)
    tree = KeywordTree(inventory.carriers)
    wanted = _still_to_make(list(map(normalised, changes)), tree, tidy_steps.read_steps(work.root))
    for change in wanted:
        if change.action == "split" and work.dataset():
            raise change.error("a class of a data set cannot be split")
    renames, splits = resolve(tree, wanted)
    with work.open(Features) as features:
        digests = features.digests()
    photos = [
        PhotoChange(photo, digests[photo], on_photo)
        for photo in inventory.photos
        if (on_photo := _on_photo(inventory, photo, renames, splits))
    ]
    requests = [[*change[:3]] for change in wanted if change.action != "keep"]
    filed = (renames.get(change.keyword) or "" for change in wanted if change.is_proposed)
    proposed = set(filter(parent_of, with_branches(filed)))
    step = TidyStep(requests, renames, photos, splits, sorted(proposed - inventory.carriers.keys()))
    if dry_run:
        return _applied(step)
    refusals = [(c.keyword, c.into) for c in wanted if c.action == "keep" and c.into]
    tags = _tag_changes(inventory, renames, digests)
    return _applied(step, tidy_steps.record_step(work.root, step, tags, refusals))


def undo_changes(work: Work) -> Applied:
    """Take back the last step that stands, and return what it had changed."""
    if (step := tidy_steps.undo_step(work.root)) is None:
        raise RetagError("no tidying is left to undo")
    return _applied(step)


def _applied(step: TidyStep, number: int | None = None) -> Applied:
    return Applied(new_names(step.keywords, step.splits), len(step.photos), number)


def _still_to_make(
    changes: Sequence[Change], tree: KeywordTree, steps: Sequence[TidyStep]
) -> list[Change]:
    """Return the changes that were not made before, with the names that keywords have now."""
    made = {tuple(request) for step in steps for request in step.requests}

    def present_name(name: str) -> str | None:
        now: str | None = name
        for step in () if tree.spellings(name) else steps:
            now = now and step.keywords.get(now, now)
        return now

    remaining = []
    for change in changes:
        keyword = present_name(change.keyword)
        is_made = change.action == "keep" or change[:3] in made
        if keyword == change.keyword or (not is_made and leaf_of(keyword or "") == change.keyword):
            is_new_name = change.action in ("rename", "split")
            into = change.into if is_new_name else present_name(change.into) or change.into
            remaining.append(change._replace(keyword=keyword or "", into=into))
        elif not is_made:
            fate = f"is now {keyword!r}" if keyword else "was deleted or split"
            raise change.error(f"{change.keyword!r} {fate}; `retag tidy --undo` takes that back")
    return remaining


def _on_photo(
    inventory: Inventory, photo: str, renames: Renames, splits: Mapping[str, list[str]]
) -> Renames:
    """Return the renames that concern a photo's keywords.

    darktable and Lightroom repeat the parents of a keyword as flat ones. Such a repeat goes when
    nothing is left under it, and follows its branch to a new name.
    """
    keywords = inventory.photos[photo]
    names = {full_name(keyword): keyword for keyword in keywords if keyword.role != Role.ANCESTOR}
    on_photo = {name: renames[name] for name in names if name in renames}
    for name in on_photo.keys() & splits.keys():
        on_photo[name] = splits[name][0] if inventory.stands(photo, names[name]) else None
    repeats = [keyword.text for keyword in keywords if keyword.role == Role.ANCESTOR]
    if not on_photo or not repeats:
        return on_photo
    before = {fold(leaf_of(branch)): branch for name in names for branch in ancestors_of(name)}
    after = {branch for name in names for branch in ancestors_of(on_photo.get(name, name) or "")}
    parents_after = {fold(leaf_of(branch)) for branch in after}
    for repeat in repeats:
        if fold(repeat) in before.keys() - parents_after:
            branch = renames.get(before[fold(repeat)])
            on_photo[repeat] = branch if branch in after else None
    return on_photo


def _tag_changes(inventory: Inventory, renames: Renames, digests: dict[str, str]) -> TagChanges:
    """Return how the answers follow. A tag is named by its leaf, or if that is shared its path."""
    after = {}
    for keyword in inventory.tags:
        if name := renames.get(full_name(keyword), full_name(keyword)):
            *parents, leaf = name.split(SEPARATOR)
            after[keyword] = keyword if name == full_name(keyword) else Keyword(leaf, (*parents,))
    keys = tag_keys(after.values())
    names: Renames = dict.fromkeys(inventory.tags.values())
    # Of a tag's spellings, the commonest that is not deleted decides.
    for old in sorted(after, key=lambda k: (len(inventory.carriers[full_name(k)]), k)):
        new = after[old]
        names[inventory.tags[old]] = new.text if keys[new] == fold(new.text) else full_name(new)
    sources = defaultdict(set)
    for tag, name in names.items():
        sources[fold(name or "")].add(tag)
    merged = {name: tags for name, tags in sources.items() if name and len(tags) > 1}
    changed = {old: new for old, new in names.items() if new is None or fold(new) != old}
    overruled = sorted(_overruled(inventory, merged.values()))
    return TagChanges(
        changed, sorted(merged), [[t, photo, digests[photo]] for photo, t in overruled]
    )


def _overruled(inventory: Inventory, merged: Iterable[set[str]]) -> Iterator[tuple[str, str]]:
    """Yield each photo and old tag whose answers must not follow when some tags are `merged`.

    An owner may have rejected `clouds` only because the photo had `cloud`. That must not cost the
    photo both once they are one.
    """
    groups = {tag: tags for tags in merged for tag in tags}
    for photo, keywords in inventory.photos.items() if groups else ():
        has = {inventory.tags[k] for k in keywords if inventory.stands(photo, k)}
        joined = set().union(*(groups.get(tag, ()) for tag in has))
        yield from ((photo, tag) for tag in joined - has)
