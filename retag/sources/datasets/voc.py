"""Pascal VOC: an XML file for each photo, with an `object` for each box."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from retag.errors import RetagError
from retag.keywords import fold
from retag.sources.classes import class_name, class_tagging
from retag.sources.corrections import Correction, Corrections, Task, box_tasks
from retag.sources.datasets.boxes import Box, Rectangle, box_keys, boxes_of, picture_size, rectangle
from retag.sources.datasets.files import files_under
from retag.sources.datasets.matching import Reference, match_references, report_unmatched
from retag.sources.datasets.output import new_folder
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.tables.text import read_bytes, read_decoded
from retag.system import limits

_ROOT_TAG = re.compile(rb"<annotation[\s>/]")
_SPLITS = ("train", "val", "test")
_CLASS_LIST = re.compile(r"(.+)_(?:train|val|trainval|test)")
_CLASS_LIST_LINE = re.compile(r"^(\S+)[ \t]+(?:-1|0|1)(?=\s*$)", re.MULTILINE)


class Annotation(NamedTuple):
    path: Path
    photo: str | None
    labels: list[str]


def is_voc(path: Path) -> bool:
    """Return whether the file starts as a VOC annotation does."""
    return bool(_ROOT_TAG.search(read_bytes(path, 2048).replace(b"\0", b"")))


@dataclass(frozen=True)
class Voc:
    folder: Path
    """The folder of the XML files, or any folder above it."""
    root: Path

    def files(self) -> list[Path]:
        return files_under(self.folder, ".xml") + self._image_sets()

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        splits_of = defaultdict(list)
        for path in self._image_sets():
            if path.stem in _SPLITS and path.parent.name in ("Main", "ImageSets"):
                for stem in read_decoded(path).text.split():
                    splits_of[stem].append(path.stem)
        labels: defaultdict[str, list[str]] = defaultdict(list)
        splits: dict[str, list[str]] = {}
        for path, photo, own in self._annotations(names):
            if photo:
                labels[photo] += own
                splits |= {photo: splits_of[path.stem]} if path.stem in splits_of else {}
        return class_tagging(names, labels, splits=splits)

    def boxes(self, photos: Sequence[FoundPhoto]) -> list[Box]:
        found = []
        for path, photo, labels in self._annotations([photo.name for photo in photos]):
            if photo:
                rectangles = _rectangles(_parse(path), self.root / photo)
                found += boxes_of(photo, list(zip(labels, rectangles, strict=True)))
        return found

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write the folder `out`, with the annotations, the image sets and links to the photos."""
        changes = {}
        with new_folder(out, self.folder, self.root) as new:
            for path, photo, _ in self._annotations([photo.name for photo in photos]):
                if (
                    photo
                    and (change := corrections.get(photo))
                    and (change.replaced or change.boxes)
                ):
                    changes[path.stem] = change
                    new.write(
                        path.relative_to(self.folder), _corrected(path, self.root / photo, change)
                    )
                else:
                    new.copy(path.relative_to(self.folder), path)
            for path in self._image_sets():
                if path.is_relative_to(self.folder):
                    new.write(path.relative_to(self.folder), _corrected_set(path, changes))
            new.link_photos_under(self.folder, self.root, photos)
        return box_tasks(corrections)

    def _image_sets(self) -> list[Path]:
        base = self.folder.parent if self.folder.name.lower() == "annotations" else self.folder
        folders = [base / "ImageSets", *sorted(self.folder.glob("*/ImageSets"))]
        return [path for folder in folders for path in files_under(folder, ".txt")]

    def _annotations(self, names: list[str]) -> list[Annotation]:
        """Return each annotation file with its photo.

        A file belongs to the photo of its own name, or else to the one that it names.
        """
        trees = ((path, _parse(path)) for path in files_under(self.folder, ".xml"))
        read = [
            (path, (root.findtext("filename") or "").strip(), list(_labels(root, path)))
            for path, root in trees
            if root.tag == "annotation"
        ]
        references = [Reference(_beside_photos(path), str(path)) for path, _, _ in read]
        matched = match_references(references, names, self.root)
        if None in matched:
            left = sorted(set(names) - set(matched))
            waiting = [index for index, photo in enumerate(matched) if photo is None]
            stated = [Reference(read[index][1], str(read[index][0])) for index in waiting]
            for index, photo in zip(
                waiting, match_references(stated, left, self.root), strict=True
            ):
                matched[index] = photo
        report_unmatched(
            self.folder, [name or path.stem for path, name, _ in read], matched, self.root
        )
        return [Annotation(own[0], photo, own[2]) for own, photo in zip(read, matched, strict=True)]


def _beside_photos(path: Path) -> str:
    return path.with_suffix("").as_posix().replace("/Annotations/", "/JPEGImages/")


def _parse(path: Path) -> ElementTree.Element:
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    try:
        return ElementTree.fromstring(read_bytes(path), ElementTree.XMLParser(target=builder))
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise RetagError(f"{path}: the XML cannot be read: {error}") from None


def _labels(root: ElementTree.Element, path: Path) -> Iterator[str]:
    """Yield the name of each object. Its parts, such as a person's head, are no objects."""
    for number, box in enumerate(root.findall("object"), 1):
        name = class_name(box.findtext("name") or "")
        if not 0 < len(name) <= limits.TAG_CHARACTERS:
            raise RetagError(f"{path}: object {number} needs a <name> that gives its class")
        yield name


def _rectangles(root: ElementTree.Element, photo: Path) -> Iterator[Rectangle | None]:
    size = picture_size([root.findtext("size/width"), root.findtext("size/height")], photo)
    for box in root.findall("object"):
        corners = (box.findtext(f"bndbox/{side}", "") for side in ("xmin", "ymin", "xmax", "ymax"))
        try:
            yield rectangle(list(map(float, corners)), size)
        except ValueError:
            yield None


def _corrected(path: Path, photo: Path, correction: Correction) -> bytes:
    root = _parse(path)
    for box, key in zip(root.findall("object"), box_keys(_rectangles(root, photo)), strict=True):
        [name, *_] = box.findall("name")
        old = class_name(name.text or "")
        if (label := correction.of(old, key)) is None:
            root.remove(box)
        elif label != old:
            name.text = label
    declared = read_bytes(path, 16).lstrip(b"\xef\xbb\xbf").startswith(b"<?xml")
    return ElementTree.tostring(root, "utf-8", xml_declaration=declared) + b"\n"


def _corrected_set(path: Path, changes: dict[str, Correction]) -> bytes:
    """Return an image set's file after the corrections.

    A list such as `dog_train.txt` says by 1 or −1 whether each photo has a dog's box.
    """
    if not (named := _CLASS_LIST.fullmatch(path.stem)):
        return read_bytes(path)
    label, old = fold(named[1]), read_decoded(path)

    def corrected(line: re.Match[str]) -> str:
        replaced = changes[line[1]].replaced if line[1] in changes else {}
        if label in map(fold, filter(None, replaced.values())):
            return f"{line[1]}  1"
        return f"{line[1]} -1" if label in replaced else line[0]

    return old.encode(_CLASS_LIST_LINE.sub(corrected, old.text))
