"""The files that hold a photo's keywords: sidecars and the photo itself, behind one interface."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata import reading, xmp
from retag.photos.metadata.facts import read_facts
from retag.sources.folder import FoundPhoto, stamp
from retag.sync.files import documents, embedding, new_sidecar, photo_copy
from retag.sync.files.formats.splices import Splice
from retag.sync.files.photo_copy import Original
from retag.sync.ledger import FULL, INSIDE, SHORT
from retag.system.atomic import draft_of

DUPLICATE = re.compile(r"(.+)(_\d{2,})(\.[^./]+)\.xmp", re.IGNORECASE)
"""darktable's name for the sidecar of a duplicate: `a_01.jpg.xmp`, beside `a.jpg`."""
CHANGED_MEANWHILE = "another program changed it meanwhile; try again"


@dataclass
class Target(ABC):
    """A file's *content* is the part of it that retag may change, as bytes."""

    source: Path
    photo: FoundPhoto
    slot: str
    name: str
    """Its path from the photos' folder, or from that of `--to`."""
    scanned_stamp: str = ""
    """The photo's stamp when a run last read it."""
    original: Original | None = None
    """What `prepare` has noted."""

    @property
    def folder(self) -> str:
        return self.slot.partition("@")[2]

    @cached_property
    def path(self) -> Path:
        return (Path(self.folder) if self.folder else self.source) / self.name

    @cached_property
    def photo_path(self) -> Path:
        return self.source / self.photo.name

    @cached_property
    def real_path(self) -> Path:
        """Where it is written, so that a link stays a link."""
        return self.path.resolve() if self.path.is_symlink() else self.path

    @cached_property
    def successor(self) -> Path:
        """The hidden file in which its new content is prepared."""
        return draft_of(self.real_path)

    @abstractmethod
    def read(self) -> bytes | None:
        """Return its content, or None if there is no such file."""

    @abstractmethod
    def lists(self, content: bytes | None) -> xmp.Lists:
        """Return the keyword fields in a content."""

    @abstractmethod
    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        """Return the content with these fields, and with the `gone` keywords in no other field."""

    @abstractmethod
    def prepare(self, new: bytes, picture: str) -> None:
        """Note what an undoing of this content will need. `picture` is its digest, if known."""

    @abstractmethod
    def _make(self, successor: Path, new: bytes, undone: Sequence[Original]) -> int | None:
        """Write the whole file as it is to be, and return its time if that is not the present."""

    @abstractmethod
    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether another of the photo's files has changed so that this one must not be
        written.
        """

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        """Return its fields as a run takes them."""
        return lists

    def stamp(self, listed: str | None = None) -> str:
        """Changes when its keywords may have. `listed` is the stamp of the file alone, if known."""
        return stamp(self.path) if listed is None else listed

    def require_writable(self) -> None:
        """Raise UnreadablePhoto if the file is read-only, which the system does not tell root."""
        with suppress(FileNotFoundError):
            if not self.path.stat().st_mode & 0o222 or not os.access(self.path, os.W_OK):
                raise UnreadablePhoto("it is read-only")

    def stage(self, new: bytes, undone: Sequence[Original]) -> None:
        """Write the successor. `undone` are the saves that it takes back, the latest first."""
        successor = self.successor
        if self.folder:
            successor.parent.mkdir(parents=True, exist_ok=True)
        modified = self._make(successor, new, undone)
        if self.path.exists():
            _take_owner(successor, self.path)
            written = successor.stat()
            shutil.copystat(self.path, successor)
            modified = written.st_mtime_ns if modified is None else modified
            os.utime(successor, ns=(written.st_atime_ns, modified))
        elif not self.folder:
            _take_owner(successor, self.photo_path)
            _hide_like(successor, self.photo_path)

    def commit(self, old: bytes | None, before: str, deletes: bool) -> str:
        """Put the successor in the file's place, or delete the file. Returns its new stamp.

        It must still have the content `old` and the stamp `before`.
        """
        written = self.stamp(stamp(self.successor))
        if stamp(self.path) != before or self.read() != old or self._is_overtaken(old):
            raise UnreadablePhoto(CHANGED_MEANWHILE)
        if deletes:
            self.path.unlink()
        else:
            self.successor.replace(self.real_path)
        return written


class Sidecar(Target):
    def read(self) -> bytes | None:
        return xmp.read_sidecar(self.path) if os.path.lexists(self.path) else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return _sidecar_lists(content) if content else {}

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        return reading.with_later_edits(lists, self.photo_path)

    def stamp(self, listed: str | None = None) -> str:
        return f"{super().stamp(listed)} {self.photo.stamp}"

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        return documents.edited(content or self.first_content(), lists, gone)

    def first_content(self) -> bytes:
        """Return what it starts from if it is new: all that it would otherwise hide."""
        hidden = self.photo.sidecar and xmp.read_sidecar(self.source / self.photo.sidecar)
        return hidden or new_sidecar.from_photo(self.photo_path)

    def prepare(self, new: bytes, picture: str) -> None:
        modified = self.path.stat().st_mtime_ns if self.path.exists() else None
        self.original = Original(picture or self.photo.stamp, modified)

    def _make(self, successor: Path, new: bytes, undone: Sequence[Original]) -> int | None:
        successor.write_bytes(new)
        return undone[-1].modified if undone else None

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether the photo has changed since its new sidecar was drafted.

        A new sidecar has a copy of its photo's metadata.
        """
        return old is None and stamp(self.photo_path) != self.photo.stamp


class PhotoFile(Target):
    """A photo with no capture date keeps its file's time, which is the only date that it has.

    It then grows with each write, so that backups and retag itself see the change by its size.
    """

    def read(self) -> bytes | None:
        return embedding.read_fields(self.path).encode() if self.path.exists() else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return _photo_lists(content) if content else {}

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        if content is None:
            raise UnreadablePhoto("it is not there")
        return embedding.Fields.decode(content).edited(lists, gone).encode()

    def splices(self, new: bytes) -> list[Splice]:
        """Return the changes to its bytes. Raises UnreadablePhoto if more would change."""
        sizes = (int(known.partition(":")[0] or 0) for known in (self.stamp(), self.scanned_stamp))
        least_size = 0 if self._is_dated else max(sizes) + 1
        return photo_copy.splices_for(self.path, embedding.Fields.decode(new), least_size)

    def prepare(self, new: bytes, picture: str) -> None:
        self.original = photo_copy.original_of(self.path, self.splices(new))

    def _make(self, successor: Path, new: bytes, undone: Sequence[Original]) -> int | None:
        if undone and (whole := photo_copy.restored(self.path, undone)):
            successor.write_bytes(whole)
            return undone[-1].modified
        photo_copy.write_copy(self.path, successor, self.splices(new), embedding.Fields.decode(new))
        if self.original and not photo_copy.restored(successor, [self.original]):
            raise UnreadablePhoto(CHANGED_MEANWHILE)  # it differs outside the splices
        return None if self._is_dated else self.path.stat().st_mtime_ns

    @cached_property
    def _is_dated(self) -> bool:
        return read_facts(self.path).time is not None

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether the photo has gained a sidecar meanwhile.

        A sidecar that has just appeared would hide the new keywords.
        """
        is_listed = FULL in sidecars_by_slot(self.photo)
        return not is_listed and target_at(self.source, self.photo, FULL).path.exists()


@lru_cache(maxsize=8)
def _sidecar_lists(content: bytes) -> xmp.Lists:
    return reading.document_lists(xmp.parse(content, "it"))


@lru_cache(maxsize=8)
def _photo_lists(content: bytes) -> xmp.Lists:
    return reading.lists_in(embedding.Fields.decode(content).embedded())


def target_at(source: Path, photo: FoundPhoto, slot: str) -> Target:
    """Return the file in one of a photo's slots, under the name that it has or would get."""
    if slot == INSIDE:
        return PhotoFile(source, photo, slot, photo.name)
    (stem, _, suffix), kind = photo.name.rpartition("."), slot.partition("@")[0]
    usual = {FULL: f"{photo.name}.xmp", SHORT: f"{stem}.xmp"}.get(
        kind, f"{stem}{kind}.{suffix}.xmp"
    )
    return Sidecar(source, photo, slot, sidecars_by_slot(photo).get(slot, usual))


def sidecars_by_slot(photo: FoundPhoto) -> dict[str, str]:
    """Return the names of the sidecars that a photo has, the one that wins first."""
    stem = photo.name.rpartition(".")[0]
    return {SHORT if name[:-4] == stem else FULL: name for name in photo.sidecars}


def is_same_file(stamp_: str, other: str) -> bool:
    """Return whether two stamps agree on the file itself.

    That of a sidecar also has its photo's.
    """
    return stamp_.partition(" ")[0] == other.partition(" ")[0]


def _hide_like(sidecar: Path, photo: Path) -> None:
    """Make the sidecar as private as its photo.

    Those who may not read a photo may not read the copy of its captions and keywords either.
    """
    with suppress(OSError):  # some file systems have no permissions
        readers = photo.stat().st_mode
        barred = sum(everyone for everyone in (0o070, 0o007) if not readers & everyone)
        if barred:
            sidecar.chmod(sidecar.stat().st_mode & ~barred)


def _take_owner(path: Path, model: Path) -> None:
    """Give the file the owner and group of `model`, as far as that is allowed.

    Only root may give a file away. Anyone may give it a group of their own.
    """
    with suppress(OSError):
        wanted, now = model.stat(), path.stat()
        if (wanted.st_uid, wanted.st_gid) != (now.st_uid, now.st_gid):  # never so on Windows
            os.chown(path, -1, wanted.st_gid)
            os.chown(path, wanted.st_uid, -1)
