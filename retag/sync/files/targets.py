"""What a sidecar and a photo's file have in common: how each is replaced, whole or not at all."""

import os
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata import xmp
from retag.sources.folder import FoundPhoto, stamp
from retag.sync.files.formats.splices import Splice
from retag.sync.ledger import FULL, SHORT, file_stamp
from retag.system.atomic import draft_of

CHANGED_MEANWHILE = "another program changed it meanwhile; try again"


class Original(NamedTuple):
    """What makes an undoing exact: all that a save changed, besides the file's keywords."""

    picture: str
    """The digest of the photo's picture; or where that would cost a read, the photo's stamp."""
    modified: int | None
    """The file's time in nanoseconds. A new sidecar had none."""
    digest: str = ""
    """Of the whole photo."""
    splices: Sequence[Splice] = ()
    """They turn the photo as it was written into the one that it replaced."""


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
    def _make(self, new: bytes, undone: Sequence[Original]) -> int | None:
        """Write the successor, and return its time if that is not the present."""

    @abstractmethod
    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether a change to another of the photo's files forbids writing this one."""

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        """Return its fields as a run takes them."""
        return lists

    def stamp(self, listed: str | None = None) -> str:
        """Changes when its keywords may have. `listed` is the stamp of the file alone, if known."""
        return stamp(self.path) if listed is None else listed

    def is_same_file(self, earlier_stamp: str) -> bool:
        return stamp(self.path) == file_stamp(earlier_stamp)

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
        modified = self._make(new, undone)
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

    def discard_successor(self) -> None:
        with suppress(OSError):
            self.successor.unlink()


def sidecars_by_slot(photo: FoundPhoto) -> dict[str, str]:
    """Return the names of the sidecars that a photo has, the one that wins first."""
    stem = photo.name.rpartition(".")[0]
    return {SHORT if name[:-4] == stem else FULL: name for name in photo.sidecars}


def _hide_like(sidecar: Path, photo: Path) -> None:
    """Bar those who may not read a photo from the copy of its captions and keywords."""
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
