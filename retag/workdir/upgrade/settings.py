"""The settings of an older retag.json."""

import logging
from pathlib import Path
from typing import Any

from retag.errors import UsageError
from retag.settings import SETTINGS, WITHOUT_WINDOWS, Settings, checked

log = logging.getLogger(__name__)


def upgraded_settings(stored: dict[str, Any], path: Path) -> Settings:
    """Return the stored settings that are valid, and warn of the others.

    Release 0.1 saved a value of any type, and a switch was on if Python found it true.
    """
    valid: dict[str, Any] = {"windows": False} if has_whole_pictures(stored) else {}
    for name, value in stored.items():
        try:
            valid[name] = checked(name, bool(value) if SETTINGS[name].type is bool else value)
        except UsageError as error:
            log.warning("%s: %s. Using the default.", path, error)
    return Settings(**valid)


def has_whole_pictures(stored: dict[str, Any]) -> bool:
    """Return whether these stored settings are from before windows, and need them turned off.

    Such a work folder keeps the features that it has, and reads no photo again unasked.
    """
    is_extracted = not stored.get("features") and stored.get("backbone") not in WITHOUT_WINDOWS
    return "windows" not in stored and is_extracted
