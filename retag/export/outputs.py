"""Guards the owner's files against being given as the place for an output."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from retag.errors import RetagError, UsageError
from retag.photos.metadata.takeout import json_names
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.settings import PATHS
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.outputs import FILE as OUTPUTS_FILE
from retag.workdir.work import Work


def check_output(work: Work, path: Path) -> None:
    """Refuse to write over a photo, a sidecar, a file that the run reads, or the work folder's."""
    kinds = PHOTO_SUFFIXES | {".xmp", ".h5", ".sqlite", ".db", ".lrcat"}
    reserved = [work.root / name for name in (TABLE_FILE, SETTINGS_FILE, OUTPUTS_FILE)]
    reserved += (Path(given) for name in PATHS if (given := getattr(work.settings, name)))
    is_reserved = path.resolve() in map(Path.resolve, reserved) or path.suffix.lower() in kinds
    if is_reserved or (path.is_file() and any(map(path.samefile, _read_by_run(work, reserved)))):
        raise UsageError(f"retag does not write to {path}, lest a photo or its data be lost")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")


def _read_by_run(work: Work, given: list[Path]) -> Iterator[Path]:
    """Yield the files from which a run takes anything, other than the photos."""
    files = list(given)
    with suppress(RetagError):  # the source may be away
        listing = work.listing
        files += listing.tags.files() if listing.tags else ()
        for photo in listing.photos:
            if photo.sidecar_stamp:
                file = listing.root / photo.name
                files += (listing.root / name for name in photo.sidecars)
                files += map(file.with_name, json_names(file.name))
    yield from filter(Path.exists, files)
