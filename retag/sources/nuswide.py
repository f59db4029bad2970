"""NUS-WIDE as it unpacks. Its files are aligned by line number, since Flickr ids repeat."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from retag.errors import RetagError
from retag.keywords import Keyword, distinct
from retag.sources.folder import FoundPhoto, stamp
from retag.sources.source import Tagging

PHOTO_LIST = "ImageList/Imagelist.txt"
OWNER_TAGS = "NUS_WID_Tags/All_Tags.txt"
CONCEPTS = "ConceptsList/Concepts81.txt"
WORD_COUNTS = "Low_Level_Features/BoW_int.dat"
LABELS = "Groundtruth/AllLabels"
PHOTOS = "Flickr"


def is_nuswide(root: Path) -> bool:
    return (root / PHOTO_LIST).is_file()


@dataclass(frozen=True)
class NusWide:
    root: Path
    sample: int | None
    seed: int
    has_pixels: bool

    @property
    def tags(self) -> Self:
        return self

    def photos(self, names: Sequence[str] | None) -> list[FoundPhoto]:
        if names is None:
            names = list(read_nuswide(self.root, self.sample, self.seed))
        return [
            FoundPhoto(n, stamp(self.root / n) if self.has_pixels else "", None, "") for n in names
        ]

    def files(self) -> list[Path]:
        return [self.root / name for name in (PHOTO_LIST, OWNER_TAGS, CONCEPTS)]

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        tags = read_nuswide(self.root, None, 0)
        return Tagging({p.name: distinct(map(Keyword, tags.get(p.name, []))) for p in photos})


def read_nuswide(root: Path, sample: int | None, seed: int) -> dict[str, list[str]]:
    """Return each photo's name, relative to `root`, with its owner's tags, in the order of the
    list.

    `sample` draws that many of the photos that have two or more of the concepts as tags.
    """
    names = _names(root)
    lines = _aligned(root, root / OWNER_TAGS, len(names))
    tags = [[word.decode(errors="replace") for word in line.split()[1:]] for line in lines]
    rows = list(_first_rows(names).values())
    if sample is not None:
        concepts = {line.strip().decode(errors="replace") for line in _lines(root / CONCEPTS)}
        rows = [row for row in rows if len(concepts.intersection(tags[row])) >= 2]
        rows = sorted(np.random.default_rng(seed).permutation(rows)[:sample])
    return {names[row]: tags[row] for row in rows}


def word_counts_file(root: Path) -> Path | None:
    """Return the published SIFT word counts, if they are there and the photos are not."""
    path = root / WORD_COUNTS
    return path if path.is_file() and not (root / PHOTOS).is_dir() else None


def read_word_counts(root: Path, names: Sequence[str]) -> np.ndarray:
    """Return the published word counts of the photos named: len(names)×500 int32."""
    path = root / WORD_COUNTS
    lines = _lines_of(root, path, names)
    if not all(line.strip() for line in lines):
        raise RetagError(f"{path} has an empty line where a photo's word counts should be")
    try:
        return np.loadtxt(lines, np.int32, comments=None, ndmin=2)
    except ValueError as error:
        raise RetagError(f"{path} must hold as many whole numbers on each line: {error}") from None


def read_labels(root: Path, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Return, for each annotated concept, whether each of the photos named shows it."""
    listed = _names(root)
    rows = _rows(root, listed, names)
    return {
        path.stem.removeprefix("Labels_"): np.array(
            [line.strip() == b"1" for line in _aligned(root, path, len(listed))]
        )[rows]
        for path in sorted((root / LABELS).glob("Labels_*.txt"))
    }


def _lines(path: Path) -> list[bytes]:
    """Split as bytes: as text, some characters inside tags would count as ends of lines."""
    try:
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    except FileNotFoundError:
        raise RetagError(f"{path} is missing: it is a part of NUS-WIDE that retag needs") from None


def _names(root: Path) -> list[str]:
    paths = (line.strip().decode(errors="replace") for line in _lines(root / PHOTO_LIST))
    return [f"{PHOTOS}/" + path.replace("\\", "/") for path in paths]


def _first_rows(names: Sequence[str]) -> dict[str, int]:
    rows: dict[str, int] = {}
    for row, name in enumerate(names):
        rows.setdefault(name, row)
    return rows


def _rows(root: Path, listed: Sequence[str], names: Sequence[str]) -> list[int]:
    rows = _first_rows(listed)
    try:
        return [rows[name] for name in names]
    except KeyError as error:
        raise RetagError(f"{root / PHOTO_LIST} does not list {error.args[0]}") from None


def _aligned(root: Path, path: Path, photos: int) -> list[bytes]:
    lines = _lines(path)
    if len(lines) != photos:
        raise RetagError(
            f"{path} has {len(lines):,} lines, but {root / PHOTO_LIST} has {photos:,}: "
            "both must have one line a photo"
        )
    return lines


def _lines_of(root: Path, path: Path, names: Sequence[str]) -> list[bytes]:
    listed = _names(root)
    lines = _aligned(root, path, len(listed))
    return [lines[row] for row in _rows(root, listed, names)]
