"""What has changed in a photo's files since retag last saw them."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from operator import lt

from retag.errors import MissingExtra, UnreadablePhoto
from retag.keywords import Keyword, Role, lacking, mark
from retag.photos.metadata import marks, xmp
from retag.sources.catalogs import PROGRAMS
from retag.sync.files.fields import file_state
from retag.sync.files.targets import Target, sidecars_by_slot
from retag.sync.journal import digest
from retag.sync.ledger import INSIDE, MAIN_SLOTS, FileState, Ledger, Photo, file_stamp, times_in
from retag.sync.library import OwnerFiles

UNKNOWN = FileState(())
"""The earlier state of a file or an entry that retag has nothing to compare with."""
Digests = Container[str]
_OVERWRITERS = [program.namespace.encode() for program in PROGRAMS if program.namespace]


@dataclass
class Difference:
    """One file, or the photo's entry in a catalogue, before and now."""

    photo: Photo
    slot: str
    """Empty for the catalogue."""
    before: FileState
    now: FileState
    lists: xmp.Lists = field(default_factory=dict)
    """Its fields, without retag's branch."""
    is_old_version: bool = False
    """Whether retag itself left it so, or it is back from a backup: then no one has edited it."""
    by_overwriter: bool = False
    """Whether it is the sidecar of a program that overwrites keywords which it has not read."""

    @property
    def came(self) -> list[Keyword]:
        is_edited = self.before is not UNKNOWN and not self.is_old_version
        return lacking(self.now.keywords, self.before.keywords) if is_edited else []

    @property
    def went(self) -> list[Keyword]:
        return [] if self.is_old_version else lacking(self.before.keywords, self.now.keywords)

    @property
    def confirmed(self) -> list[Keyword]:
        """The keywords that were marked as unconfirmed, and no longer are."""
        guesses = {mark(keyword) for keyword in self.before.keywords if keyword.is_guess}
        return [k for k in self.now.keywords if k.role == Role.OWN and mark(k) in guesses]

    @property
    def assigned(self) -> list[Keyword]:
        """The keywords that are there now, without the flat repeats of their parents."""
        return [keyword for keyword in self.now.keywords if keyword.role != Role.ANCESTOR]

    def has_entry(self, field_: xmp.Field, keyword: Keyword) -> bool:
        entries = map(marks.spelled, self.lists.get(field_, []))
        return not marks.spellings(keyword).isdisjoint(entries)


def look_at_files(
    library: OwnerFiles, photo: Photo, ours: Digests = (), copies: Sequence[str] = ()
) -> Iterator[Difference]:
    """Read the files of a photo that have changed, and put their new states into the ledger.

    `ours` has the digests of those that retag has written or replaced. `copies` are the slots
    under `--to` that are to be looked at too.
    """
    found, before = library.photos[photo.name], dict(photo.files)
    sidecars = library.sidecar_slots(found)
    listed = dict(zip(sidecars_by_slot(found), found.sidecar_stamp.split(), strict=False))
    for slot in [*sidecars, INSIDE, *(slot for slot in copies if slot in before)]:
        is_hidden = slot == INSIDE and not photo.files.keys().isdisjoint(sidecars)
        if is_hidden and slot not in before:
            continue
        target = library.target(found, slot)
        stamp = found.stamp if slot == INSIDE else target.stamp(listed.get(slot))
        if slot in before and before[slot].stamp == stamp:
            continue
        with suppress(UnreadablePhoto, MissingExtra):  # the run or the export names the file
            base = before.get(slot) or _base_of_new_file(library, photo, slot, before)
            yield from _read(library.ledger, photo, target, stamp, base, ours)
    for slot in photo.files.keys() & set(MAIN_SLOTS) - {*sidecars, INSIDE}:
        del photo.files[slot]


def _base_of_new_file(
    library: OwnerFiles, photo: Photo, slot: str, before: dict[str, FileState]
) -> FileState:
    """Return the state against which a new file is compared.

    A program starts a sidecar from the keywords that it hides, which may be the last run's.
    """
    for hidden in MAIN_SLOTS[MAIN_SLOTS.index(slot) + 1 :]:
        if hidden in before:
            photo.inherit(hidden, slot)
            return before[hidden]._replace(stamp="")
    scanned, found = library.scanned(photo), library.photos[photo.name]
    is_shared = len(library.sidecar_slots(found)) < len(found.sidecars)
    if not scanned or scanned.catalogued or library.is_given or photo.files or is_shared:
        return UNKNOWN
    return FileState(tuple(scanned.keywords))


def _read(
    ledger: Ledger, photo: Photo, target: Target, stamp: str, base: FileState, ours: Digests
) -> Iterator[Difference]:
    content = target.read()
    if not (lists := target.lists(content)) and target.slot != INSIDE:
        photo.files.pop(target.slot, None)  # it says nothing of keywords, and so hides none
        return
    if (branch := marks.branch_of(lists)) and branch not in ledger.branches:
        ledger.branches.append(branch)
    meant, is_untouched = target.meaning(lists), file_stamp(base.stamp) == file_stamp(stamp)
    is_known = not is_untouched and digest(content) in ours
    is_older = any(map(lt, times_in(stamp), times_in(base.stamp)))
    was_edited = base.was_edited or not (is_known or is_untouched)
    now = file_state(lists, meant, ledger.branch)._replace(stamp=stamp, was_edited=was_edited)
    photo.files[target.slot], plain = now, marks.unbranched(meant, ledger.branch)
    by_overwriter = target.slot != INSIDE and any(name in (content or b"") for name in _OVERWRITERS)
    yield Difference(photo, target.slot, base, now, plain, is_known or is_older, by_overwriter)
