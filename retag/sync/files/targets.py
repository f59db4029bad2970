"""The files that hold a photo's keywords: sidecars and the photo itself, behind one interface."""

import os
import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword
from retag.photos.metadata import reading, xmp
from retag.sources.folder import FoundPhoto, stamp
from retag.sync.files import documents, embedding, fields, new_sidecar, photo_copy
from retag.sync.ledger import FULL, INSIDE, SHORT, FileState
from retag.system.atomic import replacing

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

    @property
    def folder(self) -> str:
        return self.slot.partition("@")[2]

    @property
    def path(self) -> Path:
        return Path(self.folder or self.source) / self.name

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
    def _make(self, successor: Path, content: bytes) -> None:
        """Write the whole file as it is to be."""

    @abstractmethod
    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether another of the photo's files has changed so that this one must not be
        written.
        """

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        """Return its fields as a run takes them."""
        return lists

    def stamp(self, own: str | None = None) -> str:
        """Changes when its keywords may have. `own` is the stamp of the file alone, if known."""
        return stamp(self.path) if own is None else own

    def state(self, lists: xmp.Lists, stamp_: str, branch: str) -> FileState:
        """Return what the ledger keeps of it when it has these fields."""
        meant = self.meaning(lists)
        is_uneven = meant != lists or bool(fields.half_deleted(meant, branch))
        keywords = tuple(fields.keywords_of(meant, branch))
        own_branch = next(iter(lists.get(xmp.BRANCH, [])), "")
        return FileState(keywords, stamp_, fields.marks_digest(lists), own_branch, is_uneven)

    def write(self, old: bytes | None, new: bytes | None) -> str:
        """Replace the content `old` with `new`, or for None delete the file. Returns its stamp.

        The file is looked at once more when its successor is on the disk, just before the rename.
        """
        path, before = self.path.resolve(), stamp(self.path)  # a link stays a link

        def require_unchanged() -> None:
            if stamp(self.path) != before or self.read() != old or self._is_overtaken(old):
                raise UnreadablePhoto(CHANGED_MEANWHILE)

        if new is None:
            require_unchanged()
            self.path.unlink()
            return ""
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path, require_unchanged) as successor:
            self._make(successor, new)
            if path.exists():
                _take_owner(successor, path)
                written = successor.stat()
                shutil.copystat(path, successor)
                os.utime(successor, ns=(written.st_atime_ns, written.st_mtime_ns))
            elif not self.folder:
                _take_owner(successor, self.source / self.photo.name)
                _hide_like(successor, self.source / self.photo.name)
            return self.stamp(stamp(successor))


class Sidecar(Target):
    def read(self) -> bytes | None:
        return xmp.read_sidecar(self.path) if os.path.lexists(self.path) else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return reading.document_lists(xmp.parse(content, "it")) if content else {}

    def meaning(self, lists: xmp.Lists) -> xmp.Lists:
        return reading.with_later_edits(lists, self.source / self.photo.name)

    def stamp(self, own: str | None = None) -> str:
        return f"{super().stamp(own)} {self.photo.stamp}"

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        return documents.edited(content or self.first_content(), lists, gone)

    def first_content(self) -> bytes:
        """Return what it starts from if it is new: all that it would otherwise hide."""
        hidden = self.photo.sidecar and xmp.read_sidecar(self.source / self.photo.sidecar)
        return hidden or new_sidecar.from_photo(self.source / self.photo.name)

    def _make(self, successor: Path, content: bytes) -> None:
        successor.write_bytes(content)

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether the photo has changed since its new sidecar was drafted.

        A new sidecar has a copy of its photo's metadata.
        """
        return old is None and stamp(self.source / self.photo.name) != self.photo.stamp


class PhotoFile(Target):
    def read(self) -> bytes | None:
        return embedding.read_fields(self.path).encode() if self.path.exists() else None

    def lists(self, content: bytes | None) -> xmp.Lists:
        return reading.lists_in(embedding.Fields.decode(content).embedded()) if content else {}

    def render(self, content: bytes | None, lists: xmp.Lists, gone: Sequence[Keyword]) -> bytes:
        if content is None:
            raise UnreadablePhoto("it is not there")
        return embedding.Fields.decode(content).edited(lists, gone).encode()

    def _make(self, successor: Path, content: bytes) -> None:
        photo_copy.write_copy(self.path, successor, embedding.Fields.decode(content))

    def _is_overtaken(self, old: bytes | None) -> bool:
        """Return whether the photo has gained a sidecar meanwhile.

        A sidecar that has just appeared would hide the new keywords.
        """
        is_listed = FULL in sidecars_by_slot(self.photo)
        return not is_listed and target_at(self.source, self.photo, FULL).path.exists()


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
        sidecar.chmod(sidecar.stat().st_mode & ~barred)


def _take_owner(path: Path, model: Path) -> None:
    """Give the file the owner and group of `model`, as far as that is allowed.

    Only root may give a file away. Anyone may give it a group of their own.
    """
    if hasattr(os, "chown") and model.exists():
        status = model.stat()
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(path, owner, status.st_gid)
