"""The files of a data set that is a folder."""

import os
from pathlib import Path

from retag.sources.folder import walk


def files_under(
    folder: Path, suffix: str | tuple[str, ...], depth: int | None = None
) -> list[Path]:
    """Return the files with this suffix in any letter case, but for hidden ones, folder by folder.

    `depth` is the number of levels of folders to enter, and None is all.
    """
    found = {}
    for prefix, folders, files in walk(folder, quiet=True):
        if prefix.count("/") == depth:
            folders.clear()
        visible = (file.name for file in files if file.name[0] != ".")
        found[folder / prefix] = [name for name in visible if name.lower().endswith(suffix)]
    return [place / name for place in sorted(found) for name in found[place]]


def place_under(base: Path, path: Path) -> Path | None:
    """Return the way from `base` to a path that lies under it, really or through a link."""
    real = Path(os.path.realpath(path.parent), path.name)
    for inner, above in ((real, base.resolve()), (path.absolute(), base.absolute())):
        if (inner := Path(os.path.normpath(inner))).is_relative_to(above):
            return inner.relative_to(above)
    return None
