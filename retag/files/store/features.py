"""How photos' features lie in features.h5 and in the chunks of an unfinished extraction."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

ROWS_AT_ONCE = 256


class Place(NamedTuple):
    """Where the features of one picture are to be found."""

    path: Path
    row: int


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


def gather(out: h5py.File, places: Sequence[Place]) -> None:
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


def reads_text(features: h5py.File) -> bool:
    """Whether tags' names can be compared with these embeddings."""
    return "reads_text" in features and bool(features["reads_text"][()])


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
