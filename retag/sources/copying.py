"""A copy of a data set that is a folder. It appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from retag.errors import UsageError
from retag.sources.corrections import Corrections
from retag.sources.files import place_under
from retag.sources.folder import names_a_photo, walk
from retag.system.atomic import replacing


class FolderCopy:
    """Starts as all that lies under `base`, but for the photos that the corrections leave out.

    `root` is the folder of the photos. Paths are given as they are in the original.
    """

    def __init__(self, base: Path, root: Path, corrections: Corrections) -> None:
        self.base, self._root = base, root
        self.files: dict[Path, Path | bytes] = {}
        """By its place in the copy, each file's original or its new content."""
        self.folders: set[Path] = set()
        self._links: dict[Path, Path] = {}
        for prefix, folders, files in walk(base):
            self.folders.add(place := self.place(base / prefix / "_").parent)
            self.files |= {place / file.name: Path(file) for file in files}
            for link in filter(Path.is_symlink, map(Path, folders)):
                if link.resolve().is_relative_to(base.resolve()):
                    self._links[place / link.name] = self.place(link.resolve())
        for photo, correction in corrections.items():
            if correction.is_left_out:
                self.remove(root / photo)

    def place(self, path: Path) -> Path:
        """Return where a path goes in the copy. One from outside the data set goes to the top."""
        return place_under(self.base, path) or Path(path.name)

    def write(self, path: Path, content: Path | bytes) -> None:
        self.files[self.place(path)] = content

    def remove(self, path: Path) -> None:
        self.files.pop(place_under(self.base, path) or Path(), None)

    def save(self, out: Path, *inputs: Path) -> None:
        """Make the folder `out`, which is new or empty, and outside the photos' and `inputs`."""
        out = out.resolve()
        for folder in (*inputs, self._root):
            if out.is_relative_to(folder.resolve()):
                raise UsageError(
                    f"{out} is inside {folder}, where it would be taken for a part of the data "
                    "set; give a folder outside it"
                )
        with tempfile.TemporaryDirectory(prefix=f".{out.name}.", dir=out.parent) as holder:
            draft = Path(holder, "draft")  # with the usual permissions, which `holder` lacks
            for folder in self.folders | {place.parent for place in self.files}:
                (draft / folder).mkdir(parents=True, exist_ok=True)
            for place, content in self.files.items():
                _create(draft / place, content)
            for place, target in self._links.items():
                (draft / place).symlink_to(os.path.relpath(draft / target, draft / place.parent))
            if out.exists():
                out.rmdir()
            draft.rename(out)


def save_edited(
    path: Path, contents: Mapping[Path, bytes], root: Path, left_out: Corrections, out: Path
) -> None:
    """Write a file for a file, and a folder for a folder, with these files' new `contents`."""
    if not path.is_dir():
        with replacing(out) as draft:
            draft.write_bytes(contents[path] if path in contents else path.read_bytes())
        return
    copy = FolderCopy(path, root, left_out)
    for file, content in contents.items():
        copy.write(file, content)
    copy.save(out, path)


def _create(path: Path, content: Path | bytes) -> None:
    """A photo gets a second name, which takes no room. Other files may be edited, so are copied."""
    if isinstance(content, Path) and names_a_photo(content.name):
        for link in (path.hardlink_to, path.symlink_to):
            with suppress(OSError):
                return link(content.resolve())
    with path.open("xb") as file:  # never through a link to a photo
        if isinstance(content, bytes):
            file.write(content)
        else:
            with content.open("rb") as original:
                shutil.copyfileobj(original, file)
    return None
