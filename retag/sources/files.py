"""The files of a data set that is a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from retag.sources.folder import WORK_MARKER


def walk(folder: Path, depth: int | None = None) -> Iterator[tuple[Path, list[str], list[str]]]:
    """Yield what `os.walk` does, but for hidden folders and work folders. Follows links once.

    `depth` is the number of levels of folders to enter, and None is all.
    """
    seen = set()
    for place, folders, files in os.walk(folder, followlinks=True):
        real, level = os.path.realpath(place), len(Path(place).relative_to(folder).parts)
        if real in seen or (level and WORK_MARKER in files):
            folders.clear()
            continue
        seen.add(real)
        visible = (name for name in folders if not name.startswith((".", "__MACOSX")))
        folders[:] = [] if level == depth else sorted(visible)
        yield Path(place), folders, sorted(files)


def files_under(
    folder: Path, suffix: str | tuple[str, ...], depth: int | None = None
) -> list[Path]:
    """Return the files with this suffix, in any letter case, that are not hidden."""
    return [
        place / name
        for place, _, files in walk(folder, depth)
        for name in files
        if name.lower().endswith(suffix) and name[0] != "."
    ]


def place_under(base: Path, path: Path) -> Path | None:
    """Return the way from `base` to a path that lies under it, really or through a link."""
    real = Path(os.path.realpath(path.parent), path.name)
    for inner, above in ((real, base.resolve()), (path.absolute(), base.absolute())):
        if (inner := Path(os.path.normpath(inner))).is_relative_to(above):
            return inner.relative_to(above)
    return None
