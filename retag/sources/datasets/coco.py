"""COCO's JSON: `images`, `categories`, and `annotations` that join the two by their ids."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords import clean_text, fold
from retag.sources.classes import class_names, class_tagging
from retag.sources.copying import save_edited
from retag.sources.corrections import Corrections, Task, box_tasks
from retag.sources.datasets.boxes import BoxDataset, Shape, picture_size, rectangle, relabelled
from retag.sources.datasets.matching import Reference, match_references
from retag.sources.files import files_under
from retag.sources.source import Tagging
from retag.sources.splits import split_named
from retag.sources.tables.text import read_bytes

Id = int | float | str

_SECTION = re.compile(rb'\A[^\[{]{0,9}\{.*?"(images|annotations|categories)"\s*:\s*\[\s*\{', re.S)
_SNIFFED_BYTES = 2**16
_SHAPES = ("bbox", "segmentation", "keypoints")


class CocoFile(NamedTuple):
    path: Path
    images: dict[Id, str]
    """The file name of each image."""
    classes: dict[Id, str]
    labels: dict[Id, set[Id]]
    """The categories of each image that has any."""
    photos: dict[Id, str]
    """The photo of each image that is in the collection."""


def is_coco(path: Path) -> bool:
    """Return whether the file starts as COCO's JSON does."""
    start = read_bytes(path, _SNIFFED_BYTES).replace(b"\0", b"")  # it may be UTF-16
    return bool(_SECTION.match(start)) and not re.search(rb"\}\s*\n\{", start)


def coco_files(folder: Path) -> list[Path]:
    """Return the COCO files in a data set's folder; of the official ones, only `instances_*`."""
    found = list(filter(is_coco, files_under(folder, ".json", depth=2)))
    return [path for path in found if path.name.startswith("instances_")] or found


class Coco(BoxDataset):
    """Its `path` is one file, or a folder with a file for each split."""

    def files(self) -> list[Path]:
        return coco_files(self.path) if self.path.is_dir() else []

    def read(self) -> Tagging:
        labels: defaultdict[str, set[str]] = defaultdict(set)
        splits = defaultdict(list)
        for file in self._matched:
            split = split_named(file.path.stem) or split_named(file.path.parent.name)
            for image, photo in file.photos.items():
                labels[photo].update(map(file.classes.__getitem__, file.labels.get(image, ())))
                if split and len(self._matched) > 1:
                    splits[photo].append(split)
        declared = (name for file in self._matched for name in file.classes.values())
        return class_tagging(self.photos, labels, declared, splits)

    def shapes(self) -> Iterator[tuple[str, list[Shape]]]:
        for file in self._matched:
            document = _load(file.path, _without_outline)
            yield from ((photo, shapes) for photo, _, shapes in self._annotated(file, document))

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        files, contents, tasks = self._matched, {}, []
        ids = {fold(name): number for file in files for number, name in file.classes.items()}
        for file in files:
            changed = {image: photo for image, photo in file.photos.items() if photo in corrections}
            if changed:
                document = _load(file.path)
                tasks += self._correct(file._replace(photos=changed), document, corrections, ids)
                contents[file.path] = json.dumps(document).encode()
        # Files of captions or poses would still name the photos that are left out.
        has_others = sum(map(is_coco, files_under(self.path, ".json", depth=2))) > len(files)
        save_edited(self.path, contents, self.root, {} if has_others else corrections, out)
        return tasks

    @cached_property
    def _matched(self) -> list[CocoFile]:
        files = [read_coco(path) for path in self.files() or [self.path]]
        references = [Reference(n, str(file.path)) for file in files for n in file.images.values()]
        matched = match_references(references, self.photos, self.root)
        self.report_unmatched([name for name, _ in references], matched)
        in_order = iter(matched)
        for file in files:
            file.photos.update((image, photo) for image in file.images if (photo := next(in_order)))
        return files

    def _annotated(
        self, file: CocoFile, document: dict[str, Any]
    ) -> Iterator[tuple[str, list[dict[str, Any]], list[Shape]]]:
        """Yield each of the file's photos with its annotations, and the shape of each."""
        by_image = defaultdict(list)
        for annotation in document.get("annotations") or []:
            by_image[annotation["image_id"]].append(annotation)
        for image in document["images"]:
            photo, annotations = file.photos.get(image["id"]), by_image.pop(image["id"], [])
            if photo and annotations:
                size = picture_size([image.get("width"), image.get("height")], self.root / photo)
                yield photo, annotations, [_shape(entry, file, size) for entry in annotations]

    def _correct(
        self, file: CocoFile, document: Any, corrections: Corrections, all_ids: dict[str, Id]
    ) -> list[Task]:
        """Edit the file's photos, and return what is left to draw. With no shapes, nothing is.

        `all_ids` has the classes of all the splits, so that a new one gets the same id in each.
        """
        old, categories = document.get("annotations") or [], document["categories"]
        ids = {fold(name): number for number, name in file.classes.items()}

        def category_id(label: str) -> Id:
            if (name := fold(clean_text(label))) not in ids:
                taken = [category["id"] for category in categories]
                if name not in all_ids or all_ids[name] in taken:
                    all_ids[name] = _next_id([*taken, *all_ids.values()])
                ids[name] = all_ids[name]
                categories.append({"id": ids[name], "name": label})
            return ids[name]

        removed = set()
        for photo, annotations, shapes in self._annotated(file, document):
            labels = relabelled(shapes, corrections[photo])
            for annotation, label in zip(annotations, labels, strict=True):
                if label and not corrections[photo].is_left_out:
                    annotation["category_id"] = category_id(label)
                else:
                    removed.add(id(annotation))
        changes = {image: corrections[photo] for image, photo in file.photos.items()}
        left_out = {image for image in changes if changes[image].is_left_out}
        document["images"] = [image for image in document["images"] if image["id"] not in left_out]
        document["annotations"] = new = [entry for entry in old if id(entry) not in removed]
        if not old or any(annotation.get(shape) for annotation in old for shape in _SHAPES):
            return box_tasks({photo: corrections[photo] for photo in file.photos.values()})
        added = ((image, label) for image in changes for label in changes[image].added)
        for number, (image, label) in enumerate(added, _next_id(entry.get("id") for entry in old)):
            new.append({"id": number, "image_id": image, "category_id": category_id(label)})
        return []


def read_coco(path: Path) -> CocoFile:
    """Keeps two ids of each annotation, so that the outlines never fill the memory."""
    document = _load(path, _only_ids)
    for section in ("images", "categories"):
        if not isinstance(document, dict) or not isinstance(document.get(section), list):
            raise RetagError(f"{path} has no list `{section}`, so it is no COCO file of labels")
    images = _by_id(document["images"], "images", "file_name", path)
    classes = _by_id(document["categories"], "categories", "name", path)
    if not isinstance(annotations := document.get("annotations") or [], list):
        raise RetagError(f"{path}: `annotations` must be a list")
    labels = defaultdict(set)
    for index, entry in enumerate(annotations):
        if fault := _fault(entry, images, classes):
            raise RetagError(f"{path}, annotations[{index}]: {fault}")
        labels[entry[0]].add(entry[1])
    if len(document["categories"]) > 1:  # Roboflow begins with a root above all the classes
        root, *others = document["categories"]
        is_above = all(other.get("supercategory") == root.get("name") for other in others)
        is_unused = all(root["id"] not in used for used in labels.values())
        if is_above and is_unused and root.get("supercategory") != root.get("name"):
            del classes[root["id"]]
    return CocoFile(path, images, class_names(classes, path), labels, {})


def _fault(entry: Any, images: dict[Id, str], classes: dict[Id, str]) -> str | None:
    if not isinstance(entry, tuple):
        return "it needs an `image_id` and a `category_id`"
    if not isinstance(entry[0], Id) or entry[0] not in images:
        return f"there is no image with the id {entry[0]!r:.40}"
    if not isinstance(entry[1], Id) or entry[1] not in classes:
        return f"there is no category with the id {entry[1]!r:.40}"
    return None


def _only_ids(fields: dict[str, Any]) -> Any:
    if "category_id" in fields and "image_id" in fields:
        return fields["image_id"], fields["category_id"]
    return fields


def _without_outline(fields: dict[str, Any]) -> dict[str, Any]:
    fields.pop("segmentation", None)
    return fields


def _shape(annotation: dict[str, Any], file: CocoFile, size: Sequence[float]) -> Shape:
    label = file.classes[annotation["category_id"]]
    with suppress(KeyError, TypeError, ValueError):
        x, y, width, height = map(float, annotation["bbox"])
        if not annotation.get("iscrowd"):
            return label, rectangle([x, y, x + width, y + height], size)
    return label, None


def _load(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_bytes(path), object_hook=object_hook)
    except json.JSONDecodeError as error:
        place = f"{path}, line {error.lineno}, column {error.colno}"
        raise RetagError(f"{place}: the JSON is broken or cut short ({error.msg})") from None
    except UnicodeDecodeError as error:
        raise RetagError(f"{path}, byte {error.start:,}: JSON must be saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise RetagError(f"{path}: the JSON cannot be read ({error})") from None


def _by_id(entries: list[Any], section: str, key: str, path: Path) -> dict[Id, str]:
    found: dict[Id, str] = {}
    for index, entry in enumerate(entries):
        fields = entry if isinstance(entry, dict) else {}
        number, name = fields.get("id"), fields.get(key, fields.get("coco_url"))  # as LVIS has it
        if not isinstance(number, Id) or not isinstance(name, Id):
            raise RetagError(f"{path}, {section}[{index}]: it needs an `id` and a `{key}`")
        name = str(name).encode(errors="replace").decode()
        if found.setdefault(number, name) != name:
            raise RetagError(f"{path}, {section}[{index}]: {found[number]} has the id {number} too")
    return found


def _next_id(ids: Iterable[Any]) -> int:
    return 1 + int(max((number for number in ids if isinstance(number, int | float)), default=0))
