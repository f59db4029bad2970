"""The pretrained model of a work folder: whether it is available, and still the same."""

from contextlib import suppress
from pathlib import Path

from retag.backbones.catalog import load_backbone
from retag.backbones.choice import fetch_if_possible
from retag.backbones.model_files import PINNED, ModelFiles
from retag.errors import RetagError
from retag.methods.catalog import METHODS
from retag.settings import Settings
from retag.sources.features_file import read_backbone
from retag.workdir.work import Work


def fetch_model(settings: Settings, chosen: bool) -> None:
    """Download the model if it was just `chosen`, or if a file of features names it.

    This comes before the settings are saved, so that a model which cannot be had is not remembered.
    """
    if name := _named_by_file(settings):
        fetch_if_possible(name)
    elif chosen and not settings.features and settings.backbone != "sift":
        ModelFiles(settings.backbone).fetch()


def model_fingerprint(work: Work) -> str | None:
    """Return the fingerprint of the backbone's weights and preprocessing.

    A model that is not available is assumed unchanged, since its stored features work without it.
    """
    name, made = work.settings.backbone, work.record("features")
    is_known = name == "sift" or name in PINNED or ModelFiles(name).at_hand()
    if not is_known and made and made.settings.get("backbone") == name:
        return made.other_inputs.get("model")
    return load_backbone(name, work.settings.precision).fingerprint


def reader_fingerprint(work: Work) -> str | None:
    """Return the fingerprint of the model that a file of features names, if that is used."""
    if (name := _named_by_file(work.settings)) and ModelFiles(name).at_hand():
        with suppress(RetagError):
            return load_backbone(name, work.settings.precision).fingerprint
    return None


def require_same_model(work: Work) -> None:
    """Raise RetagError if the model has changed, so that new and stored vectors would differ."""
    made = work.record("features")
    if made and (then := made.other_inputs.get("model")):
        name, precision = made.settings["backbone"], made.settings.get("precision", "fast")
        if load_backbone(name, precision).fingerprint != then:
            raise RetagError(f"{name} changed since the photos were read; run `retag run` first")


def _named_by_file(settings: Settings) -> str | None:
    """Return the model that a file of features names. An unreadable file is left to `extract`."""
    if settings.features and METHODS[settings.method].context:
        with suppress(RetagError, OSError):
            return read_backbone(Path(settings.features))
    return None
