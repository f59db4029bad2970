"""features.h5: each picture's features, and the photos that they belong to."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from retag.backbones import Description
from retag.sources.folder import twins
from retag.system.blocks import Matrix
from retag.workdir.artifacts.artifact import Artifact, ArtifactTarget, column, digest, writing
from retag.workdir.artifacts.chunks import Chunks
from retag.workdir.artifacts.columns import array, on_disk, store, text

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


class Features(Artifact):
    name = "features"
    photos = column("photos", text)
    pictures = column("pictures", array)
    """For each picture, the index of the photo that stands for it."""
    picture_of = column("picture_of", array)
    """For each photo, the row of its picture."""
    descriptors = column("descriptors", on_disk)
    points = column("points", on_disk)
    offsets = column("offsets", array)
    """Picture i has the descriptors and points `offsets[i]:offsets[i + 1]`."""

    def photo_count(self) -> int:
        return len(self._file["photos"])

    def digests(self) -> dict[str, str]:
        """Return the hash of each photo's image data, by the photo's name."""
        return dict(zip(self.photos(), text(self._file, "digests"), strict=True))

    def versions(self) -> dict[str, PhotoVersion]:
        """Return every photo that has features, also the missing ones, by its name."""
        return self.missing() | _read_versions(self._file)

    def missing(self) -> dict[str, PhotoVersion]:
        """Return the photos that an earlier run read and the last one did not find."""
        return _read_versions(self._file[MISSING]) if MISSING in self._file else {}

    def locations(self) -> dict[str, RowLocation]:
        """Return where the features of each digest are stored, also those of missing photos."""
        away = _locations(self.path, (photo.digest for photo in self.missing().values()), MISSING)
        digests = text(self._file, "digests")
        return away | _locations(self.path, (digests[photo] for photo in self.pictures().tolist()))

    def skipped(self) -> dict[str, str]:
        """Return the reason for which each unreadable photo was left out, by its name."""
        return dict(zip(text(self._file, "skipped"), text(self._file, "reasons"), strict=True))

    def rows(self) -> Matrix:
        """Return a row for each picture. Integers are word counts, and floats embeddings."""
        return self._file["counts" if self.has_counts() else "embeddings"]

    def windows(self) -> Matrix | None:
        """Return the packed embeddings of each picture's windows, or None if any lacks them."""
        return self._file.get("windows")

    def has_counts(self) -> bool:
        return "counts" in self._file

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
    fingerprint: str,
    photos: Mapping[str, PhotoVersion],
    rows: np.ndarray,
    backbone: str | None,
) -> None:
    """Write features.h5 from the user's `rows`, one a photo, which `backbone` made."""
    with target.create(fingerprint) as file:
        pictures = _store_photos(file, photos, {})
        rows = rows if len(pictures) == len(rows) else rows[pictures]
        file["embeddings" if rows.dtype.kind == "f" else "counts"] = rows
        if backbone:
            file.attrs["backbone"], file["reads_text"] = backbone, True


def write_extracted(
    target: ArtifactTarget,
    fingerprint: str,
    photos: Mapping[str, PhotoVersion],
    skipped: Mapping[str, str],
    missing: Mapping[str, PhotoVersion],
    locations: Mapping[str, RowLocation],
) -> None:
    """Write features.h5, copying each picture's features from `locations[digest]`."""
    digests = [photo.digest for photo in photos.values()]
    with target.create(fingerprint) as file:
        pictures = _store_photos(file, photos, skipped)
        _gather(file, [locations[digests[photo]] for photo in pictures])
        if missing:
            _store_versions(file.create_group(MISSING), missing)
            _gather(file[MISSING], [locations[photo.digest] for photo in missing.values()])


def drop_missing(features: Features) -> list[str]:
    """Close the file and rewrite it without its missing photos, whose names are returned."""
    with features:
        missing = list(features.missing())
    if missing:
        with writing(features.path) as file, h5py.File(features.path, locking=False) as whole:
            file.attrs.update(whole.attrs)
            for name in whole.keys() - {MISSING}:
                whole.copy(name, file)
    return missing


def save_chunk(chunks: Chunks, described: Mapping[str, Description]) -> None:
    """Save the features of some pictures, given by their digests."""
    embeddings, descriptors, points, reads_text, windows = zip(*described.values(), strict=True)
    arrays = {
        "digests": list(described),
        "embeddings": np.stack(embeddings),
        "windows": np.stack(windows),
        "descriptors": np.concatenate(descriptors),
        "points": np.concatenate(points),
        "offsets": np.cumsum([0, *map(len, descriptors)]),
        "reads_text": reads_text[0],
    }
    chunks.save(digest(list(described)), arrays)


def locations_in_chunks(chunks: Chunks) -> dict[str, RowLocation]:
    """Return where the chunks hold the features of each digest."""
    locations: dict[str, RowLocation] = {}
    for path in chunks.paths():
        with h5py.File(path, locking=False) as chunk:
            locations |= _locations(path, text(chunk, "digests"))
    return locations


def _locations(path: Path, digests: Iterable[str], group: str = "/") -> dict[str, RowLocation]:
    return {key: RowLocation(path, row, group) for row, key in enumerate(digests)}


def _read_versions(group: h5py.Group) -> dict[str, PhotoVersion]:
    names, stamps, digests = (text(group, name) for name in ("photos", "stamps", "digests"))
    return dict(zip(names, map(PhotoVersion, stamps, digests), strict=True))


def _store_versions(group: h5py.Group, photos: Mapping[str, PhotoVersion]) -> None:
    stamps, digests = map(list, zip(*photos.values(), strict=True))
    store(group, photos=list(photos), stamps=stamps, digests=digests)


def _store_photos(
    file: h5py.File, photos: Mapping[str, PhotoVersion], skipped: Mapping[str, str]
) -> np.ndarray:
    """Store the photos, and return the indices of those that stand for a picture."""
    _store_versions(file, photos)
    store(file, skipped=list(skipped), reasons=list(skipped.values()))
    pictures, file["picture_of"] = np.unique(twins(list(photos)), return_inverse=True)
    file["pictures"] = pictures
    return pictures


def _gather(out: h5py.Group, locations: Sequence[RowLocation]) -> None:
    """Copy the features at `locations` into `out`, in that order, a few rows at a time."""
    opened = lru_cache(maxsize=16)(lambda path, group: h5py.File(path, locking=False)[group])
    runs, first = list(_runs(locations)), opened(locations[0].path, locations[0].group)
    bounds = [
        opened(path, group)["offsets"][start : stop + 1] for (path, start, group), stop in runs
    ]
    offsets = np.cumsum(np.concatenate([[0], *map(np.diff, bounds)]))
    out.update(offsets=offsets, reads_text=first["reads_text"][()])
    if all(_has_columns(opened(path, group), "windows") for (path, _, group), _ in runs):
        out.create_dataset("windows", (len(locations), *first["windows"].shape[1:]), np.uint8)
    lengths = {"embeddings": len(locations), "descriptors": offsets[-1], "points": offsets[-1]}
    for name, length in lengths.items():
        if _has_columns(first, name) and (name != "points" or "descriptors" in out):
            out.create_dataset(name, (length, first[name].shape[1]), first[name].dtype)
    row = 0
    for ((path, start, group), stop), bound in zip(runs, bounds, strict=True):
        source, end = opened(path, group), row + stop - start
        for name in out.keys() & {"embeddings", "windows"}:
            out[name][row:end] = source[name][start:stop]
        if bound[-1] > bound[0]:
            for name in ("descriptors", "points"):
                out[name][offsets[row] : offsets[end]] = source[name][bound[0] : bound[-1]]
        row = end


def _has_columns(group: h5py.Group, name: str) -> bool:
    return name in group and group[name].shape[1] > 0


def _runs(locations: Sequence[RowLocation]) -> Iterator[tuple[RowLocation, int]]:
    """Yield each run of adjacent rows in one file: its first location, and the row after it."""
    first, stop = locations[0], locations[0].row
    for location in locations:
        if location != (first.path, stop, first.group) or stop - first.row == ROWS_AT_ONCE:
            yield first, stop
            first = location
        stop = location.row + 1
    yield first, stop
