"""Words, and photos from anywhere, as vectors that compare with a work folder's features."""

import logging
from functools import partial
from pathlib import Path

import numpy as np

from retag.backbones.catalog import load_backbone
from retag.backbones.sentences import read_cached
from retag.errors import RetagError, UnreadablePhoto
from retag.system.vectors import unit_rows
from retag.tags.vectors import TextReader
from retag.workdir.artifacts.features import Features
from retag.workdir.backbone import require_same_model
from retag.workdir.work import Work

log = logging.getLogger(__name__)


def reads_text(work: Work) -> bool:
    """Return whether the features come from an image-text model. Loads none."""
    with work.open(Features) as features:
        return features.reads_text()


def text_reader(work: Work) -> TextReader | None:
    """Return what gives a float32 unit vector for each sentence, or None if no model reads text.

    The model loads only for sentences that are not in the user's cache. A file of features needs
    no model, so where the one that it names cannot be had, that is said and the run goes on.
    """
    if not reads_text(work):
        return None
    name, width = _maker(work)
    require_same_model(work)
    try:
        backbone = load_backbone(name, work.settings.precision, work.jobs)
        if not backbone.reads_text:
            raise RetagError(f"{name} reads no text")
        vectors = read_cached(backbone, [""])
    except RetagError as error:
        if not work.settings.features:
            raise
        log.warning("Going on without the meaning of the tags' names: %s.", error)
        return None
    _check_width(vectors, name, width)
    return partial(read_cached, backbone)


def describe_file(work: Work, path: Path) -> np.ndarray:
    """Return any photo's float32 unit embedding, by the model that made the features."""
    name, width = _maker(work)
    if not width:
        raise RetagError(
            "a photo from outside can be compared only with the features of a pretrained model, "
            f"and these {'are SIFT words' if name else 'name none in an array `backbone`'}"
        )
    require_same_model(work)
    backbone = load_backbone(name, work.settings.precision)
    try:
        [described] = backbone.describe([backbone.decoder()(path)], patches=False)
    except UnreadablePhoto as error:
        raise RetagError(f"cannot read {path}: {error}") from None
    _check_width(described.embedding, name, width)
    return unit_rows(described.embedding[None])[0]


def _maker(work: Work) -> tuple[str, int]:
    """Return the backbone that made the features, and their width if it is a pretrained model."""
    with work.open(Features) as features:
        name = features.backbone() or ""
        return name, 0 if name in ("", "sift") else features.rows().shape[1]


def _check_width(vectors: np.ndarray, name: str, width: int) -> None:
    if vectors.shape[-1] != width:
        raise RetagError(
            f"the features have {width:,} numbers a photo, and {name} gives {vectors.shape[-1]:,}; "
            "they cannot be from that model"
        )
