"""Which photo each entry of a data set means, when its paths start somewhere else than ours."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from retag.errors import RetagError, some_of
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.sources.splits import split_named
from retag.sources.tables.names import loosen

log = logging.getLogger(__name__)


class Reference(NamedTuple):
    name: str
    """The photo's path as the data set gives it. It may lack the suffix."""
    origin: str = ""
    """The path of the file that says so. Its words decide between photos of one name."""


def match_references(
    references: Sequence[Reference], photos: Sequence[str], root: Path
) -> list[str | None]:
    """For each reference, the photo whose path ends most like it, or None if no one photo does.

    A photo goes to the references that fit it best, so `train/1.jpg` never labels `val/1.jpg`
    if the data set has both.
    """
    known = set(photos)
    if len({reference.origin for reference in references}) == 1 and all(
        reference.name in known for reference in references
    ):
        return [reference.name for reference in references]
    index = _Index(photos, root)
    fits = [index.best(reference) for reference in references]
    best: dict[str | None, tuple[int, int]] = {}
    for photo, fit in fits:
        best[photo] = max(fit, best.get(photo, fit))
    return [photo if fit == best[photo] else None for photo, fit in fits]


def report_unmatched(
    path: Path, names: Sequence[str], matched: Sequence[str | None], root: Path
) -> None:
    """Warn of the data set's photos that are not there, and fail if none is."""
    strays = [name for name, photo in zip(names, matched, strict=True) if photo is None]
    if len(strays) == len(names):
        example = f", such as {strays[0]}," if strays else ""
        raise RetagError(f"none of the photos that {path} names{example} is in {root}")
    if strays:
        count = f"{len(strays):,} of the photos in {path}"
        log.warning("%s match no photo of the collection: %s", count, some_of(strays))


class _Index:
    """The photos by every ending of their whole paths, with and without the suffix."""

    def __init__(self, photos: Sequence[str], root: Path) -> None:
        self._above = _parts(str(root.resolve()))
        self._endings: defaultdict[str, list[str]] = defaultdict(list)
        for photo in photos:
            *folders, file = _parts(photo)
            for name in {file, _stem(file)}:
                for ending in _endings([*self._above[-2:], *folders, name]):
                    self._endings[ending].append(photo)

    def best(self, reference: Reference) -> tuple[str | None, tuple[int, int]]:
        """The photo, and its fit: the names that the paths share at the end, and other hints."""
        *folders, file = _parts(reference.name) or [""]
        for name in dict.fromkeys([file, _stem(file)]):
            for ending in _endings([*folders, name]):
                if candidates := self._endings.get(ending):
                    fits = {photo: self._hints(photo, reference) for photo in candidates}
                    most = max(fits.values())
                    best = [photo for photo in fits if fits[photo] == most]
                    return best[0] if len(best) == 1 else None, (ending.count("/"), most)
        return None, (0, 0)

    def _hints(self, photo: str, reference: Reference) -> int:
        folders = [*self._above[-2:], *_parts(photo)[:-1]]
        shared = _words(folders) & _words(_parts(reference.origin.rpartition(".")[0])[-3:])
        return len(shared) + photo.endswith(reference.name)  # the same letter case


def _words(names: Iterable[str]) -> set[str]:
    return {split_named(name) or name for name in names}


def _parts(path: str) -> list[str]:
    return [part for part in loosen(path).replace("\\", "/").split("/") if part.strip(".")]


def _stem(file: str) -> str:
    stem, dot, suffix = file.rpartition(".")
    return stem if dot + suffix in PHOTO_SUFFIXES else file


def _endings(parts: list[str]) -> list[str]:
    """The longest first."""
    return ["/".join(parts[start:]) for start in range(len(parts))]
