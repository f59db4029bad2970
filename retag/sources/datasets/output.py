"""A new copy of a data set that is a folder. It appears whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from retag.errors import UsageError
from retag.sources.folder import FoundPhoto


class NewFolder:
    def __init__(self, draft: Path) -> None:
        self._draft = draft

    def holds(self, name: str | Path) -> bool:
        return os.path.lexists(self._draft / name)

    def write(self, name: str | Path, data: bytes) -> None:
        with self._prepared(name).open("xb") as file:  # never through a link to a photo
            file.write(data)

    def copy(self, name: str | Path, original: Path) -> None:
        self.write(name, original.read_bytes())

    def link(self, name: str | Path, photo: Path) -> None:
        """Give a photo a second name, which takes no room. Where that fails, it is copied."""
        new = self._prepared(name)
        for link in (new.hardlink_to, new.symlink_to):
            with suppress(OSError):
                return link(photo.resolve())
        return self.copy(name, photo)

    def link_photos_under(self, base: Path, root: Path, photos: Iterable[FoundPhoto]) -> None:
        """Give those of the collection's photos that lie under `base` the same place here."""
        for photo in photos:
            if photo.stamp and (name := place_under(base, root, photo.name)):
                self.link(name, root / photo.name)

    def _prepared(self, name: str | Path) -> Path:
        path = self._draft / name
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def place_under(base: Path, root: Path, photo: str) -> Path | None:
    """Return the path from `base` to a photo under `root`, if the photo lies under `base`."""
    for folder, above in ((root, base), (root.resolve(), base.resolve())):
        path = Path(os.path.normpath(folder / photo))
        if path.is_relative_to(above):
            return path.relative_to(above)
    return None


@contextmanager
def new_folder(out: Path, *inputs: Path) -> Iterator[NewFolder]:
    """Yield a hidden folder that becomes `out`, which is new or empty, and outside `inputs`."""
    for folder in inputs:
        if out.resolve().is_relative_to(folder.resolve()):
            raise UsageError(
                f"{out} is inside {folder}, where it would be taken for a part of the data set; "
                "give a folder outside it"
            )
    out = out.resolve()
    holder = Path(tempfile.mkdtemp(prefix=f".{out.name}.", dir=out.parent))
    try:
        (holder / "draft").mkdir()  # with the usual permissions, which `holder` lacks
        yield NewFolder(holder / "draft")
        if out.exists():
            out.rmdir()
        (holder / "draft").rename(out)
    finally:
        shutil.rmtree(holder, ignore_errors=True)
