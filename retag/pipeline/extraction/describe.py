"""Computes the features of photos. Decoding runs in other processes, where a crash does no harm."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np

from retag.backbones import NO_WINDOWS, Backbone, Decoder, Description
from retag.backbones.catalog import load_backbone
from retag.errors import RetagError, UnreadablePhoto
from retag.photos.regions import read_crops, split_box_name
from retag.pipeline.pool import run_guarded
from retag.settings import Settings
from retag.system.blocks import map_ahead
from retag.workdir.work import Work

PHOTOS_A_TASK = 16

Outcomes = dict[str, Description | str]
"""By a photo's name: its features, or why it has none."""


def describe_photos(work: Work, names: Sequence[str]) -> Iterator[Outcomes]:
    """Yield the features of the named photos, or why they have none, a batch at a time."""
    settings = work.settings
    batches = _batches(names)
    if settings.backbone == "sift" or work.scheduler:
        for batch, done in run_guarded(work, partial(_decode_and_describe, settings), batches):
            yield done or _crashed(batch)
        return
    # One copy of the model serves all cores, or the GPU.
    backbone = load_backbone(settings.backbone, settings.precision, work.jobs)
    decoded = run_guarded(work, partial(_decode, backbone.decoder(), work.source), batches)
    pictures = (done or _crashed(batch) for batch, done in decoded)
    yield from map_ahead(partial(_describe, backbone, settings), pictures, work.jobs)


def _by_photo(names: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each photo with the names of its pictures: its boxes, or itself."""
    for photo, pictures in groupby(names, lambda name: split_box_name(name)[0]):
        yield photo, list(pictures)


def _batches(names: Sequence[str]) -> Iterator[list[str]]:
    """Yield the names in batches that keep a photo's boxes together, so it is decoded once."""
    batch: list[str] = []
    for _, pictures in _by_photo(names):
        if len(batch) >= PHOTOS_A_TASK:
            yield batch
            batch = []
        batch += pictures
    yield batch


def _decode(decoder: Decoder, root: Path, names: Sequence[str]) -> dict[str, np.ndarray | str]:
    if not root.is_dir():
        raise RetagError(f"a worker cannot see {root}; every worker must read it at that path")
    pictures: dict[str, np.ndarray | str] = {}
    for photo, parts in _by_photo(names):
        keys = [split_box_name(name)[1] for name in parts]
        try:
            sources = read_crops(root / photo, keys) if keys[0] else [root / photo]
            pictures |= zip(parts, map(decoder, sources), strict=True)
        except UnreadablePhoto as error:
            pictures |= dict.fromkeys(parts, str(error))
    return pictures


def _describe(backbone: Backbone, settings: Settings, decoded: dict) -> Outcomes:
    pictures = {name: pixels for name, pixels in decoded.items() if not isinstance(pixels, str)}
    described = backbone.describe(list(pictures.values()), settings.patches)
    if settings.boxes or not settings.windows:
        described = [features._replace(windows=NO_WINDOWS) for features in described]
    return decoded | dict(zip(pictures, described, strict=True))


def _decode_and_describe(settings: Settings, names: Sequence[str]) -> Outcomes:
    backbone = load_backbone(settings.backbone, settings.precision)
    decoded = _decode(backbone.decoder(), Path(settings.source or ""), names)
    return _describe(backbone, settings, decoded)


def _crashed(names: Sequence[str]) -> dict:
    return dict.fromkeys(names, "it crashed the decoder")
