"""features.h5, and the chunks of an unfinished extraction: who the photos are, and their looks."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from retag.store.artifact import Artifact, Target, create
from retag.store.columns import get_text, put_text
from retag.system.blocks import Matrix

ROWS_AT_ONCE = 256


class Place(NamedTuple):
    """Where the features of one picture are to be found."""

    path: Path
    row: int


class Roster(NamedTuple):
    """The photos that have features, and those that have none."""

    digests: dict[str, str]
    """Of each photo's content, by its name."""
    stamps: list[str]
    pictures: np.ndarray
    """For each picture, the index of the photo that stands for it."""
    picture_of: np.ndarray
    skipped: dict[str, str]


class Features(Artifact):
    name = "features"

    def photos(self) -> list[str]:
        return get_text(self._file, "photos")

    def photo_count(self) -> int:
        return len(self._file["photos"])

    def digests(self) -> dict[str, str]:
        return dict(zip(self.photos(), get_text(self._file, "digests"), strict=True))

    def stamps(self) -> list[str]:
        return get_text(self._file, "stamps")

    def pictures(self) -> np.ndarray:
        """For each picture, the index of the photo that stands for it."""
        return self._file["pictures"][:]

    def picture_of(self) -> np.ndarray:
        """For each photo, its picture's row."""
        return self._file["picture_of"][:]

    def skipped(self) -> dict[str, str]:
        """Why each unreadable photo was left out."""
        names, reasons = get_text(self._file, "skipped"), get_text(self._file, "reasons")
        return dict(zip(names, reasons, strict=True))

    def rows(self) -> Matrix:
        """A row for each picture: integers are word counts, and floats are embeddings."""
        return self._file["counts" if self.has_counts() else "embeddings"]

    def has_counts(self) -> bool:
        return "counts" in self._file

    def descriptors(self) -> Matrix:
        return self._file["descriptors"]

    def points(self) -> Matrix:
        return self._file["points"]

    def offsets(self) -> np.ndarray:
        """Picture i owns the descriptors and points from `offsets[i]` up to `offsets[i + 1]`."""
        return self._file["offsets"][:]

    def blank(self) -> np.ndarray | None:
        """Which pictures have no visual word. None for embeddings."""
        if self.has_counts():
            return ~self.rows()[:].any(1)
        return np.diff(self.offsets()) == 0 if "descriptors" in self._file else None

    def reads_text(self) -> bool:
        """Whether tags' names can be compared with these embeddings."""
        return "reads_text" in self._file and bool(self._file["reads_text"][()])

    def backbone(self) -> str | None:
        """What made the features. A file of features may not say."""
        return self._file.attrs.get("backbone") or self.record.settings.get("backbone")

    def notes(self) -> dict[str, object]:
        return super().notes() | {"skipped": self.skipped()}


def write_features(
    target: Target,
    roster: Roster,
    rows: np.ndarray | Sequence[Place],
    fingerprint: str,
    backbone: str | None = None,
) -> None:
    """`rows` has, for each picture, its features or the place from which they are copied.

    `backbone` is the image-text model that a file of features names.
    """
    with create(target, fingerprint) as file:
        if backbone:
            file.attrs["backbone"], file["reads_text"] = backbone, True
        put_text(file, "photos", list(roster.digests))
        put_text(file, "stamps", roster.stamps)
        put_text(file, "digests", list(roster.digests.values()))
        put_text(file, "skipped", list(roster.skipped))
        put_text(file, "reasons", list(roster.skipped.values()))
        file.update(pictures=roster.pictures, picture_of=roster.picture_of)
        if isinstance(rows, np.ndarray):
            file["embeddings" if rows.dtype.kind == "f" else "counts"] = rows
        else:
            _gather(file, rows)


def places_in_chunk(path: Path) -> dict[str, Place]:
    """By the digest of the photo."""
    with h5py.File(path, locking=False) as chunk:
        return {key: Place(path, row) for row, key in enumerate(get_text(chunk, "digests"))}


def packed(descriptions: Sequence[tuple]) -> dict[str, np.ndarray]:
    """Each picture's `Description`, as the arrays that a file holds."""
    embeddings, descriptors, points, reads_text = zip(*descriptions, strict=True)
    return {
        "embeddings": np.stack(embeddings),
        "descriptors": np.concatenate(descriptors),
        "points": np.concatenate(points),
        "offsets": np.cumsum([0, *map(len, descriptors)]),
        "reads_text": np.array(reads_text[0]),
    }


def _gather(out: h5py.File, places: Sequence[Place]) -> None:
    """Copy the features at `places` into `out`, in that order, a few rows at a time."""
    opened = lru_cache(maxsize=16)(lambda path: h5py.File(path, locking=False))
    runs = list(_runs(places))
    bounds = [opened(path)["offsets"][start : stop + 1] for path, start, stop in runs]
    offsets = np.cumsum(np.concatenate([[0], *map(np.diff, bounds)]))
    out.update(offsets=offsets, reads_text=opened(places[0].path)["reads_text"][()])
    lengths = {"embeddings": len(places), "descriptors": offsets[-1], "points": offsets[-1]}
    for name, length in lengths.items():
        like = opened(places[0].path).get(name)
        if like is not None and like.shape[1] and (name != "points" or "descriptors" in out):
            out.create_dataset(name, (length, like.shape[1]), like.dtype)
    row = 0
    for (path, start, stop), own in zip(runs, bounds, strict=True):
        source, end = opened(path), row + stop - start
        if "embeddings" in out:
            out["embeddings"][row:end] = source["embeddings"][start:stop]
        if own[-1] > own[0]:
            for name in ("descriptors", "points"):
                out[name][offsets[row] : offsets[end]] = source[name][own[0] : own[-1]]
        row = end


def _runs(places: Iterable[Place]) -> Iterator[tuple[Path, int, int]]:
    """Neighbouring rows of one file, as (path, start, stop)."""
    run = None
    for path, row in places:
        if run and (path, row) == (run[0], run[2]) and row - run[1] < ROWS_AT_ONCE:
            run = path, run[1], row + 1
            continue
        if run:
            yield run
        run = path, row, row + 1
    if run:
        yield run
