"""The work folder itself: the settings that it remembers, and its lock."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from retag.errors import RetagError, UsageError
from retag.settings import SETTINGS, WITHOUT_WINDOWS, Settings, checked
from retag.system.atomic import replacing
from retag.workdir.artifacts.artifact import FORMAT, newer_format

log = logging.getLogger(__name__)

SETTINGS_FILE = "retag.json"
TABLE_FILE = "tags.csv"
LOCK_SECONDS = 4
"""Long enough to wait out an open review, which rewrites the table after a click."""


def load_settings(root: Path) -> Settings | None:
    """Return the settings that the folder remembers, or None if it is no work folder yet."""
    path = root / SETTINGS_FILE
    if not path.exists():
        return None
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT:
            raise newer_format(path, stored["format"])
        settings = dict(_usable(stored["settings"], path))
        if _has_whole_pictures(stored["settings"]):
            settings["windows"] = False
        return Settings(**settings)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise RetagError(f"{path} is damaged, or from a newer retag ({error})") from None


def predates_windows(root: Path) -> bool:
    """Return whether the folder was last written by a release that stored no windows."""
    return _has_whole_pictures(json.loads((root / SETTINGS_FILE).read_bytes())["settings"])


def _has_whole_pictures(stored: dict[str, Any]) -> bool:
    """Return whether these stored settings are from before windows, and need them turned off.

    Such a work folder keeps the features that it has, and reads no photo again unasked.
    """
    is_extracted = not stored.get("features") and stored.get("backbone") not in WITHOUT_WINDOWS
    return "windows" not in stored and is_extracted


def _usable(settings: dict[str, Any], path: Path) -> Iterator[tuple[str, Any]]:
    """Yield the stored settings that are valid, and warn of the others.

    Release 0.1 saved a value of any type, and a switch was on if Python found it true.
    """
    for name, value in settings.items():
        try:
            yield name, checked(name, bool(value) if SETTINGS[name].type is bool else value)
        except UsageError as error:
            log.warning("%s: %s. Using the default.", path, error)


def save_settings(root: Path, settings: Settings) -> None:
    with replacing(root / SETTINGS_FILE) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "settings": asdict(settings)}, indent=2))


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Lock the folder for writing. The system frees the lock if its holder dies."""
    from filelock import FileLock, Timeout

    if (root / TABLE_FILE).exists() and not (root / SETTINGS_FILE).exists():
        raise RetagError(
            f"{root / TABLE_FILE} is not retag's and would be lost; use another folder"
        )
    root.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(root / ".lock").acquire(timeout=LOCK_SECONDS)
    except Timeout:
        raise RetagError(f"another retag is working in {root}; wait for it to end") from None
    with held:
        yield
