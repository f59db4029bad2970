"""What `--backbone` comes to mean in a work folder."""

import logging
import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from retag.backbones.model_files import SIGLIP2, ModelFiles, ModelUnavailable
from retag.errors import RetagError
from retag.settings import Settings
from retag.system.cache import CacheUnwritable, cache_path

log = logging.getLogger(__name__)

DINOV2 = "facebook/dinov2-small"
SHORT_NAMES = {"siglip2": SIGLIP2, "dinov2": DINOV2}
VARIABLE = "RETAG_BACKBONE"
"""Says what `auto` means, such as a model's folder on a machine with no network."""


def settle_backbone(name: str) -> str:
    """The backbone by a name that will mean the same tomorrow, whatever is at hand then."""
    if name == "auto":
        name = os.environ.get(VARIABLE) or _best_at_hand()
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
    """For a model that a run can do without. Whoever then needs it says why it is not there."""
    with suppress(RetagError):
        ModelFiles(name).fetch()


def _best_at_hand() -> str:
    try:
        cache_path("models/any")
        ModelFiles(SIGLIP2).fetch()
    except (ModelUnavailable, CacheUnwritable) as error:
        has_extra = find_spec("torch") and find_spec("transformers")
        has_dinov2 = has_extra and ModelFiles(DINOV2).at_hand()
        log.warning(
            "Using %s, since retag %s. Once that is mended, add --backbone siglip2: it finds far "
            "more, and reads the tags' names.",
            "DINOv2" if has_dinov2 else "SIFT words, which tell little of what a photo shows",
            error,
        )
        return DINOV2 if has_dinov2 else "sift"
    return SIGLIP2
