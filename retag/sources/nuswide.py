"""NUS-WIDE as it unpacks. Its files are aligned by line number, since Flickr ids repeat."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retag.errors import RetagError
from retag.keywords import Keyword, distinct
from retag.sources.source import Tagging, TagSource

PHOTO_LIST = "ImageList/Imagelist.txt"
OWNER_TAGS = "NUS_WID_Tags/All_Tags.txt"
CONCEPTS = "ConceptsList/Concepts81.txt"
WORD_COUNTS = "Low_Level_Features/BoW_int.dat"
LABELS = "Groundtruth/AllLabels"
PHOTOS = "Flickr"


def is_nuswide(root: Path) -> bool:
    return (root / PHOTO_LIST).is_file()


class NusWide(TagSource):
    def files(self) -> list[Path]:
        return [self.root / name for name in (PHOTO_LIST, OWNER_TAGS, CONCEPTS)]

    def read(self) -> Tagging:
        tags = read_nuswide(self.root, None, 0)
        return Tagging({name: distinct(map(Keyword, tags.get(name, []))) for name in self.photos})


def read_nuswide(root: Path, sample: int | None, seed: int) -> dict[str, list[str]]:
    """Return each photo's name with its owner's tags, in the order of the list.

    `sample` draws that many of the photos that have two or more of the concepts as tags.
    """
    photo_list = _PhotoList(root)
    names = list(photo_list.rows)
    lines = photo_list.lines_in(root / OWNER_TAGS, names)
    tags = [[word.decode(errors="replace") for word in line.split()[1:]] for line in lines]
    rows: Sequence[int] = range(len(names))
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
    lines = _PhotoList(root).lines_in(path, names)
    if not all(line.strip() for line in lines):
        raise RetagError(f"{path} has an empty line where a photo's word counts should be")
    try:
        return np.loadtxt(lines, np.int32, comments=None, ndmin=2)
    except ValueError as error:
        raise RetagError(f"{path} must hold as many whole numbers on each line: {error}") from None


def read_labels(root: Path, names: Sequence[str]) -> dict[str, np.ndarray]:
    """Return, for each annotated concept, whether each of the photos named shows it."""
    photo_list, labels = _PhotoList(root), {}
    for path in sorted((root / LABELS).glob("Labels_*.txt")):
        shown = [line.strip() == b"1" for line in photo_list.lines_in(path, names)]
        labels[path.stem.removeprefix("Labels_")] = np.array(shown)
    return labels


class _PhotoList:
    """Tells which line of the other files is a photo's. Of one that is listed twice, the first."""

    def __init__(self, root: Path) -> None:
        self._path = root / PHOTO_LIST
        lines = _lines(self._path)
        self._length = len(lines)
        self.rows: dict[str, int] = {}
        for row, line in enumerate(lines):
            name = line.strip().decode(errors="replace").replace("\\", "/")
            self.rows.setdefault(f"{PHOTOS}/{name}", row)

    def lines_in(self, path: Path, names: Sequence[str]) -> list[bytes]:
        lines = _lines(path)
        if len(lines) != self._length:
            raise RetagError(
                f"{path} has {len(lines):,} lines, but {self._path} has {self._length:,}: "
                "both must have one line a photo"
            )
        try:
            return [lines[self.rows[name]] for name in names]
        except KeyError as error:
            raise RetagError(f"{self._path} does not list {error.args[0]}") from None


def _lines(path: Path) -> list[bytes]:
    """Split as bytes: as text, some characters inside tags would count as ends of lines."""
    try:
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()
    except FileNotFoundError:
        raise RetagError(f"{path} is missing: it is a part of NUS-WIDE that retag needs") from None
