"""A folder for each class, as torchvision's ImageFolder and Keras read them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from retag.errors import RetagError
from retag.keywords import clean_text, fold
from retag.sources.classes import class_tagging
from retag.sources.corrections import Corrections, Task
from retag.sources.datasets.output import NewFolder, new_folder
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.splits import split_folders


def class_folders(photos: Sequence[str]) -> dict[str, str]:
    """Return the path of each photo's class folder: the nearest that is neither a split nor
    `images`.
    """
    splits, found = split_folders(photos), {}
    for photo in photos:
        folder = photo.rpartition("/")[0]
        while folder in splits or folder.rpartition("/")[2].lower() == "images":
            folder = folder.rpartition("/")[0]
        if folder:
            found[photo] = folder
    return found


@dataclass(frozen=True)
class ClassFolders:
    root: Path

    def files(self) -> list[Path]:
        return []

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        folders = class_folders(names)
        if not folders:
            raise RetagError(f"--tags-from folders needs a folder for each class in {self.root}")
        classes = _class_names(set(folders.values()))
        return class_tagging(names, {photo: [classes[own]] for photo, own in folders.items()})

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write the folder `out`, with a link to each photo in the folder of its class."""
        if absent := next((photo.name for photo in photos if not photo.stamp), None):
            raise RetagError(f"{absent} is not in {self.root}, so it cannot be put in a folder")
        folders = class_folders([photo.name for photo in photos])
        classes = _class_names(set(folders.values()))
        with new_folder(out, self.root) as new:
            for photo in sorted(photos, key=lambda photo: photo.name in corrections):
                place = PurePosixPath(photo.name)
                if photo.name in corrections and (folder := folders.get(photo.name)):
                    label = corrections[photo.name].of(classes[folder]) or classes[folder]
                    moved = _folder_of(label, PurePosixPath(folder), classes)
                    place = _free(new, moved / place.relative_to(folder))
                new.link(place.as_posix(), self.root / photo.name)
                if photo.sidecar:
                    new.copy(f"{place}.xmp", self.root / photo.sidecar)
        return []


def _class_names(folders: set[str]) -> dict[str, str]:
    """Return the class of each folder, by its path.

    `A` and `a` side by side are two classes; in two splits they are one.
    """
    siblings = defaultdict(list)
    for folder in sorted(folders):
        above, _, name = folder.rpartition("/")
        siblings[above, fold(name)].append(name)
    numbered = Counter[str]()
    for alike in siblings.values():
        numbered |= Counter({name: n for n, name in enumerate(alike, 1) if len(alike) > 1})
    names = {folder: folder.rpartition("/")[2] for folder in folders}
    return {
        folder: f"{clean_text(name)} ({numbered[name]})" if numbered[name] else clean_text(name)
        for folder, name in names.items()
    }


def _folder_of(label: str, beside: PurePosixPath, classes: dict[str, str]) -> PurePosixPath:
    """Return the class's folder in the same split.

    It may be new, even for a class typed in a review.
    """
    known = [PurePosixPath(folder) for folder, name in classes.items() if fold(name) == fold(label)]
    if known:
        return beside.with_name(min(known, key=lambda own: (own.parent != beside.parent, own)).name)
    if label.startswith(".") or set(label) & set("/\\:"):
        raise RetagError(f"no folder can be called {label!r}; take that answer back, or rename it")
    return beside.with_name(label)


def _free(new: NewFolder, place: PurePosixPath) -> PurePosixPath:
    """Return `place`, or a numbered name beside it if that is taken.

    Classes often number their photos alike, and a moved `1.jpg` must not replace another.
    """
    free, number = place, 1
    while new.holds(free.as_posix()):
        number += 1
        free = place.with_stem(f"{place.stem}_{number}")
    return free
