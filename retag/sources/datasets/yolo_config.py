"""What describes a YOLO data set: Ultralytics' `data.yaml`, or Darknet's list of class names."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.sources.classes import class_names
from retag.sources.datasets.files import files_under
from retag.sources.tables.text import read_bytes, read_decoded
from retag.system import limits

SPLITS = ("train", "val", "test")
_YAML_SUFFIXES = (".yaml", ".yml")


class Config(NamedTuple):
    path: Path
    classes: dict[int, str]
    base: Path
    """The folder that holds the labels, from which the splits' paths start."""
    splits: dict[str, list[Path]]
    """For each split, the folders of its photos and the text files that list them."""
    has_keypoints: bool = False


def is_config(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in (*_YAML_SUFFIXES, ".names") or path.name.lower() == "classes.txt"


def find_config(folder: Path) -> Path | None:
    """Return the file that describes the data set in `folder`, or above a `labels` folder."""
    for place in (folder, *[folder.parent] * (folder.name == "labels")):
        found = sorted(filter(is_config, files_under(place, "", depth=0)))
        yamls = [p for p in found if p.suffix in _YAML_SUFFIXES and _names_classes(p)]
        usual = [path for path in yamls if path.stem in ("data", "dataset")]
        if len(usual or yamls) > 1:
            names = " and ".join(path.name for path in yamls[:2])
            raise RetagError(f"{place} holds {names}; give --tags the one that is meant")
        if lists := usual or yamls or [path for path in found if path.suffix not in _YAML_SUFFIXES]:
            return lists[0]
    return next((path for path in [folder / "labels/classes.txt"] if path.is_file()), None)


def _names_classes(path: Path) -> bool:
    return bool(re.search(rb"(?m)^\W{0,3}(names|nc)\W? *:", read_bytes(path, 2**20)))


def read_config(path: Path, photos: Path) -> Config:
    """Return what the YAML file says of its data set.

    `photos` is the collection's folder. It tells which of the possible bases is meant.
    """
    if path.suffix.lower() not in _YAML_SUFFIXES:
        names = dict(enumerate(read_decoded(path).text.rstrip().splitlines()))
        base = path.parent.parent if path.parent.name == "labels" else path.parent
        return Config(path, class_names(names, path), base, {})
    fields = _load(path)
    base = _base(path, str(fields.get("path") or ""), photos)
    splits = {split: [_place(base, entry) for entry in _entries(fields, split)] for split in SPLITS}
    return Config(
        path, class_names(_declared(fields, path), path), base, splits, "kpt_shape" in fields
    )


def config_for_copy(config: Config, classes: dict[int, str]) -> bytes:
    """Return the file for a copy of the data set, with these classes and no old path."""
    import yaml

    old = read_decoded(config.path)
    new_names = [name for number, name in classes.items() if number not in config.classes]
    if config.path.suffix.lower() not in _YAML_SUFFIXES:
        lines = [old.text.rstrip(), *new_names, ""]
        return old.encode(old.line_end.join(lines) if new_names else old.text)
    typed = yaml.safe_load(old.text)
    fields = {key: value for key, value in typed.items() if key != "path"}
    for split, places in config.splits.items():
        if any(Path(entry).is_absolute() for entry in _entries(fields, split)):
            paths = [Path(os.path.relpath(place, config.base)).as_posix() for place in places]
            fields[split] = paths if isinstance(fields[split], list) else paths[0]
    if fields == typed and not new_names:
        return old.encode(old.text)
    if "names" in fields or new_names:
        names = classes | _declared(_load(config.path), config.path)
        fields["names"] = list(names.values()) if isinstance(typed.get("names"), list) else names
    fields |= {"nc": len(classes)} if "nc" in fields else {}
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True).encode()


def _load(path: Path) -> dict[str, Any]:
    """Return the YAML file's fields.

    Every value is read as text, so that a class may be called `no` or `007`.
    """
    import yaml

    try:
        fields = yaml.load(read_decoded(path).text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RetagError(f"{path}{line}: the YAML is broken: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise RetagError(f"{path}: the YAML is broken: {str(error).splitlines()[0]}") from None
    return fields if isinstance(fields, dict) else {}


def _declared(fields: dict[str, Any], path: Path) -> dict[int, str]:
    names, count = fields.get("names"), str(fields.get("nc"))
    if names is None and count.isdecimal() and int(count) <= limits.TAGS_IN_A_VOCABULARY:
        names = [""] * int(count)
    if isinstance(names, list):
        names = {str(number): name for number, name in enumerate(names)}
    if not isinstance(names, dict) or not all(
        number.isdecimal() and isinstance(name, str) for number, name in names.items()
    ):
        raise RetagError(f"{path} needs `names`: a list of the classes, or their names by number")
    return {int(number): name for number, name in names.items()}


def _base(path: Path, stated: str, photos: Path) -> Path:
    """Return the folder to which the file's other paths are relative.

    `path:` often names another machine, or a folder that only Ultralytics' settings find.
    """
    named = Path(os.path.normpath(path.parent / stated))
    around = [above for above in (photos, *photos.parents) if above.name == named.name][:1]
    candidates = [folder for folder in (named, path.parent, *around) if folder.is_dir()]
    holding = [base for base in candidates if photos.resolve().is_relative_to(base.resolve())]
    return max(holding, key=lambda base: len(base.resolve().parts), default=candidates[0])


def _entries(fields: dict[str, Any], split: str) -> Iterator[str]:
    entries = fields.get(split)
    for entry in entries if isinstance(entries, list) else [entries]:
        if isinstance(entry, str) and entry not in ("", "null", "~"):
            yield entry


def _place(base: Path, entry: str) -> Path:
    """Return the path that an entry names.

    Roboflow writes `../train/images` for `train/images`, and Ultralytics reads it so.
    """
    place = base / entry
    return base / entry[3:] if entry.startswith("../") and not place.exists() else place
