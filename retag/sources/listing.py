"""Which photos a source holds, whatever its layout."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from retag.errors import RetagError, some_of
from retag.settings import Settings
from retag.sources import mirflickr, nuswide
from retag.sources.features_file import read_names
from retag.sources.folder import FoundPhoto, find_photos, stamp

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Listing:
    root: Path
    layout: Literal["folder", "mirflickr", "nuswide"]
    photos: list[FoundPhoto]
    """With --features, the photos that it names. The stamp of one that has no file is empty."""

    def tag_stamps(self) -> object:
        """Changes when the files that hold the photos' tags do."""
        lists = nuswide.nuswide_files(self.root) if self.layout == "nuswide" else []
        return [photo[2:] for photo in self.photos], [stamp(path) for path in lists]


def list_collection(settings: Settings) -> Listing:
    """Costs a `stat` for each file, and reads no photo."""
    root = Path(settings.source or "")
    if not root.is_dir():
        raise RetagError(f"the photos are no longer in {root}; give `retag run` their new folder")
    brought = Path(settings.features) if settings.features else None
    names = read_names(brought) if brought and not is_word_count_file(brought) else None
    layout: Literal["folder", "mirflickr", "nuswide"]
    if (inner := mirflickr.inner_folder(root)) is not None:
        layout, photos = "mirflickr", mirflickr.list_mirflickr(root, inner, names)
    elif nuswide.is_nuswide(root):
        if names is None:
            names = list(nuswide.read_nuswide(root, settings.sample, settings.seed))
        layout = "nuswide"
        photos = [FoundPhoto(n, "" if brought else stamp(root / n), None, "") for n in names]
    else:
        layout, photos = "folder", find_photos(root)
        if names is not None:
            on_disk = {photo.name: photo for photo in photos}
            photos = [on_disk.get(name, FoundPhoto(name, "", None, "")) for name in names]
    if odd := {photo.name for photo in photos if not _is_text(photo.name)}:
        log.warning(
            "Skipped photos whose names are not UTF-8: %s", some_of(map(ascii, sorted(odd)))
        )
        photos = [photo for photo in photos if photo.name not in odd]
    if not photos:
        raise RetagError(f"there are no photos in {brought or root}")
    return Listing(root, layout, photos)


def is_word_count_file(path: Path) -> bool:
    """Whether `path` is the published word counts of NUS-WIDE, and not an .npz."""
    return path.match(nuswide.WORD_COUNTS)


def _is_text(name: str) -> bool:
    return name.isascii() or name.encode(errors="replace").decode() == name
