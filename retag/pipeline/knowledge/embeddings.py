"""Words, and photos from anywhere, as vectors that compare with a work folder's features."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from retag.backbones.catalog import load_backbone
from retag.backbones.sentences import read_cached
from retag.errors import RetagError, UnreadablePhoto
from retag.system.vectors import unit_rows
from retag.workdir.artifacts.features import Features
from retag.workdir.backbone import require_same_model
from retag.workdir.work import Work

log = logging.getLogger(__name__)


def reads_text(work: Work) -> bool:
    """Return whether the features come from an image-text model. Loads none."""
    with work.open(Features) as features:
        return features.reads_text()


def read_texts(work: Work, texts: Sequence[str]) -> np.ndarray | None:
    """Return a float32 unit vector for each whole sentence, or None if no model can read them.

    The model loads only for sentences that are not in the user's cache. A file of features needs
    no model, so where the one that it names cannot be had, that is said and the run goes on.
    """
    name, width, able = _maker(work)
    if name is None or not able:
        return None
    require_same_model(work)
    if not len(texts):
        return np.zeros((0, width), np.float32)
    try:
        backbone = load_backbone(name, work.settings.precision, work.jobs)
        if not backbone.reads_text:
            raise RetagError(f"{name} reads no text")
        vectors = read_cached(backbone, texts)
    except RetagError as error:
        if not work.settings.features:
            raise
        log.warning("Going on without the meaning of the tags' names: %s.", error)
        return None
    return _fitting(vectors, name, width)


def describe_file(work: Work, path: Path) -> np.ndarray:
    """Return any photo's float32 unit embedding, by the model that made the features."""
    name, width, _ = _maker(work)
    if name is None or name == "sift":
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
    return _fitting(unit_rows(described.embedding[None]), name, width)[0]


def _maker(work: Work) -> tuple[str | None, int, bool]:
    """Return the backbone that made the features, their width, and whether it reads text."""
    with work.open(Features) as features:
        name = features.backbone()
        width = features.rows().shape[1] if name not in (None, "sift") else 0
        return name, width, features.reads_text()


def _fitting(vectors: np.ndarray, name: str, width: int) -> np.ndarray:
    if vectors.shape[1] != width:
        raise RetagError(
            f"the features have {width:,} numbers a photo, and {name} gives {vectors.shape[1]:,}; "
            "they cannot be from that model"
        )
    return vectors
