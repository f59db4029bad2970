"""What describes a YOLO data set: Ultralytics' `data.yaml`, or Darknet's list of class names."""

import json
import logging
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml

from retag.errors import RetagError
from retag.sources.classes import class_names
from retag.sources.files import files_under, place_under
from retag.sources.tables.text import read_bytes, read_decoded
from retag.system import limits

log = logging.getLogger(__name__)

YAML_SUFFIXES = (".yaml", ".yml")
_SPLIT_OF = {"train": "train", "val": "val", "validation": "val", "minival": "val", "test": "test"}
_NULL = "tag:yaml.org,2002:null"


class Config(NamedTuple):
    path: Path
    classes: dict[int, str]
    base: Path
    """The folder that holds the data set."""
    splits: dict[str, list[Path]]
    """For each split, the folders of its photos and the text files that list them."""
    places: dict[str, Path]
    """What each of the YAML's paths leads to, by its text."""
    has_keypoints: bool = False


def is_config(path: Path) -> bool:
    return path.suffix.lower() in (*YAML_SUFFIXES, ".names") or path.name.lower() == "classes.txt"


def find_config(folder: Path) -> Path | None:
    """Return the file that describes the data set in `folder`, or above a `labels` folder."""
    for place in (folder, *[folder.parent] * (folder.name == "labels")):
        found = sorted(filter(is_config, files_under(place, "", depth=0)))
        yamls = [p for p in found if p.suffix in YAML_SUFFIXES and _names_classes(p)]
        usual = [path for path in yamls if path.stem in ("data", "dataset")]
        if len(usual or yamls) > 1:
            names = " and ".join(path.name for path in yamls[:2])
            raise RetagError(f"{place} holds {names}; give --tags the one that is meant")
        if lists := usual or yamls or [path for path in found if path.suffix not in YAML_SUFFIXES]:
            return lists[0]
    return next(iter(files_under(folder / "labels", "classes.txt", depth=1)), None)


def _names_classes(path: Path) -> bool:
    return bool(re.search(rb"(?m)^\W{0,3}(names|nc)\W? *:", read_bytes(path, 2**20)))


def labels_place(photo: Path) -> Path:
    """Return the path with `labels` for its last folder `images`, as Ultralytics makes it."""
    return Path("/labels/".join(f"{photo.parent.as_posix()}/".rsplit("/images/", 1)), photo.name)


def locate(entry: str, start: Path, base: Path) -> Path:
    """Return what a path leads to from `start`, or else in `base`.

    Roboflow's `../train/images` leads nowhere, and nor does another machine's path.
    """
    stated = Path(os.path.normpath(start / entry.replace("\\", "/")))
    return stated if stated.exists() else _ending_in(base, entry) or stated


def _ending_in(base: Path, entry: str) -> Path | None:
    """Return the longest ending of a path that is there in `base`."""
    parts = [part for part in re.split(r"[/\\]", entry) if part.strip(".")]
    endings = (base.joinpath(*parts[n:]) for n in range(len(parts)) if parts[n:] != ["images"])
    return next(filter(Path.exists, endings), None)


def read_config(path: Path, photos: Path) -> Config:
    """`photos` is the collection's folder. It tells where the data set lies."""
    if path.suffix.lower() not in YAML_SUFFIXES:
        names = dict(enumerate(read_decoded(path).text.rstrip().splitlines()))
        labels = (above.parent for above in path.parents[:2] if above.name == "labels")
        return Config(path, class_names(names, path), next(labels, path.parent), {}, {})
    fields = _fields(path)
    stated = "".join(node.value for node in _scalars(fields.get("path")))
    start = Path(os.path.normpath(path.parent / stated))
    # `path:` often names another machine, or a folder that only Ultralytics' settings find.
    around = [above for above in (photos, *photos.parents) if above.name == start.name][:1]
    folders = [folder for folder in (start, path.parent, *around) if folder.is_dir()]
    holding = [folder for folder in folders if place_under(folder, photos / "_")]
    base = max(holding, key=lambda folder: len(folder.resolve().parts), default=folders[0])
    entries = [(key, node.value) for key in _SPLIT_OF for node in _scalars(fields.get(key))]
    places = {entry: locate(entry, start, base) for _, entry in entries}
    ours = [place for place in places.values() if place.exists() and _overlap(place, photos)]
    if not ours:  # the data set was copied here, and its YAML still leads to where it came from
        places = {entry: _ending_in(base, entry) or place for entry, place in places.items()}
    elif not all(place_under(base, place) for place in ours):  # the YAML lies apart from it
        base = Path(os.path.commonpath([photos, *(labels_place(p / "_").parent for p in ours)]))
    splits: dict[str, list[Path]] = {split: [] for split in _SPLIT_OF.values()}
    for key, entry in entries:
        splits[_SPLIT_OF[key]].append(places[entry])
    classes = class_names(_declared(fields, path), path)
    return Config(path, classes, base, splits, places, "kpt_shape" in fields)


def config_for_copy(config: Config, classes: dict[int, str], home: Path) -> bytes:
    """Return the file for the folder `home` of a copy, with these classes.

    Only its paths and the new classes are edited, so its comments and other values stay.
    """
    old = read_decoded(config.path)
    text, new = old.text, {n: name for n, name in classes.items() if n not in config.classes}
    if config.path.suffix.lower() not in YAML_SUFFIXES:
        return old.encode(old.line_end.join([text.rstrip(), *new.values(), ""]) if new else text)
    fields = _fields(config.path)
    edits = dict(_path_edits(config, fields, home))
    edits |= dict(_class_edits(fields, text, classes, new)) if new else {}
    if "path" in fields:  # without it, Ultralytics starts from the YAML's own folder
        start, end = _span(fields["path"])
        line = re.search(r"(?m)^path *: *\Z", text[:start])
        edits |= {(line.start(), end): ""} if line else {(start, end): '""'}
    for (start, end), value in sorted(edits.items(), reverse=True):
        anchor = "".join(re.findall(r"^&\S+\s+", text[start:end]))
        text = text[:start] + anchor + value.replace("\n", old.line_end) + text[end:]
    return old.encode(text)


Edits = Iterator[tuple[tuple[int, int], str]]
"""Spans of the YAML's text, each with what takes its place."""


def _path_edits(config: Config, fields: dict[str, yaml.Node], home: Path) -> Edits:
    for node in (node for key in _SPLIT_OF for node in _scalars(fields.get(key))):
        place = config.places[node.value]
        inner = place_under(config.base, place) or (Path(place.name) if place.is_file() else None)
        if inner:
            way = Path(os.path.relpath(config.base / inner, config.base / home)).as_posix()
            if os.path.normpath(node.value) != way:
                yield _span(node), _quoted(way)
        elif place.exists():
            log.warning("%s is outside the data set, so the copy leads to it as it is.", place)
            yield _span(node), _quoted(str(place))


def _class_edits(
    fields: dict[str, yaml.Node], text: str, classes: dict[int, str], new: dict[int, str]
) -> Edits:
    if "nc" in fields:
        yield _span(fields["nc"]), str(len(classes))
    names = fields.get("names")
    if not isinstance(names, yaml.CollectionNode):
        yield (len(text), len(text)), f"\nnames: [{', '.join(map(_quoted, classes.values()))}]\n"
        return
    is_list = isinstance(names, yaml.SequenceNode)
    end = _span(names.value[-1] if is_list else names.value[-1][1])[1]
    items = [("" if is_list else f"{number}: ") + _quoted(name) for number, name in new.items()]
    before = ", "
    if not names.flow_style:
        end += len(re.split(r"[\r\n]", text[end:])[0])  # a comment stays with its class
        before = "\n" + " " * names.start_mark.column + "- " * is_list
    yield (end, end), "".join(before + item for item in items)


def _fields(path: Path) -> dict[str, yaml.Node]:
    """Return the YAML's values as nodes. They are text, so a class may be called `no` or `007`."""
    try:
        top = yaml.compose(read_decoded(path).text, yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RetagError(f"{path}{line}: the YAML is broken: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise RetagError(f"{path}: the YAML is broken: {str(error).splitlines()[0]}") from None
    pairs = top.value if isinstance(top, yaml.MappingNode) else []
    return {key.value: node for key, node in pairs if isinstance(key, yaml.ScalarNode)}


def _declared(fields: dict[str, yaml.Node], path: Path) -> dict[int, str]:
    names, count = fields.get("names"), "".join(node.value for node in _scalars(fields.get("nc")))
    pairs = []
    if isinstance(names, yaml.SequenceNode):
        pairs = [(str(number), node.value) for number, node in enumerate(names.value)]
    elif isinstance(names, yaml.MappingNode):
        pairs = [(str(key.value), node.value) for key, node in names.value]
    elif names is None and count.isdecimal() and int(count) <= limits.TAGS_IN_A_VOCABULARY:
        pairs = [(str(number), "") for number in range(int(count))]
    if not pairs or not all(number.isdecimal() and isinstance(name, str) for number, name in pairs):
        raise RetagError(f"{path} needs `names`: a list of the classes, or their names by number")
    return {int(number): name for number, name in pairs}


def _scalars(node: yaml.Node | None) -> list[yaml.ScalarNode]:
    nodes = node.value if isinstance(node, yaml.SequenceNode) else [node]
    return [n for n in nodes if isinstance(n, yaml.ScalarNode) and n.value and n.tag != _NULL]


def _overlap(place: Path, photos: Path) -> bool:
    """Return whether a split's folder, or that of its list, is in or around the photos' folder."""
    folder = place.parent if place.is_file() else place
    return bool(place_under(photos, folder / "_") or place_under(folder, photos / "_"))


def _span(node: yaml.Node) -> tuple[int, int]:
    return node.start_mark.index, node.end_mark.index


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
