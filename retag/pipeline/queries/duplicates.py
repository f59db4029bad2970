"""Near-identical photos whose labels differ, or that stand in two splits of a data set."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from retag.errors import RetagError
from retag.findings import Duplicates
from retag.methods.suspects import duplicates
from retag.photos.pixels import read_square
from retag.photos.thumbnail import photo_path
from retag.system.progress import progress
from retag.workdir.artifacts.features import Features
from retag.workdir.pictures import open_pictures
from retag.workdir.work import Work


class Picture(NamedTuple):
    photo: str
    labels: list[str]
    splits: list[str]


def find_duplicates(work: Work, pictures: Mapping[int, Picture]) -> list[Duplicates]:
    """Return the groups among `pictures`, which are given by their rows of features."""
    groups = DisjointSet(pictures)
    for one, other in _copies(work, pictures):
        groups.merge(one, other)
    found = []
    for rows in sorted(map(sorted, groups.subsets())):
        group = [pictures[row] for row in rows]
        if any(conflicts := _conflicts(group)):
            photos, labels, splits = map(list, zip(*group, strict=True))
            found.append(Duplicates(photos, labels, splits, *conflicts))
    return found


def _conflicts(group: Sequence[Picture]) -> tuple[bool, bool]:
    """Return whether the labels differ, and whether there is more than one split."""
    labels = {tuple(picture.labels) for picture in group}
    return len(labels) > 1, len({split for picture in group for split in picture.splits}) > 1


def _copies(work: Work, pictures: Mapping[int, Picture]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of pictures that are copies of each other.

    Features find the candidates, and pixels decide wherever the photos can be read.
    """
    with work.open(Features) as features:
        digests, blank = features.digests(), features.blank()
    by_digest = defaultdict(list)
    for row, picture in pictures.items():
        by_digest[digests[picture.photo] or row].append(row)
    yield from ((rows[0], row) for rows in by_digest.values() for row in rows[1:])
    with open_pictures(work) as rows:
        candidates = [
            (one, other, is_close and (blank is None or not blank[one]))
            for one, other, is_close in duplicates.candidate_pairs(rows, work.jobs)
            if one in pictures and other in pictures
            if one != other and any(_conflicts([pictures[one], pictures[other]]))
        ]
    thumbnail = lru_cache(maxsize=2**14)(partial(_thumbnail, work))
    with progress("duplicates", len(candidates), "pair") as bar:
        for one, other, is_copy in candidates:
            first, second = thumbnail(pictures[one].photo), thumbnail(pictures[other].photo)
            if first is not None and second is not None:
                is_copy = duplicates.pixel_correlation(first, second) >= duplicates.MIN_CORRELATION
            if is_copy:
                yield one, other
            bar.update()


def _thumbnail(work: Work, photo: str) -> np.ndarray | None:
    try:
        path = photo_path(work.source, photo)
        pixels = read_square(path, duplicates.THUMBNAIL_SIDE, Image.Resampling.BOX)
    except RetagError:
        return None
    return pixels.mean(2).astype(np.uint8)
