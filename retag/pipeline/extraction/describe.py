"""Computes the features of photos. Decoding runs in other processes, where a crash does no harm."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from retag.backbones import NO_WINDOWS, Backbone, Decoder, Description
from retag.backbones.catalog import load_backbone
from retag.errors import RetagError, UnreadablePhoto
from retag.pipeline.pool import run_guarded
from retag.settings import Settings
from retag.system.blocks import blocks, map_ahead
from retag.workdir.work import Work

PHOTOS_A_TASK = 16

Outcomes = dict[str, Description | str]
"""By a photo's name: its features, or why it has none."""


def describe_photos(work: Work, names: Sequence[str]) -> Iterator[Outcomes]:
    """Yield the features of the named photos, or why they have none, a batch at a time."""
    settings = work.settings
    batches = (names[block] for block in blocks(len(names), PHOTOS_A_TASK))
    if settings.backbone == "sift" or work.scheduler:
        for batch, done in run_guarded(work, partial(_decode_and_describe, settings), batches):
            yield done or _crashed(batch)
        return
    # One copy of the model serves all cores, or the GPU.
    backbone = load_backbone(settings.backbone, settings.precision, work.jobs)
    decoded = run_guarded(work, partial(_decode, backbone.decoder(), work.source), batches)
    pictures = (done or _crashed(batch) for batch, done in decoded)
    yield from map_ahead(partial(_describe, backbone, settings), pictures, work.jobs)


def _decode(decoder: Decoder, root: Path, names: Sequence[str]) -> dict[str, np.ndarray | str]:
    if not root.is_dir():
        raise RetagError(f"a worker cannot see {root}; every worker must read it at that path")
    pictures: dict[str, np.ndarray | str] = {}
    for name in names:
        try:
            pictures[name] = decoder(root / name)
        except UnreadablePhoto as error:
            pictures[name] = str(error)
    return pictures


def _describe(backbone: Backbone, settings: Settings, decoded: dict) -> Outcomes:
    pictures = {name: pixels for name, pixels in decoded.items() if not isinstance(pixels, str)}
    described = backbone.describe(list(pictures.values()), settings.patches)
    if not settings.windows:
        described = [own._replace(windows=NO_WINDOWS) for own in described]
    return decoded | dict(zip(pictures, described, strict=True))


def _decode_and_describe(settings: Settings, names: Sequence[str]) -> Outcomes:
    backbone = load_backbone(settings.backbone, settings.precision)
    decoded = _decode(backbone.decoder(), Path(settings.source or ""), names)
    return _describe(backbone, settings, decoded)


def _crashed(names: Sequence[str]) -> dict:
    return dict.fromkeys(names, "it crashed the decoder")
