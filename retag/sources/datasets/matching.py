"""Which photo each entry of a data set means, when its paths start somewhere else than ours."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.sources.splits import split_named
from retag.sources.tables.names import loosen


class Reference(NamedTuple):
    name: str
    """The photo's path as the data set gives it. It may lack the suffix."""
    origin: str = ""
    """The path of the file that says so. Its words decide between photos of one name."""


def match_references(
    references: Sequence[Reference], photos: Sequence[str], root: Path
) -> list[str | None]:
    """Return, for each reference, the one photo whose path ends most like it, or else None.

    A photo goes to the references that fit it best, and `train/1.jpg` never means `val/1.jpg`.
    """
    namesakes, asking = defaultdict(list), defaultdict(list)
    for photo in photos:
        namesakes[_bare_name(photo)].append(photo)
    for number, reference in enumerate(references):
        asking[_bare_name(reference.name)].append(number)
    above = _parts(str(root.resolve()))[-2:]
    matched: list[str | None] = [None] * len(references)
    for name, numbers in asking.items():
        if len(numbers) == len(namesakes[name]) == 1:
            matched[numbers[0]] = namesakes[name][0]
            continue
        index = _Index(namesakes[name], above)
        fits = [index.best(references[number]) for number in numbers]
        best = dict(sorted(fits, key=lambda found: found[1]))
        for number, (found, fit) in zip(numbers, fits, strict=True):
            matched[number] = found if fit == best[found] else None
    inside = "/".join([*above, ""])
    return [
        None if photo and _in_other_splits(reference.name, inside + photo) else photo
        for reference, photo in zip(references, matched, strict=True)
    ]


class _Index:
    """Photos by every ending of their paths, the folders `above` the collection included."""

    def __init__(self, photos: Sequence[str], above: list[str]) -> None:
        self._above = above
        self._endings: defaultdict[str, list[str]] = defaultdict(list)
        for photo in photos:
            *folders, file = _parts(photo)
            for name in {file, _stem(file)}:
                for ending in _endings([*above, *folders, name]):
                    self._endings[ending].append(photo)

    def best(self, reference: Reference) -> tuple[str | None, tuple[int, int]]:
        """Return the photo and its fit: how many folders the paths' ends share, and other hints."""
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
        folders = [*self._above, *_parts(photo)[:-1]]
        shared = _words(folders) & _words(_parts(reference.origin.rpartition(".")[0])[-3:])
        return len(shared) + photo.endswith(reference.name)  # the same letter case


def _in_other_splits(*paths: str) -> bool:
    first, second = (_splits_in(path.replace("\\", "/").rpartition("/")[0]) for path in paths)
    return bool(first and second) and first.isdisjoint(second)


@lru_cache(maxsize=1024)
def _splits_in(folder: str) -> frozenset[str]:
    return frozenset(filter(None, map(split_named, _parts(folder)[-2:])))


def _words(names: Iterable[str]) -> set[str]:
    return {split_named(name) or name for name in names}


def _parts(path: str) -> list[str]:
    return [part for part in loosen(path).replace("\\", "/").split("/") if part.strip(".")]


def _bare_name(path: str) -> str:
    """Return the file's name without its suffixes: `a.jpg.png` has its labels in `a.jpg.txt`."""
    return _stem(_stem(loosen(path.replace("\\", "/").rpartition("/")[2])))


def _stem(file: str) -> str:
    stem, dot, suffix = file.rpartition(".")
    return stem if dot + suffix in PHOTO_SUFFIXES else file


def _endings(parts: list[str]) -> list[str]:
    """Return each ending of a path, the longest first."""
    return ["/".join(parts[start:]) for start in range(len(parts))]
