"""MIRFlickr as it unpacks: `mirflickr/imN.jpg`, with its tags in `meta/tags/tagsN.txt`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from retag.keywords import Keyword, clean_text, distinct
from retag.sources.folder import FoundPhoto, stamp
from retag.sources.source import Tagging, TagSource

TAGS = "meta/tags"
_PHOTO = re.compile(r"(?:.*/)?im(\d+)\.jpg")


def inner_folder(root: Path) -> str | None:
    """Return the prefix of the photos' names, or None if `root` is not laid out as MIRFlickr."""
    return next((inner for inner in ("mirflickr/", "") if (root / inner / TAGS).is_dir()), None)


def find_photos(root: Path, names: Sequence[str] | None) -> list[FoundPhoto]:
    """Return all photos in the order of their numbers, or those named. A tag file is a sidecar."""
    inner = inner_folder(root) or ""
    if names is None:
        files = [entry for entry in os.scandir(root / inner) if _PHOTO.fullmatch(entry.name)]
        files.sort(key=lambda entry: (len(entry.name), entry.name))
        stamps = {inner + entry.name: stamp(entry) for entry in files}
    else:
        stamps = dict.fromkeys(names, "")
    tag_files = {entry.name: stamp(entry) for entry in os.scandir(root / inner / TAGS)}
    found = []
    for name, photo_stamp in stamps.items():
        file = f"tags{match[1]}.txt" if (match := _PHOTO.fullmatch(name)) else ""
        sidecar = f"{inner}{TAGS}/{file}" if file in tag_files else None
        found.append(FoundPhoto(name, photo_stamp, sidecar, tag_files.get(file, "")))
    return found


class MirFlickr(TagSource):
    def read(self) -> Tagging:
        keywords = {}
        for name, _, tag_file, *_ in find_photos(self.root, self.photos):
            text = (self.root / tag_file).read_text("utf-8-sig", "replace") if tag_file else ""
            keywords[name] = distinct(
                Keyword(tag) for tag in map(clean_text, text.split("\n")) if tag
            )
        return Tagging(keywords)
