"""The owner's photos as they lie on the disk, and all that the work folder knows of them."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from retag.errors import RetagError
from retag.keywords import Keyword
from retag.photos.identity import PREFIX, image_digest
from retag.sources import mirflickr, nuswide
from retag.sources.folder import FoundPhoto, twins
from retag.sources.listing import is_text
from retag.sync.files.photo_file import PhotoFile
from retag.sync.files.sidecar import Sidecar
from retag.sync.files.targets import Target, sidecars_by_slot
from retag.sync.journal import Journal
from retag.sync.ledger import FULL, INSIDE, SHORT, Ledger, Photo
from retag.workdir.answers import NO_ANSWERS, answers_by_photo, last_vocabulary
from retag.workdir.artifacts.collection import Collection, ScannedPhoto
from retag.workdir.artifacts.features import Features
from retag.workdir.tidied import TidiedKeywords
from retag.workdir.work import Work


class OwnerFiles:
    def __init__(self, work: Work, photos: Iterable[FoundPhoto] = ()) -> None:
        self.work, self.source, self.journal = work, work.source, Journal(work.origin.root)
        self.work_root = (work.parent or work).root
        """The work folder itself, also in a dry run, whose journal is a copy."""
        self.photos = {photo.name: photo for photo in photos if is_text(photo.name)}
        self.is_given = bool(work.settings.tags or work.settings.tags_from) or is_research(work)
        """Whether the owner's keywords come from a table or the like, and not from the photos."""
        self.last_scan: dict[str, ScannedPhoto] = {}
        self.digests: dict[str, str] = {}
        """The digest of each picture, by its photo's name in the last run."""
        self.run = ""
        """The fingerprint of the last run's photos."""
        with suppress(RetagError), work.open(Collection) as collection:
            self.last_scan = collection.photos()
        with suppress(RetagError), work.open(Features) as features:
            missing = {name: seen.digest for name, seen in features.missing().items()}
            self.digests, self.run = missing | features.digests(), features.fingerprint
        self.read_decisions()

    def read_decisions(self) -> None:
        """Read the owner's answers and tidying, which go by the photos' names in the last run."""
        self.answers, self.tidied = answers_by_photo(self.work), TidiedKeywords(self.work)
        self._vocabulary = last_vocabulary(self.work)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger.read(self.journal.root)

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

    def add_absent(self, names: Iterable[str]) -> None:
        """Count these photos in, though they may have no file."""
        self.photos |= {name: FoundPhoto(name) for name in names if name not in self.photos}
        vars(self).pop("pictures", None)

    def is_first(self, photo: FoundPhoto) -> bool:
        """Return whether an `a.xmp` would be this photo's. A RAW has it before its JPEG."""
        return self.pictures[photo.name][0].name == photo.name

    def sidecar_slots(self, photo: FoundPhoto) -> list[str]:
        return [slot for slot in sidecars_by_slot(photo) if slot != SHORT or self.is_first(photo)]

    def target(self, photo: FoundPhoto, slot: str) -> Target:
        """Return the file in one of a photo's slots, under the name that it has or would get."""
        if slot == INSIDE:
            return PhotoFile(self.source, photo, slot, photo.name)
        (stem, _, suffix), kind = photo.name.rpartition("."), slot.partition("@")[0]
        usual = {FULL: photo.name, SHORT: stem}.get(kind, f"{stem}{kind}.{suffix}")
        return Sidecar(self.source, photo, slot, sidecars_by_slot(photo).get(slot, f"{usual}.xmp"))

    def scanned(self, photo: Photo) -> ScannedPhoto | None:
        return self.last_scan.get(photo.run_name) or self.last_scan.get(photo.name)

    def answer(self, photo: Photo, keyword: Keyword) -> bool | None:
        return self.answers.get(photo.run_name, NO_ANSWERS).of(keyword)

    def is_rejected(self, photo: Photo, keyword: Keyword) -> bool:
        return self.answer(photo, keyword) is False

    def tag_name(self, keyword: Keyword) -> str:
        column = self._vocabulary.column(keyword)
        return keyword.text if column is None else self._vocabulary.names[column]

    def picture_digest(self, photo: Photo) -> str:
        """Return the digest of a photo's picture in the last run, or "" if that took none."""
        return digest if (digest := self.digests.get(photo.run_name, "")).startswith(PREFIX) else ""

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


def is_research(work: Work) -> bool:
    """Return whether the source is MIRFlickr or NUS-WIDE, of which a run reads no XMP."""
    return mirflickr.inner_folder(work.source) is not None or nuswide.is_nuswide(work.source)
