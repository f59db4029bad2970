"""features.h5: each picture's features, and the photos that they belong to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from retag.system.blocks import Matrix
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, create
from retag.workdir.artifacts.columns import get_text, put_text

ROWS_AT_ONCE = 256
MISSING = "missing"
"""The group that holds the photos which are gone for now, and their features."""


class RowLocation(NamedTuple):
    """Where the features of one picture are to be found."""

    path: Path
    row: int
    group: str = "/"


class PhotoVersion(NamedTuple):
    """A photo's file, as it was last seen."""

    stamp: str
    digest: str


class PhotoIndex(NamedTuple):
    """The photos that have features, and those that have none."""

    digests: dict[str, str]
    """Of each photo's image data, by its name."""
    stamps: list[str]
    pictures: np.ndarray
    """For each picture, the index of the photo that stands for it."""
    picture_of: np.ndarray
    skipped: dict[str, str]
    missing: dict[str, PhotoVersion]


class Features(Artifact):
    name = "features"

    def photos(self) -> list[str]:
        return get_text(self._file, "photos")

    def photo_count(self) -> int:
        return len(self._file["photos"])

    def digests(self) -> dict[str, str]:
        """Return the hash of each photo's image data, by the photo's name."""
        return dict(zip(self.photos(), get_text(self._file, "digests"), strict=True))

    def file_states(self) -> dict[str, PhotoVersion]:
        """Return each photo's stamp and digest as the last run saw them, by its name."""
        return _file_states(self._file)

    def missing(self) -> dict[str, PhotoVersion]:
        """Return the photos that an earlier run read and the last one did not find."""
        return _file_states(self._file[MISSING]) if MISSING in self._file else {}

    def locations(self) -> dict[str, RowLocation]:
        """Return where the features of each digest are stored, also those of missing photos."""
        away = (state.digest for state in self.missing().values())
        digests = get_text(self._file, "digests")
        locations = {
            digest: RowLocation(self.path, row, MISSING) for row, digest in enumerate(away)
        }
        rows = enumerate(self.pictures().tolist())
        return locations | {digests[photo]: RowLocation(self.path, row) for row, photo in rows}

    def pictures(self) -> np.ndarray:
        """Return for each picture the index of the photo that stands for it."""
        return self._file["pictures"][:]

    def picture_of(self) -> np.ndarray:
        """Return for each photo the row of its picture."""
        return self._file["picture_of"][:]

    def skipped(self) -> dict[str, str]:
        """Return the reason for which each unreadable photo was left out, by its name."""
        names, reasons = get_text(self._file, "skipped"), get_text(self._file, "reasons")
        return dict(zip(names, reasons, strict=True))

    def rows(self) -> Matrix:
        """Return a row for each picture. Integers are word counts, and floats embeddings."""
        return self._file["counts" if self.has_counts() else "embeddings"]

    def windows(self) -> Matrix | None:
        """Return the packed embeddings of each picture's windows, or None if any lacks them."""
        return self._file.get("windows")

    def has_counts(self) -> bool:
        return "counts" in self._file

    def descriptors(self) -> Matrix:
        return self._file["descriptors"]

    def points(self) -> Matrix:
        return self._file["points"]

    def offsets(self) -> np.ndarray:
        """Return the offsets: picture i has the descriptors `offsets[i]:offsets[i + 1]`."""
        return self._file["offsets"][:]

    def blank(self) -> np.ndarray | None:
        """Return whether each picture lacks any visual word, or None for embeddings."""
        if self.has_counts():
            return ~self.rows()[:].any(1)
        return np.diff(self.offsets()) == 0 if "descriptors" in self._file else None

    def reads_text(self) -> bool:
        """Return whether the tags' names can be compared with these embeddings."""
        return "reads_text" in self._file and bool(self._file["reads_text"][()])

    def backbone(self) -> str | None:
        """Return the model that made the features, or None if an imported file did not say."""
        return self._file.attrs.get("backbone") or self.record.settings.get("backbone")

    def notes(self) -> dict[str, object]:
        return super().notes() | {"skipped": self.skipped(), "missing": len(self.missing())}


def write_imported(
    target: ArtifactTarget,
    index: PhotoIndex,
    rows: np.ndarray,
    fingerprint: str,
    backbone: str | None,
) -> None:
    """Write features.h5 from the user's `rows`, one a picture, which `backbone` made."""
    with create(target, fingerprint) as file:
        _put_index(file, index)
        file["embeddings" if rows.dtype.kind == "f" else "counts"] = rows
        if backbone:
            file.attrs["backbone"], file["reads_text"] = backbone, True


def write_extracted(
    target: ArtifactTarget,
    index: PhotoIndex,
    locations: Mapping[str, RowLocation],
    fingerprint: str,
) -> None:
    """Write features.h5, copying each picture's features from `locations[digest]`."""
    digests = list(index.digests.values())
    with create(target, fingerprint) as file:
        _put_index(file, index)
        _gather(file, [locations[digests[photo]] for photo in index.pictures])
        if index.missing:
            stamps, away = zip(*index.missing.values(), strict=True)
            _put_file_states(file.create_group(MISSING), index.missing, stamps, away)
            _gather(file[MISSING], [locations[digest] for digest in away])


def drop_missing(path: Path) -> None:
    """Rewrite the file without its missing photos. It keeps its fingerprint."""
    with Features(path) as old:
        target, fingerprint = ArtifactTarget(path, old.record), old.fingerprint
    with create(target, fingerprint) as file, h5py.File(path, locking=False) as whole:
        for name in whole.keys() - {MISSING}:
            whole.copy(name, file)


def locations_in_chunk(path: Path) -> dict[str, RowLocation]:
    """Return where a chunk holds the features of each digest."""
    with h5py.File(path, locking=False) as chunk:
        return {key: RowLocation(path, row) for row, key in enumerate(get_text(chunk, "digests"))}


def packed(descriptions: Sequence[tuple]) -> dict[str, np.ndarray]:
    """Return the arrays that a file holds for these pictures' `Description`s."""
    embeddings, descriptors, points, reads_text, windows = zip(*descriptions, strict=True)
    return {
        "embeddings": np.stack(embeddings),
        "windows": np.stack(windows),
        "descriptors": np.concatenate(descriptors),
        "points": np.concatenate(points),
        "offsets": np.cumsum([0, *map(len, descriptors)]),
        "reads_text": np.array(reads_text[0]),
    }


def _file_states(group: h5py.Group) -> dict[str, PhotoVersion]:
    names, stamps, digests = (get_text(group, name) for name in ("photos", "stamps", "digests"))
    return dict(zip(names, map(PhotoVersion, stamps, digests), strict=True))


def _put_file_states(
    group: h5py.Group, names: Iterable[str], stamps: Iterable[str], digests: Iterable[str]
) -> None:
    for name, texts in (("photos", names), ("stamps", stamps), ("digests", digests)):
        put_text(group, name, list(texts))


def _put_index(file: h5py.File, index: PhotoIndex) -> None:
    _put_file_states(file, index.digests, index.stamps, index.digests.values())
    put_text(file, "skipped", list(index.skipped))
    put_text(file, "reasons", list(index.skipped.values()))
    file.update(pictures=index.pictures, picture_of=index.picture_of)


def _gather(out: h5py.Group, locations: Sequence[RowLocation]) -> None:
    """Copy the features at `locations` into `out`, in that order, a few rows at a time."""
    opened = lru_cache(maxsize=16)(lambda path, group: h5py.File(path, locking=False)[group])
    runs, first = list(_runs(locations)), opened(locations[0].path, locations[0].group)
    bounds = [
        opened(path, group)["offsets"][start : stop + 1] for (path, start, group), stop in runs
    ]
    offsets = np.cumsum(np.concatenate([[0], *map(np.diff, bounds)]))
    out.update(offsets=offsets, reads_text=first["reads_text"][()])
    lengths = {"embeddings": len(locations), "descriptors": offsets[-1], "points": offsets[-1]}
    for name, length in lengths.items():
        like = first.get(name)
        if like is not None and like.shape[1] and (name != "points" or "descriptors" in out):
            out.create_dataset(name, (length, like.shape[1]), like.dtype)
    if all(_has_windows(opened(path, group)) for (path, _, group), _ in runs):
        out.create_dataset("windows", (len(locations), *first["windows"].shape[1:]), np.uint8)
    row = 0
    for ((path, start, group), stop), bound in zip(runs, bounds, strict=True):
        source, end = opened(path, group), row + stop - start
        for name in out.keys() & {"embeddings", "windows"}:
            out[name][row:end] = source[name][start:stop]
        if bound[-1] > bound[0]:
            for name in ("descriptors", "points"):
                out[name][offsets[row] : offsets[end]] = source[name][bound[0] : bound[-1]]
        row = end


def _has_windows(group: h5py.Group) -> bool:
    return "windows" in group and group["windows"].size > 0


def _runs(locations: Sequence[RowLocation]) -> Iterator[tuple[RowLocation, int]]:
    """Yield each run of adjacent rows in one file: its first location, and the row after it."""
    first, stop = locations[0], locations[0].row
    for location in locations:
        if location != (first.path, stop, first.group) or stop - first.row == ROWS_AT_ONCE:
            yield first, stop
            first = location
        stop = location.row + 1
    yield first, stop
