"""A folder for each class, as torchvision's ImageFolder and Keras read them."""

import logging
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from retag.errors import RetagError, some_of
from retag.keywords import clean_text, fold
from retag.sources.classes import class_tagging
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Corrections, Dataset, Task
from retag.sources.folder import find_photos
from retag.sources.source import Tagging
from retag.sources.splits import split_folders

log = logging.getLogger(__name__)

_COMPANIONS = (".xmp", ".XMP", ".txt", ".json", ".xml")


def class_folders(photos: Sequence[str]) -> dict[str, str]:
    """Return the path of each photo's class folder, which is the top one, as in torchvision.

    Splits, the folders beside them, `images` and a folder that holds all the photos are above it.
    """
    beside_splits = {folder.rpartition("/")[0] for folder in split_folders(photos)}
    folders = {photo.rpartition("/")[0] for photo in photos}
    shared = len(os.path.commonprefix([folder.split("/") for folder in folders]))  # noqa: RUF071
    found = {}
    for folder in filter(None, folders):
        parts = folder.split("/")
        for depth in range(min(shared, len(parts) - 1), len(parts)):
            if "/".join(parts[:depth]) not in beside_splits and parts[depth].lower() != "images":
                found[folder] = "/".join(parts[: depth + 1])
                break
    return {p: found[folder] for p in photos if (folder := p.rpartition("/")[0]) in found}


class ClassFolders(Dataset):
    def read(self) -> Tagging:
        folders = class_folders(self.photos)
        if not folders:
            raise RetagError(f"--tags-from folders needs a folder for each class in {self.root}")
        for photo, top in folders.items():
            if photo.count("/") > top.count("/") + 1:
                log.info("The top one of nested folders is the class: %s is in %s.", photo, top)
                break
        classes = _class_names(set(folders.values()))
        labels = {photo: [classes[top]] for photo, top in folders.items()}
        return class_tagging(self.photos, labels, (), {})

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        """Loaders number the classes by their folders, so every split keeps all of those."""
        found = {photo.name for photo in find_photos(self.root)}
        if absent := next((photo for photo in self.photos if photo not in found), None):
            raise RetagError(f"{absent} is not in {self.root}, so it cannot be put in a folder")
        folders = class_folders(self.photos)
        classes = _class_names(set(folders.values()))
        copy = FolderCopy(self.root, self.root, corrections)
        for photo, folder in folders.items():
            label = corrections[photo].of(classes[folder]) if photo in corrections else None
            if label and label != classes[folder]:
                _move(copy, Path(photo), Path(folder), _folder_of(label, Path(folder), classes))
        tops = {Path(top): fold(name) for top, name in classes.items()}
        filled = {above for place in copy.files for above in place.parents}
        splits = {top.parent for top in tops}
        new = {top.name for top in filled - copy.folders if top.parent in splits}
        new = {name for name in new if fold(name) not in tops.values()}
        retired = {name for correction in corrections.values() for name in correction.retired}
        gone = {top for top, name in tops.items() if name in retired} - filled
        wanted = tops.keys() - gone | {split / name for split in splits for name in new}
        copy.folders = wanted | {f for f in copy.folders if gone.isdisjoint([f, *f.parents])}
        copy.save(out)
        if empty := sorted(map(str, wanted - filled)):
            log.warning(
                "These folders are empty, and keep the classes' numbers the same: %s. "
                "torchvision's ImageFolder needs allow_empty=True for them.",
                some_of(empty),
            )
        tables = [str(place) for place in copy.files if place.suffix in (".csv", ".jsonl")]
        if corrections and tables:
            log.warning("These are unchanged, and may name photos that moved: %s", some_of(tables))
        return []


def _class_names(folders: set[str]) -> dict[str, str]:
    """Return each folder's class. `A` and `a` side by side are two classes; in two splits, one."""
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


def _folder_of(label: str, beside: Path, classes: dict[str, str]) -> Path:
    """Return the class's folder in the same split. It may be new."""
    known = [Path(folder) for folder, name in classes.items() if fold(name) == fold(label)]
    if known:
        return beside.with_name(min(known, key=lambda top: (top.parent != beside.parent, top)).name)
    if label.startswith(".") or set(label) & set("/\\:"):
        raise RetagError(f"no folder can be called {label!r}; take that answer back, or rename it")
    return beside.with_name(label)


def _move(copy: FolderCopy, old: Path, old_class: Path, new_class: Path) -> None:
    """Move a photo with its sidecar and its caption.

    Classes often number their photos alike, so a moved `1.jpg` may become `1_2.jpg`.
    """
    new = wanted = new_class / old.relative_to(old_class)
    number = 1
    while any(p in copy.files for p in (new, *map(new.with_suffix, _COMPANIONS))):
        number += 1
        new = wanted.with_stem(f"{wanted.stem}_{number}")
    endings = [old.suffix, *_COMPANIONS, *(old.suffix + suffix for suffix in _COMPANIONS)]
    for ending in endings:
        place = copy.place(copy.base / old.with_name(old.stem + ending))
        if place in copy.files:
            copy.files[new.with_name(new.stem + ending)] = copy.files.pop(place)
