"""A score matrix that was made elsewhere: .npz or HDF5, with `photos`, `tags` and `scores`."""

import logging
from collections.abc import Sequence
from pathlib import Path
from zipfile import BadZipFile

import h5py
import numpy as np

from retag.errors import RetagError, some_of
from retag.keywords import fold
from retag.sources.tables.names import PhotoFinder

log = logging.getLogger(__name__)

ARRAYS = ("photos", "tags", "scores")


def read_scores(
    path: Path, photos: Sequence[str], tags: Sequence[str], judged: Sequence[int], source: Path
) -> np.ndarray:
    """Return the file's matrix, in the order of `photos` and `tags`.

    It needs every photo and the `judged` columns. Any other tag that it lacks scores 0. Photos are
    named as in a table of tags, so a path may lead through their folder, `source`.
    """
    file_photos, file_tags, scores = _arrays(path)
    find = PhotoFinder(photos, source).find
    named = [name if (at := find(name)) is None else photos[at] for name in file_photos]
    rows, columns = _indices(path, named), _indices(path, [fold(tag) for tag in file_tags])
    lacking = [photo for photo in photos if photo not in rows]
    lacking += [tags[column] for column in judged if fold(tags[column]) not in columns]
    if lacking:
        raise RetagError(f"{path} has no scores for {some_of(lacking, 3)}")
    present = [column for column, tag in enumerate(tags) if fold(tag) in columns]
    if len(present) < len(tags):
        some = f"{path} scores {len(present)} of the {len(tags)} tags"
        log.warning("%s, so its five best are not comparable with the others'.", some)
    cells = np.ix_([rows[photo] for photo in photos], [columns[fold(tags[c])] for c in present])
    aligned = np.zeros((len(photos), len(tags)), np.result_type(scores, np.float32))
    aligned[:, present] = scores[cells]
    if not np.isfinite(aligned).all():
        raise RetagError(f"{path} holds a score that is not finite")
    if aligned.max() <= 0:
        log.warning("%s has no score above 0, and only those count among the five best.", path)
    return aligned


def _arrays(path: Path) -> tuple[list[str], list[str], np.ndarray]:
    try:
        with h5py.File(path, locking=False) if h5py.is_hdf5(path) else np.load(path) as file:
            *names, scores = (np.asarray(file[name]) for name in ARRAYS)
        photos, tags = ([_text(name) for name in array] for array in names)
    except (KeyError, ValueError, TypeError, EOFError, BadZipFile):
        raise RetagError(
            f"{path} must be an .npz or HDF5 file with the arrays photos and tags (as text, "
            "not pickled objects) and scores"
        ) from None
    if scores.shape != (len(photos), len(tags)) or scores.dtype.kind not in "biuf":
        raise RetagError(
            f"{path} names {len(photos):,} photos and {len(tags):,} tags, so its scores must be "
            f"numbers of that shape, and not {scores.dtype} of shape {scores.shape}"
        )
    return photos, tags, scores


def _text(name: object) -> str:
    return name.decode() if isinstance(name, bytes) else str(name)


def _indices(path: Path, names: Sequence[str]) -> dict[str, int]:
    indices = {name: index for index, name in enumerate(names)}
    if twice := [name for index, name in enumerate(names) if indices[name] != index]:
        raise RetagError(f"{path} names {twice[0]} twice")
    return indices
