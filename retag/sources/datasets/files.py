"""The files of a data set that is a folder."""

import os
from pathlib import Path

from retag.sources.folder import WORK_MARKER


def files_under(
    folder: Path, suffix: str | tuple[str, ...], depth: int | None = None
) -> list[Path]:
    """Return the files with this suffix, in any letter case, that are not hidden.

    Follows links once.

    `depth` is the number of levels of folders to enter, and None is all.
    """
    found: list[Path] = []
    seen = set()
    for place, folders, files in os.walk(folder, followlinks=True):
        real, level = os.path.realpath(place), len(Path(place).relative_to(folder).parts)
        if real in seen or (level and WORK_MARKER in files):
            folders.clear()
            continue
        seen.add(real)
        visible = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [] if level == depth else sorted(visible)
        found += (
            Path(place, f) for f in sorted(files) if f.lower().endswith(suffix) and f[0] != "."
        )
    return found
