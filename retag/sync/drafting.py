"""Works out which files an export changes, and their new contents. Nothing here writes."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from posixpath import dirname, join

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role, among
from retag.photos.metadata import marks, reading, xmp
from retag.sources.folder import FoundPhoto
from retag.sync.files import fields
from retag.sync.files.photo_file import can_embed
from retag.sync.files.targets import CHANGED_MEANWHILE, Original, Target, sidecars_by_slot
from retag.sync.ledger import FULL, INSIDE, SHORT, STANDING, Action, FileState, Photo, is_duplicate
from retag.sync.library import OwnerFiles
from retag.sync.merge import Merge, Step, apply, record_steps

_DUPLICATE = re.compile(r"(.+)(_\d{2,})(\.[^./]+)\.xmp", re.IGNORECASE)
"""darktable's name for the sidecar of a duplicate: `a_01.jpg.xmp`, beside `a.jpg`."""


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

    @property
    def removes(self) -> list[Keyword]:
        return [step.keyword for step in self.steps if step.removes]

    def record(self, round_: int) -> None:
        """Put what it does into its photo's records."""
        self.photo.inherit(self.origin, self.target.slot)
        record_steps(self.photo, self.target.slot, self.held, self.steps, round_)


@dataclass
class Drafter:
    library: OwnerFiles
    merge: Merge
    folder: str
    """That of `--to`."""
    embeds: Callable[[Photo], bool] = lambda photo: False
    has_short_name: Callable[[FoundPhoto], bool] = lambda photo: False
    retracts: bool = False
    """Then no sidecar is made, and each file keeps its branch."""

    def slots(self, photo: Photo) -> list[str]:
        """Return the slots that hold a photo's keywords, or are to: the photo itself first."""
        found = self.library.photos[photo.name]
        if self.folder:
            was_short = f"{SHORT}@{self.folder}" in photo.files
            return [f"{SHORT if was_short else self._new_slot(found)}@{self.folder}"]
        slots = self.library.sidecar_slots(found)
        if SHORT in slots and not self._may_have_short_name(found):
            slots.remove(SHORT)
        if self.embeds(photo) and can_embed(self.library.source / photo.name):
            slots.insert(0, INSIDE)
        elif not slots and not self.retracts:
            slots = [self._new_slot(found)]
        return slots + self._duplicates.get(photo.name, [])

    def draft(self, photo: Photo, target: Target, earlier: Sequence[Draft]) -> Draft | None:
        """Return the change to one file, if it needs any. `earlier` are those to its picture."""
        library, slot, known = self.library, target.slot, photo.files.get(target.slot)
        if known and not target.folder and self._is_up_to_date(photo, slot, known):
            return None
        old = target.read()
        in_file = target.lists(old)
        is_changed = known and not target.is_same_file(known.stamp)
        is_unlisted = slot in (FULL, SHORT) and target.name not in target.photo.sidecars
        if (is_changed and not target.folder) or (is_unlisted and old is not None):
            raise UnreadablePhoto(CHANGED_MEANWHILE)
        if self.retracts and not in_file:
            return None
        # A copy under --to is made afresh, unless someone else has changed it.
        is_afresh = bool(target.folder and known and not known.was_edited and not self.retracts)
        lists, origin = target.meaning(in_file), ""
        if is_afresh or not (in_file or slot == INSIDE or is_duplicate(slot)):
            # It starts from the fields that a run reads for the photo.
            paths = [library.source / name for name in (photo.name, *target.photo.sidecars)]
            lists = reading.read_lists(*paths) if target.photo.stamp else {}
            origin = photo.main_slot or INSIDE
        # Another work folder's keywords stay under the branch that it chose.
        keeps_branch = xmp.WRITTEN in in_file and (self.retracts or photo.keywords(Action.FOREIGN))
        branch = marks.branch_of(in_file) if keeps_branch else library.ledger.branch

        plain, had = marks.unbranched(lists, branch), fields.keywords_of(lists, branch)
        held, half_deleted = had, fields.half_deleted(lists, branch)
        if self.retracts:  # a guess that is left in only one field must go too
            guesses = marks.listed(plain, xmp.UNCONFIRMED)
            held = had + [keyword.as_guess() for keyword in half_deleted if keyword in guesses]
        steps, deleted = self.merge(photo, origin or slot, held), marks.deleted(plain)
        if is_duplicate(slot):  # what the owner deleted from it stays deleted
            new_on_original = [step.keyword for draft in earlier for step in draft.steps]
            deleted = [keyword for keyword in deleted if not among(keyword, new_on_original)]
            steps = [step for step in steps if step.removes or not among(step.keyword, deleted)]
        keywords = apply(had, steps)
        cleared = [keyword for keyword in half_deleted if library.is_rejected(photo, keyword)]
        is_misplaced = marks.branch_of(lists) != branch and any(k.is_guess for k in keywords)
        if in_file:
            is_uneven = bool(cleared) or lists != in_file
        else:  # darktable sees retag's keywords inside a photo only if its sidecar has them too
            is_uneven = old is not None and any(photo.action(k) in STANDING for k in keywords)
        is_behind = not self.retracts and (is_misplaced or is_uneven)
        if not (steps or is_behind) or (old is None and self._needs_no_sidecar(target, steps)):
            return None

        def notes_deletion(keyword: Keyword) -> bool:
            if slot == INSIDE:  # a photo may be shared, so it never names what was deleted
                return False
            if among(keyword, deleted):
                return is_duplicate(slot) or library.is_rejected(photo, keyword)
            return photo.action(keyword) == Action.DELETED

        new_lists = fields.rewritten(lists, keywords, branch, notes_deletion)
        new_lists[xmp.WRITER] = [library.writer]
        inside = next((d for d in earlier if d.photo is photo and d.target.slot == INSIDE), None)
        if slot in (FULL, SHORT) and (xmp.EMBEDDED in lists or not target.photo.sidecar):
            in_photo = inside.target.lists(inside.new) if inside else lists
            if not inside and (origin != INSIDE or target.photo.sidecar):
                in_photo = reading.embedded_lists(target.photo_path)
            new_lists[xmp.EMBEDDED] = [reading.embedded_mark(in_photo)]
        gone = [step.keyword for step in steps if step.removes] + cleared
        if (new := target.render(None if is_afresh else old, new_lists, gone)) == old:
            return None
        target.require_writable()
        shown = fields.keywords_of(in_file, branch) if is_afresh else held
        written, told = target.lists(new), describe(shown, keywords, cleared)
        meant = written if xmp.EMBEDDED in new_lists else target.meaning(written)
        state = fields.file_state(written, meant, library.ledger.branch)
        return Draft(photo, target, old, new, held, steps, told, origin, gone, state, bool(inside))

    def _is_up_to_date(self, photo: Photo, slot: str, known: FileState) -> bool:
        """Return whether the ledger shows, with no look at the file, that it needs no change."""
        has_guesses = any(keyword.is_guess for keyword in known.keywords)
        is_misplaced = has_guesses and known.branch != self.library.ledger.branch
        return not (known.is_uneven or is_misplaced or self.merge(photo, slot, known.keywords))

    def _needs_no_sidecar(self, target: Target, steps: Sequence[Step]) -> bool:
        """Return whether it is for a JPEG that reads its RAW's `a.xmp`, and loses no keyword."""
        raw = self.library.pictures[target.photo.name][0]
        slots = sidecars_by_slot(raw) if not self.folder else {}
        has_short = SHORT in slots or (not slots and self._new_slot(raw) == SHORT)
        removes = any(step.removes and step.action != Action.RETRACTED for step in steps)
        return raw.name != target.photo.name and has_short and not removes

    def _new_slot(self, photo: FoundPhoto) -> str:
        is_wanted = self.library.is_first(photo) and self.has_short_name(photo)
        return SHORT if is_wanted and self._may_have_short_name(photo) else FULL

    def _may_have_short_name(self, photo: FoundPhoto) -> bool:
        """Return whether `a.xmp` can be the photo's. Only a RAW and its JPEG may share one."""
        stem = photo.name.rpartition(".")[0]
        is_alone = self._stems[stem] == len(self.library.pictures[photo.name])
        return is_alone and stem not in self.library.photos

    @cached_property
    def _stems(self) -> Counter[str]:
        return Counter(name.rpartition(".")[0] for name in self.library.photos)

    @cached_property
    def _duplicates(self) -> dict[str, list[str]]:
        """The slots of each photo's duplicates."""
        photos, slots = self.library.photos, defaultdict(list)
        for folder in set(map(dirname, photos)):
            for file in sorted(os.listdir(self.library.source / folder)):  # noqa: PTH208
                if (match := _DUPLICATE.fullmatch(file)) and join(folder, file[:-4]) not in photos:
                    slots[join(folder, match[1] + match[3])].append(match[2])
        return slots


def describe(before: list[Keyword], after: list[Keyword], cleared: Sequence[Keyword] = ()) -> str:
    """Say in a few words how a file's keywords change, as in "+sea, -Animals|dog"."""
    had, has = ({keyword.path: keyword.role for keyword in side} for side in (before, after))
    signed = [("+", path) for path in has if path not in had]
    signed += [("-", k.path) for k in (*before, *cleared) if k.path not in has]
    is_confirmed = any(role == Role.OWN != had.get(path, role) for path, role in has.items())
    told = ", ".join(sign + "|".join(path) for sign, path in signed)
    return told or ("confirmed" if is_confirmed else "tidied")
