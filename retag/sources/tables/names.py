"""Which photo a person means by a name."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path, PurePosixPath

from retag.keywords import fold


class PhotoFinder:
    """Finds a photo by its name as another system or a person would write it.

    That is with backslashes, in another Unicode form or letter case, by a path that leads through
    the collection's folder, or by the file's name alone, with or without its suffix.
    """

    def __init__(self, names: Sequence[str], root: Path) -> None:
        self._exact = {name: index for index, name in enumerate(names)}
        self._folders = {loosen(root.name), loosen(root.resolve().name)}

    def find(self, name: str) -> int | None:
        """Return the photo's index; None if the name fits none, or several."""
        if name in self._exact:
            return self._exact[name]
        path = PurePosixPath(name.replace("\\", "/"))
        if str(path) in self._exact:
            return self._exact[str(path)]
        parts = loosen(str(path)).split("/")
        starts = [0] + [i + 1 for i, part in enumerate(parts) if part in self._folders]
        tails = ("/".join(parts[start:]) for start in starts)
        fits = next((form[tail] for tail in tails for form in self._loose if tail in form), [])
        return fits[0] if len(fits) == 1 else None

    @cached_property
    def _loose(self) -> list[dict[str, list[int]]]:
        """The photos by path, by file name, and by either without its suffix."""
        forms: list[dict[str, list[int]]] = [defaultdict(list) for _ in range(4)]
        for name, index in self._exact.items():
            path = loosen(name)
            file = path.rpartition("/")[2]
            spellings = path, file, path.rpartition(".")[0], file.rpartition(".")[0]
            for form, spelling in zip(forms, spellings, strict=True):
                form[spelling].append(index)
        return forms


def loosen(name: str) -> str:
    """Return the form in which paths are matched: letter case and runs of spaces do not count."""
    return " ".join((name.lower() if name.isascii() else fold(name)).split())
