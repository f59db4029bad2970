"""Works out which files an export changes, and their new contents. Nothing here writes."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among
from retag.photos.metadata import marks, reading, xmp
from retag.sources.folder import FoundPhoto
from retag.sync.files import fields, photo_copy
from retag.sync.files.photo_copy import Original
from retag.sync.files.targets import (
    CHANGED_MEANWHILE,
    DUPLICATE,
    Target,
    is_same_file,
    sidecars_by_slot,
    target_at,
)
from retag.sync.ledger import (
    FULL,
    INSIDE,
    MAIN_SLOTS,
    SHORT,
    STANDING,
    Action,
    FileState,
    Ledger,
    Photo,
    is_duplicate,
)
from retag.sync.library import OwnerFiles
from retag.sync.merge import Merge, Step, apply


@dataclass
class Draft:
    """A change to one file."""

    photo: Photo
    target: Target
    old: bytes | None
    new: bytes | None
    """None deletes the file."""
    held: Sequence[Keyword]
    steps: list[Step]
    told: str
    """What it does, in words."""
    origin: str = ""
    """The slot of the file whose keywords it starts from, if that is another."""
    gone: Sequence[Keyword] = ()
    """The keywords that leave all of its fields."""
    state: FileState | None = None
    """What the ledger is to keep of the new content. None if that says nothing of keywords."""
    follows_photo: bool = False
    """Whether it is a sidecar that notes what is about to be written into its photo."""
    undoes: Sequence[int] = ()
    originals: Sequence[Original] = ()
    """Those of the saves that it undoes, the latest first, if it restores the old content."""


@dataclass
class Drafter:
    library: OwnerFiles
    ledger: Ledger
    merge: Merge
    folder: str = ""
    """That of `--to`."""
    embeds: Callable[[Photo], bool] = lambda photo: False
    has_short_name: Callable[[FoundPhoto], bool] = lambda photo: False
    retracts: bool = False
    """Then no sidecar is made, and each file keeps its branch."""
    _duplicates: dict[str, dict[str, list[str]]] = field(default_factory=dict)

    def targets(self, photo: Photo) -> list[Target]:
        """Return the files that hold a photo's keywords, or are to: the photo itself first."""
        found = self.library.photos[photo.name]
        if self.folder:
            was_short = f"{SHORT}@{self.folder}" in photo.files
            slots = [f"{SHORT if was_short else self._new_slot(found)}@{self.folder}"]
        else:
            slots = self.library.sidecar_slots(found)
            if SHORT in slots and not self._may_have_short_name(found):
                slots.remove(SHORT)
            if self.embeds(photo) and photo_copy.can_embed(self.library.source / photo.name):
                slots.insert(0, INSIDE)
            elif not slots and not self.retracts:
                slots = [self._new_slot(found)]
            slots += self._duplicates_of(photo.name)
        return [target_at(self.library.source, found, slot) for slot in slots]

    def draft(self, photo: Photo, target: Target, earlier: Sequence[Draft]) -> Draft | None:
        """Return the change to one file, if it needs any. `earlier` are those to its picture."""
        if self._is_up_to_date(photo, target):
            return None
        old, state = target.read(), photo.files.get(target.slot)
        in_file = target.lists(old)
        is_changed = state and not target.folder and not is_same_file(target.stamp(), state.stamp)
        is_unlisted = target.slot in (FULL, SHORT) and target.name not in target.photo.sidecars
        if is_changed or (is_unlisted and old is not None):
            raise UnreadablePhoto(CHANGED_MEANWHILE)
        if self.retracts and not in_file:
            return None
        # A copy under --to is made afresh, unless someone else has changed it.
        is_afresh = bool(target.folder and state and not state.was_edited and not self.retracts)
        lists, origin = target.meaning(in_file), ""
        if is_afresh or not (in_file or target.slot == INSIDE or is_duplicate(target.slot)):
            lists, origin = self._hidden_lists(photo, target.photo)
        branch = self._branch(photo, in_file)

        held = self._held(lists, branch)
        steps = self.merge(photo, origin or target.slot, held)
        deleted = marks.deleted(marks.unbranched(lists, branch))
        if is_duplicate(target.slot):  # what the owner deleted from it stays deleted
            new_on_original = [step.keyword for draft in earlier for step in draft.steps]
            deleted = [keyword for keyword in deleted if not among(keyword, new_on_original)]
            steps = [step for step in steps if step.removes or not among(step.keyword, deleted)]
        keywords = apply(fields.keywords_of(lists, branch), steps)
        cleared = [k for k in fields.half_deleted(lists, branch) if self._is_rejected(photo, k)]
        is_misplaced = marks.branch_of(lists) != branch and any(map(_is_unconfirmed, keywords))
        if in_file:
            is_uneven = bool(cleared) or lists != in_file
        else:  # darktable sees retag's keywords inside a photo only if its sidecar has them too
            is_uneven = old is not None and any(photo.action(k) in STANDING for k in keywords)
        is_behind = not self.retracts and (is_misplaced or is_uneven)
        if not (steps or is_behind) or (old is None and self._needs_no_sidecar(target, steps)):
            return None

        is_noted = partial(self._notes_deletion, photo, target.slot, deleted)
        new_lists = fields.rewritten(lists, keywords, branch, is_noted)
        new_lists[xmp.WRITER] = [self.library.writer]
        inside = next((d for d in earlier if d.photo is photo and d.target.slot == INSIDE), None)
        if target.slot in (FULL, SHORT) and (xmp.EMBEDDED in lists or not target.photo.sidecar):
            is_inside = origin == INSIDE and not (inside or target.photo.sidecar)
            in_photo = lists if is_inside else self._inside(photo, inside)
            new_lists[xmp.EMBEDDED] = [reading.embedded_mark(in_photo)]
        removed = [step.keyword for step in steps if step.removes] + cleared
        if (new := target.render(None if is_afresh else old, new_lists, removed)) == old:
            return None
        target.require_writable()
        told = describe(
            fields.keywords_of(in_file, branch) if is_afresh else held, keywords, cleared
        )
        written = target.lists(new)
        meant = written if xmp.EMBEDDED in new_lists else target.meaning(written)
        state = fields.file_state(written, meant, self.ledger.branch)
        return Draft(
            photo, target, old, new, held, steps, told, origin, removed, state, bool(inside)
        )

    def _held(self, lists: xmp.Lists, branch: str) -> list[Keyword]:
        """Return a file's keywords.

        For a retraction, a guess that is left in only one field counts.
        """
        held = fields.keywords_of(lists, branch)
        if self.retracts:
            guesses = marks.listed(marks.unbranched(lists, branch), xmp.UNCONFIRMED)
            left = (k for k in fields.half_deleted(lists, branch) if k in guesses)
            held += [keyword._replace(role=Role.MACHINE) for keyword in left]
        return held

    def _notes_deletion(
        self, photo: Photo, slot: str, deleted: Sequence[Keyword], keyword: Keyword
    ) -> bool:
        """Return whether a file is to name a keyword as deleted.

        A photo never does: it may be shared.
        """
        if slot == INSIDE:
            return False
        if among(keyword, deleted):
            return is_duplicate(slot) or self._is_rejected(photo, keyword)
        return photo.action(keyword) == Action.DELETED

    def _is_up_to_date(self, photo: Photo, target: Target) -> bool:
        """Return whether the ledger shows, with no look at the file, that it needs no change."""
        state = photo.files.get(target.slot)
        if not state or state.is_uneven or target.folder:
            return False
        is_misplaced = state.branch != self.ledger.branch and any(
            map(_is_unconfirmed, state.keywords)
        )
        return not is_misplaced and not self.merge(photo, target.slot, state.keywords)

    def _is_rejected(self, photo: Photo, keyword: Keyword) -> bool:
        return self.library.answer(photo.run_name, keyword) is False

    def _hidden_lists(self, photo: Photo, found: FoundPhoto) -> tuple[xmp.Lists, str]:
        """Return the fields that a run reads for the photo, and the slot that they are in."""
        paths = [self.library.source / name for name in (found.name, *found.sidecars)]
        lists = reading.read_lists(*paths) if found.stamp else {}
        return lists, next((slot for slot in MAIN_SLOTS if slot in photo.files), INSIDE)

    def _inside(self, photo: Photo, draft: Draft | None) -> xmp.Lists:
        """Return the fields that the photo itself will have, given its own draft if it has one."""
        path = self.library.source / photo.name
        return draft.target.lists(draft.new) if draft else reading.embedded_lists(path)

    def _branch(self, photo: Photo, lists: xmp.Lists) -> str:
        """Return the branch under which a file's marks are written.

        Another work folder's keywords stay under the branch that it chose.
        """
        has_foreign = any(record.action == Action.FOREIGN for record in photo.records)
        keeps_branch = xmp.WRITTEN in lists and (self.retracts or has_foreign)
        return marks.branch_of(lists) if keeps_branch else self.ledger.branch

    def _needs_no_sidecar(self, target: Target, steps: Sequence[Step]) -> bool:
        """Return whether the photo can do without a sidecar.

        A JPEG that reads its RAW's `a.xmp` needs a sidecar of its own only to lose a keyword.
        """
        raw = self.library.pictures[target.photo.name][0]
        slots = sidecars_by_slot(raw) if not self.folder else {}
        has_short = SHORT in slots or (not slots and self._new_slot(raw) == SHORT)
        removes = any(step.removes and step.action != Action.RETRACTED for step in steps)
        return raw.name != target.photo.name and has_short and not removes

    def _new_slot(self, photo: FoundPhoto) -> str:
        is_first = self.library.pictures[photo.name][0].name == photo.name
        is_short = is_first and self.has_short_name(photo) and self._may_have_short_name(photo)
        return SHORT if is_short else FULL

    def _may_have_short_name(self, photo: FoundPhoto) -> bool:
        """Return whether the photo's sidecar may be named without the photo's suffix.

        Only a RAW and its JPEG may share an `a.xmp`.
        """
        stem = photo.name.rpartition(".")[0]
        is_alone = self._stems[stem] == len(self.library.pictures[photo.name])
        return is_alone and stem not in self.library.photos

    @cached_property
    def _stems(self) -> Counter[str]:
        return Counter(name.rpartition(".")[0] for name in self.library.photos)

    def _duplicates_of(self, name: str) -> list[str]:
        folder = name.rpartition("/")[0]
        if folder not in self._duplicates:
            found = self._duplicates[folder] = defaultdict(list)
            for original, slot in _duplicates_in(self.library.source, folder, self.library.photos):
                found[original].append(slot)
        return self._duplicates[folder].get(name, [])


def _duplicates_in(source: Path, folder: str, photos: Container[str]) -> Iterator[tuple[str, str]]:
    for file in sorted(os.listdir(source / folder)):  # noqa: PTH208
        name = f"{folder}/{file}" if folder else file
        if (match := DUPLICATE.fullmatch(name)) and name[:-4] not in photos:
            yield match[1] + match[3], match[2]


def _is_unconfirmed(keyword: Keyword) -> bool:
    return keyword.role == Role.MACHINE


def describe(
    before: Sequence[Keyword], after: Sequence[Keyword], cleared: Sequence[Keyword]
) -> str:
    """Say in a few words how a file's keywords change, as in "+sea, -Animals|dog"."""
    had, has = ({keyword.path: keyword.role for keyword in side} for side in (before, after))
    signed = [("+", path) for path in has if path not in had]
    signed += [("-", k.path) for k in (*before, *cleared) if k.path not in has]
    is_confirmed = any(role == Role.OWN != had.get(path, role) for path, role in has.items())
    told = ", ".join(sign + "|".join(path) for sign, path in signed)
    return told or ("confirmed" if is_confirmed else "tidied")
