"""Photos that are copies of each other."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image
from scipy.cluster.hierarchy import DisjointSet

from retag.errors import RetagError
from retag.findings import Duplicates
from retag.methods.suspects import duplicates
from retag.photos.pixels import read_square
from retag.photos.thumbnail import photo_path
from retag.system.blocks import map_ahead
from retag.system.progress import progress
from retag.workdir.artifacts.features import Features
from retag.workdir.pictures import open_pictures
from retag.workdir.plan import has_looks
from retag.workdir.work import Work

MOST_READ = 100_000
"""Of a larger data set, as of a library, only the photos that their features pair are read."""


class Marks(NamedTuple):
    """What the collection says of one photo."""

    labels: list[str]
    splits: list[str]


def find_duplicates(work: Work, photos: Mapping[str, Marks], is_dataset: bool) -> list[Duplicates]:
    """Return the groups of copies. A library's bursts are no fault, unless their tags differ."""
    by_features = has_looks(work.settings) and not work.settings.boxes
    with work.open(Features) as features:
        digests = features.digests() if by_features else {}
    groups, first = DisjointSet(photos), dict[str, str]()
    for photo in photos:
        groups.merge(photo, first.setdefault(digests.get(photo) or photo, photo))
    pairs = {
        (one, other): is_close
        for one, other, is_close in (_alike(work) if by_features else ())
        if one in photos and other in photos and (is_dataset or photos[one] != photos[other])
    }
    reads_all = is_dataset and len(photos) <= MOST_READ
    thumbnails = _thumbnails(work, sorted(photos if reads_all else set().union(*pairs)))
    if reads_all and (names := list(thumbnails)):
        found = duplicates.pixel_candidates(np.stack(list(thumbnails.values())), work.jobs)
        pairs = {(names[one], names[other]): False for one, other in found} | pairs
    with progress("Comparing", len(pairs), "pair") as bar:
        for (one, other), is_copy in pairs.items():
            if one in thumbnails and other in thumbnails:
                fit = duplicates.pixel_correlation(thumbnails[one], thumbnails[other])
                is_copy = fit >= duplicates.MIN_CORRELATION
            if is_copy:
                groups.merge(one, other)
            bar.update()
    copies = sorted(sorted(group) for group in groups.subsets() if len(group) > 1)
    described = (_described(group, photos) for group in copies)
    return [g for g in described if is_dataset or g.labels_differ or g.across_splits]


def _described(group: list[str], photos: Mapping[str, Marks]) -> Duplicates:
    labels, splits = map(list, zip(*(photos[photo] for photo in group), strict=True))
    labels_differ = any(others != labels[0] for others in labels)
    return Duplicates(group, labels, splits, labels_differ, len(set().union(*splits)) > 1)


def _alike(work: Work) -> Iterator[tuple[str, str, bool]]:
    """Yield both ways round the photos that features pair, and whether they are close enough to
    count as copies where the pixels cannot be read.
    """
    with work.open(Features) as features:
        blank, names = features.blank(), features.photos()
        photos = [names[index] for index in features.pictures().tolist()]
    with open_pictures(work) as rows:
        for one, other, is_close in duplicates.candidate_pairs(rows, work.jobs):
            is_close &= blank is None or not blank[one]
            yield photos[one], photos[other], is_close
            yield photos[other], photos[one], is_close


def _thumbnails(work: Work, photos: Sequence[str]) -> dict[str, np.ndarray]:
    """Return a small grey square for each of the photos that can be read."""
    thumbnails = {}
    with progress("Looking for copies", len(photos), "photo") as bar:
        read = map_ahead(partial(_thumbnail, work), photos, work.jobs)
        for photo, thumbnail in zip(photos, read, strict=True):
            if thumbnail is not None:
                thumbnails[photo] = thumbnail
            bar.update()
    return thumbnails


def _thumbnail(work: Work, photo: str) -> np.ndarray | None:
    try:
        path = photo_path(work.source, photo)
        pixels = read_square(path, duplicates.THUMBNAIL_SIDE, Image.Resampling.BOX)
    except RetagError:
        return None
    return pixels.mean(2).astype(np.uint8)
