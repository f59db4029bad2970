"""The photos of a folder tree, and their sidecars."""

import logging
import os
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError
from retag.photos.metadata.takeout import json_names
from retag.photos.suffixes import HEIF_SUFFIXES, JPEG_SUFFIXES, PHOTO_SUFFIXES, RAW_SUFFIXES

log = logging.getLogger(__name__)

Entries = list[os.DirEntry[str]]

WORK_MARKER = "retag.json"
# Thumbnails, waste bins and snapshots of file servers, systems and photo programs.
_PASSED_OVER = frozenset(
    {"@eadir", "@__thumb", "thumbnails", "thumbs", "_thumbs", "__macosx", "captureone"}
    | {"#recycle", "@recycle", "$recycle.bin", "#snapshot", "@recently-snapshot"}
    | {"system volume information", "lost+found"}
)
# Folders that belong to a program, which keeps copies and previews there and allows no guests.
_PACKAGES = (
    *(".photoslibrary", ".photolibrary", ".migratedphotolibrary", "iphoto library"),
    *(".aplibrary", ".migratedaplibrary", ".lrdata", ".lrcat-data", ".lrlibrary", ".cocatalog"),
)


class FoundPhoto(NamedTuple):
    name: str
    """The path from the root, with forward slashes."""
    stamp: str = ""
    """Changes when the file does. Empty for a photo that --features names and that has no file."""
    sidecar: str | None = None
    sidecar_stamp: str = ""
    """Changes when either sidecar or Takeout's JSON does. Empty if there is none."""
    second: str | None = None
    """`a.xmp`, where there is an `a.jpg.xmp` too."""

    @property
    def sidecars(self) -> tuple[str, ...]:
        """The one that wins comes first."""
        return tuple(filter(None, (self.sidecar, self.second)))


def stamp(file: Path | os.DirEntry[str]) -> str:
    """Return a file's size and time of change; empty if it is not there."""
    try:
        status = file.stat()
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def find_photos(root: Path, unread: Counter[str] | None = None) -> list[FoundPhoto]:
    """Return every photo under `root`, by name. Costs one `stat` a photo or sidecar.

    The other files, but for sidecars, are counted into `unread` by their suffixes.
    """
    if package := next((p for p in root.resolve().parts if p.lower().endswith(_PACKAGES)), None):
        raise RetagError(
            f"{package} belongs to a photo program, and a sidecar in it could harm it; "
            "export the photos from that program to a folder, with their keywords"
        )
    found = []
    for prefix, folders, files in walk(root):
        folders[:] = filterfalse(_is_passed_over, folders)
        files = [file for file in files if file.name[0] != "."]
        sidecars = {file.name[:-4]: file for file in files if file.name[-4:].lower() == ".xmp"}
        any_case = {_split(name): file for name, file in sidecars.items()}
        photos = {file.name: file for file in files if names_a_photo(file.name)}
        jsons = {file.name: file for file in files if file.name.endswith(".json")}
        known = photos.keys() | {file.name for file in sidecars.values()}
        for file in photos.values():
            stem, suffix = _split(file.name)
            full = sidecars.get(file.name) or any_case.get((stem, suffix))
            # `a.jpg.xmp` is not the short sidecar of `a.jpg.png`, if there is an `a.jpg`.
            beside = list(filter(None, [full, None if stem in photos else sidecars.get(stem)]))
            first, second, *_ = [prefix + sidecar.name for sidecar in beside] + [None, None]
            if jsons and (takeout := next(filter(jsons.get, json_names(file.name)), None)):
                beside.append(jsons[takeout])
                known.add(takeout)
            stamps = " ".join(map(stamp, beside))
            found.append(FoundPhoto(prefix + file.name, stamp(file), first, stamps, second))
        if unread is not None:
            unread.update(_split(file.name)[1] for file in files if file.name not in known)
    return sorted(found)


def photo_in_work_folder(work: Path) -> str | None:
    """Return the name of a photo there, other than the figures that retag draws."""
    for folder, _, files in os.walk(work):
        for name in files:
            is_figure = Path(folder).name == "results" and name.endswith(".png")
            if names_a_photo(name) and not is_figure and name[0] != ".":
                return Path(folder, name).relative_to(work).as_posix()
    return None


def twins(names: Sequence[str]) -> list[int]:
    """Return, for each photo, the index of the one that stands for its picture.

    That is the camera's JPEG or HEIC for a RAW of the same name and folder; else the photo itself.
    """
    parts = [_split(name) for name in names]
    finished = JPEG_SUFFIXES | HEIF_SUFFIXES
    developed = {stem: index for index, (stem, suffix) in enumerate(parts) if suffix in finished}
    return [
        developed.get(stem, index) if suffix in RAW_SUFFIXES else index
        for index, (stem, suffix) in enumerate(parts)
    ]


def names_a_photo(name: str) -> bool:
    stem, suffix = _split(name)
    return bool(stem) and suffix in PHOTO_SUFFIXES


def _split(name: str) -> tuple[str, str]:
    """Return the stem, and the suffix in lower case. Many times as fast as `Path`."""
    stem, dot, suffix = name.rpartition(".")
    return (stem, dot + suffix.lower()) if dot else (name, "")


def walk(root: Path, quiet: bool = False) -> Iterator[tuple[str, Entries, Entries]]:
    """Yield each folder's path from `root` with a final slash, its inner folders and its files.

    Hidden folders and work folders are passed over, and so are those that the caller takes off the
    list. Links are followed last and once, so that a folder within the tree goes by its real name.
    """
    seen = set()
    queue = deque([("", root)])
    while queue:
        prefix, folder = queue.popleft()
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as listed:  # a link may lead nowhere, or to itself
                entries = [entry for entry in listed if not entry.is_symlink() or stamp(entry)]
        except OSError as error:
            if not quiet and not prefix:
                raise RetagError(f"cannot read the folder {folder}: {error.strerror}") from None
            if not quiet:
                log.warning("Passed over the folder %s: %s", folder, error.strerror)
            continue
        if prefix and any(entry.name == WORK_MARKER for entry in entries):
            if not quiet and (name := photo_in_work_folder(folder)):
                log.warning("Passed over the work folder %s, with photos such as %s.", folder, name)
            continue
        entries.sort(key=lambda entry: entry.name)
        visible = (entry for entry in entries if not entry.name.startswith((".", "__MACOSX")))
        folders = [entry for entry in visible if entry.is_dir()]
        yield prefix, folders, [entry for entry in entries if entry.is_file()]
        for entry in folders:
            put = queue.append if entry.is_symlink() else queue.appendleft
            put((f"{prefix}{entry.name}/", folder / entry.name))


def _is_passed_over(folder: os.DirEntry[str]) -> bool:
    parts = Path(folder).resolve().parts if folder.is_symlink() else [folder.name]
    return folder.name.lower() in _PASSED_OVER or any(p.lower().endswith(_PACKAGES) for p in parts)
