"""The owner's photos as they lie on the disk, and what the last run knew of them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath

from retag.keywords import Keyword
from retag.photos.identity import PREFIX, image_digest
from retag.sources.folder import FoundPhoto, twins
from retag.sync.files.targets import sidecars_by_slot
from retag.sync.ledger import SHORT, Ledger, Photo
from retag.workdir.artifacts.collection import ScannedPhoto
from retag.workdir.tidied import TidiedKeywords


@dataclass
class OwnerFiles:
    work_root: Path
    """The work folder itself, also in a dry run."""
    source: Path
    photos: dict[str, FoundPhoto]
    last_scan: Mapping[str, ScannedPhoto]
    is_given: bool
    """Whether the owner's keywords come from a table or the like, and not from the photos."""
    run: str
    """The fingerprint of the last run's photos."""
    digests: Mapping[str, str]
    """The digest of each picture, by its photo's name in the last run."""
    answered: Container[str]
    """The photos that have answers, by those names."""
    answer: Callable[[str, Keyword], bool | None]
    tag_name: Callable[[Keyword], str]
    tidied: TidiedKeywords

    @cached_property
    def writer(self) -> str:
        """Tells this work folder's marks from those of another, and gives nothing away."""
        return hashlib.sha256(os.fsencode(self.work_root.resolve())).hexdigest()[:12]

    @cached_property
    def pictures(self) -> dict[str, list[FoundPhoto]]:
        """For each photo, all those of its picture. A RAW comes before its JPEG."""
        groups: defaultdict[int, list[FoundPhoto]] = defaultdict(list)
        of_photos = twins(list(self.photos))
        for index, (photo, picture) in enumerate(zip(self.photos.values(), of_photos, strict=True)):
            groups[picture].insert(len(groups[picture]) if index == picture else 0, photo)
        return {photo.name: group for group in groups.values() for photo in group}

    def add_photos(self, photos: Iterable[FoundPhoto]) -> None:
        self.photos |= {photo.name: photo for photo in photos if photo.name not in self.photos}
        vars(self).pop("pictures", None)

    def sidecar_slots(self, photo: FoundPhoto) -> list[str]:
        """Return the slots of a photo's sidecars.

        The `a.xmp` of a RAW and its JPEG is the RAW's.
        """
        is_first = self.pictures[photo.name][0].name == photo.name
        return [slot for slot in sidecars_by_slot(photo) if is_first or slot != SHORT]

    def scanned(self, photo: Photo) -> ScannedPhoto | None:
        return self.last_scan.get(photo.run_name) or self.last_scan.get(photo.name)

    def picture_digest(self, run_name: str) -> str:
        """Return the digest of a photo's picture in the last run, or "" if that took none."""
        return digest if (digest := self.digests.get(run_name, "")).startswith(PREFIX) else ""

    def shows_other_picture(self, name: str, digest: str) -> bool:
        """Return whether a file is known not to have the picture of this digest."""
        with suppress(OSError):
            return digest.startswith(PREFIX) and image_digest(self.source / name) != digest
        return False

    def inode(self, name: str) -> int:
        with suppress(OSError):
            return os.stat(f"{self.source}/{name}").st_ino  # noqa: PTH116 (several times as fast)
        return 0


def is_touched(found: FoundPhoto, scanned: ScannedPhoto) -> bool:
    """Return whether a photo or its sidecars have changed since a run read them."""
    return (found.stamp, found.sidecar_stamp) != (scanned.stamp, scanned.sidecar_stamp)


def follow_renamed_photos(library: OwnerFiles, ledger: Ledger) -> set[Photo]:
    """Give the ledger's photos their present names. Returns those that it has changed.

    A renamed photo keeps its file's number on the drive, which a backup copy does not. One that
    was edited too is known by its picture.
    """
    is_new_run, ledger.run = ledger.run != library.run, library.run
    changed = set()
    for photo in (photo for photo in ledger.photos.values() if photo.run_name != photo.name):
        # A run that was cut off may have moved the answers to the new name, and nothing else.
        if is_new_run if photo.name in library.digests else photo.name in library.answered:
            photo.run_name = photo.name
            changed.add(photo)
    tracked = {photo.run_name for photo in ledger.photos.values()}
    stamps = {name: read.stamp for name, read in library.last_scan.items() if name not in tracked}
    for name, photo in ledger.by_name.items():
        stamps[name] = photo.stamp or getattr(library.scanned(photo), "stamp", "")
    unchanged = {name for name, found in library.photos.items() if stamps.get(name) == found.stamp}
    displaced = sorted(name for name in stamps.keys() - unchanged if stamps[name])
    arrived = {name: library.photos[name] for name in library.photos.keys() - unchanged}
    by_stamp = defaultdict(list)
    for found in arrived.values():
        by_stamp[found.stamp].append(found.name)

    moves: dict[str, Photo] = {}
    by_picture = _ByPicture(library, [name for name in sorted(arrived) if name not in stamps])
    for name in displaced:
        known, alike = ledger.by_name.get(name), by_stamp.get(stamps[name], [])
        if known and known.inode:
            alike = [new for new in alike if library.inode(new) == known.inode]
            if not alike and name not in library.photos:
                alike = by_picture.edited_copies(known)
        elif not alike and name not in library.photos and name in library.answered:
            alike = by_picture.edited_copies(Photo(0, name, name, stamps[name]))
        elif len(alike) > 1:
            alike = [new for new in alike if PurePosixPath(new).name == PurePosixPath(name).name]
        if len(alike) == 1 and alike[0] not in moves:
            moves[alike[0]] = ledger.track(name)
    for photo in moves.values():
        del ledger.by_name[photo.name]
    for name, photo in moves.items():
        if overwritten := ledger.by_name.get(name):
            overwritten.name = ""
            changed.add(overwritten)
        photo.name, ledger.by_name[name] = name, photo
    return changed | set(moves.values())


class _ByPicture:
    """Finds new files by the digests of their pictures, which are read only if one is asked for."""

    def __init__(self, library: OwnerFiles, names: list[str]) -> None:
        self._library, self._names = library, names

    @cached_property
    def _files(self) -> defaultdict[str, list[str]]:
        files = defaultdict(list)
        for name in self._names:
            with suppress(OSError):
                files[image_digest(self._library.source / name)].append(name)
        return files

    def edited_copies(self, photo: Photo) -> list[str]:
        """Return the files that have the photo's picture and may be that photo.

        A file of the same size and another number is a backup, and the photo itself is away.
        """
        library, size = self._library, photo.stamp.partition(":")[0]
        if not (digest := library.picture_digest(photo.run_name)):
            return []
        return [
            name
            for name in self._files[digest]
            if library.photos[name].stamp.partition(":")[0] != size
            or library.inode(name) == photo.inode
        ]
