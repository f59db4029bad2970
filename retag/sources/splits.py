"""The splits of a data set, as the names of its folders give them."""

import re
from collections import defaultdict
from collections.abc import Iterable

_SPLIT = re.compile(
    r"(?:.*[_ -])?(train|val|test|dev|eval)(?:ing|id|idation)?(?:[_ -]?(?:set|data|images|\d+))?"
)


def split_named(name: str) -> str | None:
    """Return the split that a name stands for, such as "val" for `instances_val2017`."""
    return match[1] if (match := _SPLIT.fullmatch(name.lower())) else None


def split_folders(photos: Iterable[str]) -> dict[str, str]:
    """Return the split of each folder that is one, by its path.

    A folder `train` is a split if it stands alone or beside another split. Among `bus` and
    `truck` it is a class, and so is `bullet_train` beside it.
    """
    children = defaultdict(set)
    for folder in {photo.rpartition("/")[0] for photo in photos}:
        while folder:
            children[folder.rpartition("/")[0]].add(folder)
            folder = folder.rpartition("/")[0]
    found: dict[str, str] = {}
    for siblings in children.values():
        splits = {f: split for f in siblings if (split := split_named(f.rpartition("/")[2]))}
        if len(siblings) == 1 or (
            len(set(splits.values())) > 1 and 2 * len(splits) >= len(siblings)
        ):
            found |= splits
    return found


def splits_by_folder(photos: Iterable[str]) -> dict[str, str]:
    """Return the split of each photo that lies under a split's folder."""
    photos = list(photos)
    folders, found = split_folders(photos), {}
    for photo in photos if folders else ():
        folder = photo
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            continue
        if folder:
            found[photo] = folders[folder]
    return found
