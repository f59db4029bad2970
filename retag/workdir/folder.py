"""The work folder itself: the settings that it remembers, and its lock."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from retag.errors import RetagError
from retag.settings import Settings
from retag.system.atomic import replacing
from retag.workdir.artifacts.artifact import FORMAT, newer_format
from retag.workdir.upgrade.settings import has_whole_pictures, upgraded_settings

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
        return upgraded_settings(stored["settings"], path)
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise RetagError(f"{path} is damaged, or from a newer retag ({error})") from None


def predates_windows(root: Path) -> bool:
    """Return whether the folder was last written by a release that stored no windows."""
    return has_whole_pictures(json.loads((root / SETTINGS_FILE).read_bytes())["settings"])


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
