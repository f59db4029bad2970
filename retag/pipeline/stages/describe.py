"""From photo files to features: decoding in guarded processes, beside the model."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from retag.backbones import LONGEST_SIDE, Description
from retag.errors import RetagError, UnreadablePhoto
from retag.photos.pixels import read_photo
from retag.pipeline.pool import run_guarded
from retag.pipeline.work import Work
from retag.settings import Settings
from retag.system.blocks import blocks, map_ahead

PHOTOS_A_TASK = 16

Outcomes = dict[str, Description | str]
"""By a photo's name: its features, or why it has none."""


def describe_photos(work: Work, names: Sequence[str]) -> Iterator[Outcomes]:
    """Yield the outcomes a batch at a time, in order."""
    settings = work.settings
    batches = (names[block] for block in blocks(len(names), PHOTOS_A_TASK))
    if settings.backbone == "sift" or work.scheduler:
        for batch, done in run_guarded(work, partial(_decode_and_describe, settings), batches):
            yield done or _crashed(batch)
        return
    # One copy of the model serves all cores, or the GPU.
    from retag.backbones.deep import load_backbone

    threads = work.jobs if load_backbone(settings.backbone).device == "cpu" else 1
    decoded = run_guarded(work, partial(_decode, settings), batches)
    pictures = (done or _crashed(batch) for batch, done in decoded)
    yield from map_ahead(partial(_describe, settings), pictures, threads)


def _decode(settings: Settings, names: Sequence[str]) -> dict[str, np.ndarray | str]:
    root = Path(settings.source or "")
    if not root.is_dir():
        raise RetagError(f"a worker cannot see {root}; every worker must read it at that path")
    pictures: dict[str, np.ndarray | str] = {}
    for name in names:
        try:
            pictures[name] = np.asarray(read_photo(root / name, LONGEST_SIDE))
        except UnreadablePhoto as error:
            pictures[name] = str(error)
    return pictures


def _describe(settings: Settings, decoded: dict) -> Outcomes:
    pictures = {name: pixels for name, pixels in decoded.items() if not isinstance(pixels, str)}
    if settings.backbone == "sift":
        from retag.backbones.sift import describe

        described = describe(list(pictures.values()))
    else:
        from retag.backbones.deep import load_backbone

        backbone = load_backbone(settings.backbone)
        described = backbone.describe(list(pictures.values()), settings.patches)
    return decoded | dict(zip(pictures, described, strict=True))


def _decode_and_describe(settings: Settings, names: Sequence[str]) -> Outcomes:
    return _describe(settings, _decode(settings, names))


def _crashed(names: Sequence[str]) -> dict:
    return dict.fromkeys(names, "it crashed the decoder")
