"""What `--backbone` comes to mean in a work folder."""

import logging
import os
from contextlib import suppress
from pathlib import Path

from retag.backbones.model_files import SIGLIP2, ModelFiles, ModelUnavailable
from retag.errors import RetagError
from retag.settings import DINOV2, Settings
from retag.system.cache import CacheUnwritable, cache_path

log = logging.getLogger(__name__)

SHORT_NAMES = {"siglip2": SIGLIP2, "dinov2": DINOV2}
VARIABLE = "RETAG_BACKBONE"
"""Says what `auto` means, such as a model's folder on a machine with no network."""


def settle_backbone(name: str) -> str:
    """Return the backbone by a name that will mean the same tomorrow, whatever is at hand then."""
    if name == "auto":
        name = os.environ.get(VARIABLE) or _default_model()
    if name in SHORT_NAMES or name == "sift":
        return SHORT_NAMES.get(name, name)
    folder = Path(name).expanduser()
    is_path = folder.is_dir() or folder.is_absolute() or name.startswith(".")
    return str(folder.resolve()) if is_path else name


def tell_of_better(settings: Settings) -> None:
    if settings.preset == "best" and settings.backbone in ("sift", DINOV2):
        log.warning(
            "This work folder keeps its backbone, %s. There is now a better one, which also reads "
            "the tags' names: add --backbone siglip2. It will look at every photo once more.",
            settings.backbone,
        )


def fetch_if_possible(name: str) -> None:
    """Download a model that a run can do without, and ignore a failure.

    Whoever then needs it says why it is not there.
    """
    with suppress(RetagError):
        ModelFiles(name).fetch(retry=False)


def _default_model() -> str:
    """Fetch the default model and return its name. No weaker one stands in for it unasked."""
    try:
        cache_path("models/any")
        ModelFiles(SIGLIP2).fetch()
    except (ModelUnavailable, CacheUnwritable) as error:
        raise RetagError(
            f"retag {error}. Run again once that is mended. (--backbone sift needs no model, but "
            "tells little of what a photo shows.)"
        ) from None
    return SIGLIP2
