"""COCO's JSON: `images`, `categories`, and `annotations` that join the two by their ids."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from retag.errors import RetagError
from retag.keywords import clean_text, fold
from retag.sources.classes import class_names, class_tagging
from retag.sources.corrections import Corrections, Task, box_tasks
from retag.sources.datasets.boxes import Box, Rectangle, box_keys, boxes_of, picture_size, rectangle
from retag.sources.datasets.files import files_under
from retag.sources.datasets.matching import Reference, match_references, report_unmatched
from retag.sources.datasets.output import new_folder
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.splits import split_named
from retag.sources.tables.text import read_bytes
from retag.system.atomic import replacing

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


def is_coco(path: Path) -> bool:
    """Return whether the file starts as COCO's JSON does."""
    start = read_bytes(path, _SNIFFED_BYTES).replace(b"\0", b"")  # it may be UTF-16
    return bool(_SECTION.match(start)) and not re.search(rb"\}\s*\n\{", start)


def coco_files(folder: Path) -> list[Path]:
    """Return the COCO files in a data set's folder.

    Of the official ones, only `instances_*` count.
    """
    found = list(filter(is_coco, files_under(folder, ".json", depth=2)))
    return [path for path in found if path.name.startswith("instances_")] or found


@dataclass(frozen=True)
class Coco:
    path: Path
    """One file, or a folder with a file for each split."""
    root: Path

    def files(self) -> list[Path]:
        return coco_files(self.path) if self.path.is_dir() else []

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        files = [read_coco(path) for path in self.files() or [self.path]]
        labels: defaultdict[str, set[str]] = defaultdict(set)
        splits = defaultdict(list)
        for file, photo_of in zip(files, self._match(files, names), strict=True):
            split = split_named(file.path.stem) or split_named(file.path.parent.name)
            for image, photo in photo_of.items():
                labels[photo].update(map(file.classes.__getitem__, file.labels.get(image, ())))
                if split and len(files) > 1:
                    splits[photo].append(split)
        classes = (name for file in files for name in file.classes.values())
        return class_tagging(names, labels, classes, dict(splits))

    def boxes(self, photos: Sequence[FoundPhoto]) -> list[Box]:
        files = [read_coco(path) for path in self.files() or [self.path]]
        found = {}
        for file, photo_of in zip(files, self._match(files, [p.name for p in photos]), strict=True):
            document = _load(file.path, _without_outline)
            for photo, annotations, rectangles in _by_photo(document, photo_of, self.root):
                labels = (file.classes[annotation["category_id"]] for annotation in annotations)
                boxes = boxes_of(photo, list(zip(labels, rectangles, strict=True)))
                found |= {(photo, box.key): box for box in boxes}  # two splits may share a photo
        return list(found.values())

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write a file for a file, and a folder for a folder."""
        files = [read_coco(path) for path in self.files() or [self.path]]
        matches = self._match(files, [photo.name for photo in photos])
        results = (
            _corrected(*pair, corrections, self.root) for pair in zip(files, matches, strict=True)
        )
        if not self.path.is_dir():
            data, tasks = next(results)
            with replacing(out) as draft:
                draft.write_bytes(data)
            return tasks
        tasks = []
        with new_folder(out, self.path, self.root) as folder:
            for file, (data, own) in zip(files, results, strict=True):
                folder.write(file.path.relative_to(self.path), data)
                tasks += own
            folder.link_photos_under(self.path, self.root, photos)
        return tasks

    def _match(self, files: list[CocoFile], names: list[str]) -> list[dict[Id, str]]:
        """Return, for each file, the photo of each image that is in the collection."""
        references: list[Reference] = []
        for file in files:
            origin = str(file.path)
            references += (Reference(name, origin) for name in file.images.values())
        matched = match_references(references, names, self.root)
        report_unmatched(self.path, [own.name for own in references], matched, self.root)
        photos = iter(matched)
        return [{i: photo for i in file.images if (photo := next(photos))} for file in files]


def read_coco(path: Path) -> CocoFile:
    """Keeps two ids of each annotation, so that the outlines never fill the memory."""
    document = _load(path, _only_ids)
    for section in ("images", "categories"):
        if not isinstance(document, dict) or not isinstance(document.get(section), list):
            raise RetagError(f"{path} has no list `{section}`, so it is no COCO file of labels")
    images = _by_id(document["images"], "images", "file_name", path)
    classes = class_names(_by_id(document["categories"], "categories", "name", path), path)
    annotations = document.get("annotations") or []
    labels = defaultdict(set)
    try:
        for image, category in annotations:
            labels[image].add(category)
        is_whole = (
            labels.keys() <= images.keys() and set().union(*labels.values()) <= classes.keys()
        )
    except (TypeError, ValueError):
        is_whole = False
    if not is_whole:
        raise RetagError(f"{path}, {_first_fault(annotations, images, classes)}")
    return CocoFile(path, images, classes, labels)


def _only_ids(fields: dict[str, Any]) -> Any:
    if "category_id" in fields and "image_id" in fields:
        return fields["image_id"], fields["category_id"]
    return fields


def _without_outline(fields: dict[str, Any]) -> dict[str, Any]:
    fields.pop("segmentation", None)
    return fields


def _by_photo(
    document: dict[str, Any], photo_of: dict[Id, str], root: Path
) -> Iterator[tuple[str, list[dict[str, Any]], list[Rectangle | None]]]:
    """Yield each of these photos with its annotations, and the rectangle of each."""
    by_image = defaultdict(list)
    for annotation in document.get("annotations") or []:
        by_image[annotation["image_id"]].append(annotation)
    for image in document["images"]:
        if (photo := photo_of.get(image["id"])) and (annotations := by_image.pop(image["id"], [])):
            size = picture_size([image.get("width"), image.get("height")], root / photo)
            yield photo, annotations, [_rectangle(annotation, size) for annotation in annotations]


def _rectangle(annotation: dict[str, Any], size: Sequence[float]) -> Rectangle | None:
    try:
        x, y, width, height = map(float, annotation["bbox"])
    except (KeyError, TypeError, ValueError):
        return None
    return None if annotation.get("iscrowd") else rectangle([x, y, x + width, y + height], size)


def _load(path: Path, object_hook: Callable[[dict[str, Any]], Any] | None = None) -> Any:
    try:
        return json.loads(read_bytes(path), object_hook=object_hook)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise RetagError(
            f"{path}, {place}: the JSON is broken or cut short ({error.msg})"
        ) from None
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


def _first_fault(annotations: Any, images: dict[Id, str], classes: dict[Id, str]) -> str:
    for index, entry in enumerate(annotations if isinstance(annotations, list) else ()):
        if not isinstance(entry, tuple):
            return f"annotations[{index}]: it needs an `image_id` and a `category_id`"
        for kind, number, known in zip(
            ("image", "category"), entry, (images, classes), strict=True
        ):
            if not isinstance(number, Id) or number not in known:
                return f"annotations[{index}]: there is no {kind} with the id {number!r:.40}"
    return "`annotations` must be a list"


def _corrected(
    file: CocoFile, photo_of: dict[Id, str], corrections: Corrections, root: Path
) -> tuple[bytes, list[Task]]:
    """Return the new file, and what is left to draw.

    Where no annotation has a shape, nothing is.
    """
    changes = {
        image: corrections[photo] for image, photo in photo_of.items() if photo in corrections
    }
    if not changes:
        return read_bytes(file.path), []
    document = _load(file.path)
    old = document.get("annotations") or []
    ids = {fold(name): number for number, name in file.classes.items()}

    def category_id(label: str) -> Id:
        if fold(clean_text(label)) not in ids:
            ids[fold(clean_text(label))] = number = _next_id(document["categories"])
            document["categories"].append({"id": number, "name": label})
        return ids[fold(clean_text(label))]

    removed = set()
    changed = {image: photo_of[image] for image in changes}
    for photo, annotations, rectangles in _by_photo(document, changed, root):
        for annotation, key in zip(annotations, box_keys(rectangles), strict=True):
            if label := corrections[photo].of(file.classes[annotation["category_id"]], key):
                annotation["category_id"] = category_id(label)
            else:
                removed.add(id(annotation))
    document["annotations"] = new = [entry for entry in old if id(entry) not in removed]
    tasks = []
    if not old or any(annotation.get(shape) for annotation in old for shape in _SHAPES):
        tasks = box_tasks({photo_of[image]: change for image, change in changes.items()})
    else:
        additions = ((image, label) for image, change in changes.items() for label in change.added)
        for number, (image, label) in enumerate(additions, _next_id(old)):
            new.append({"id": number, "image_id": image, "category_id": category_id(label)})
    return json.dumps(document).encode(), tasks


def _next_id(entries: list[dict[str, Any]]) -> int:
    numbers = (entry.get("id") for entry in entries)
    return 1 + int(
        max((number for number in numbers if isinstance(number, int | float)), default=0)
    )
