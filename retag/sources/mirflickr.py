"""MIRFlickr as it unpacks: `mirflickr/imN.jpg`, with its tags in `meta/tags/tagsN.txt`."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from retag.keywords import Keyword, clean_text, distinct
from retag.sources.folder import FoundPhoto, stamp
from retag.sources.source import Tagging

TAGS = "meta/tags"
_PHOTO = re.compile(r"(?:.*/)?im(\d+)\.jpg")


def inner_folder(root: Path) -> str | None:
    """Return the prefix of the photos' names, or None if `root` is not laid out as MIRFlickr."""
    return next((inner for inner in ("mirflickr/", "") if (root / inner / TAGS).is_dir()), None)


@dataclass(frozen=True)
class MirFlickr:
    root: Path
    inner: str

    @property
    def tags(self) -> Self:
        return self

    def photos(self, names: Sequence[str] | None) -> list[FoundPhoto]:
        """Return all photos in the order of their numbers, or else those named.

        A tag file is a sidecar.
        """
        root, inner = self.root, self.inner
        tag_files = {entry.name: stamp(entry) for entry in os.scandir(root / inner / TAGS)}
        if names is None:
            files = [entry for entry in os.scandir(root / inner) if _PHOTO.fullmatch(entry.name)]
            files.sort(key=lambda entry: (len(entry.name), entry.name))
            stamps = {inner + entry.name: stamp(entry) for entry in files}
        else:
            stamps = dict.fromkeys(names, "")
        found = []
        for name, own_stamp in stamps.items():
            file = f"tags{match[1]}.txt" if (match := _PHOTO.fullmatch(name)) else ""
            sidecar = f"{inner}{TAGS}/{file}" if file in tag_files else None
            found.append(FoundPhoto(name, own_stamp, sidecar, tag_files.get(file, "")))
        return found

    def files(self) -> list[Path]:
        return []

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        return Tagging(
            {p.name: read_tag_file(self.root / p.sidecar) if p.sidecar else [] for p in photos}
        )


def read_tag_file(path: Path) -> list[Keyword]:
    lines = path.read_text("utf-8-sig", "replace").split("\n")
    return distinct(Keyword(tag) for tag in map(clean_text, lines) if tag)
