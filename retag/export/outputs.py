"""Guards the owner's files against being given as the place for an output."""

from pathlib import Path

from retag.errors import UsageError
from retag.photos.suffixes import PHOTO_SUFFIXES
from retag.settings import PATHS
from retag.workdir.folder import SETTINGS_FILE, TABLE_FILE
from retag.workdir.work import Work


def check_output(work: Work, path: Path) -> None:
    """Refuse to write over a photo, a sidecar, an input or a file of the work folder."""
    inputs = (Path(given) for name in PATHS if (given := getattr(work.settings, name)))
    precious = {p.resolve() for p in (*inputs, work.root / TABLE_FILE, work.root / SETTINGS_FILE)}
    kinds = PHOTO_SUFFIXES | {".xmp", ".h5", ".sqlite", ".db", ".lrcat"}
    if path.resolve() in precious or path.suffix.lower() in kinds:
        raise UsageError(f"retag does not write to {path}, lest a photo or its data be lost")
    if not path.parent.is_dir():
        raise UsageError(f"there is no folder {path.parent}")
