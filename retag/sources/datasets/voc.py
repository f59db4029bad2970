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
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Correction, Corrections, Task, box_tasks
from retag.sources.datasets.boxes import Box, Rectangle, box_keys, boxes_of, picture_size, rectangle
from retag.sources.datasets.matching import Reference, match_references, report_unmatched
from retag.sources.files import files_under
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.tables.text import Decoded, read_bytes, read_decoded
from retag.system import limits

_ROOT_TAG = re.compile(rb"<annotation[\s>/]")
_SPLITS = ("train", "val", "test")
_CLASS_LIST = re.compile(r"(.+)_(?:train|val|trainval|test)")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([-\w.]+)""")

Changes = dict[str, tuple[set[str], set[str]] | None]
"""By an annotation's name, its folded classes before and after, or None if it is left out."""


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
                for stem in map(str.strip, read_decoded(path).text.splitlines()):
                    splits_of[stem].append(path.stem)
        labels: defaultdict[str, list[str]] = defaultdict(list)
        splits: dict[str, list[str]] = {}
        for path, photo, classes in self._annotations(names):
            if photo:
                labels[photo] += classes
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
        copy = FolderCopy(self._base)
        changes: Changes = {}
        copy.leave_out(self.root, corrections)
        for path, photo, old in self._annotations([photo.name for photo in photos]):
            if not photo or not (correction := corrections.get(photo)):
                continue
            if correction.is_left_out:
                copy.remove(path)
                changes[path.stem] = None
            elif correction.replaced or correction.boxes:
                content, new = _corrected(path, self.root / photo, correction)
                copy.write(path, content)
                changes[path.stem] = set(map(fold, old)), set(map(fold, new))
        for path in self._image_sets():
            copy.write(path, _corrected_set(path, changes))
        copy.save(out, self.folder, self.root)
        return box_tasks(corrections)

    @property
    def _base(self) -> Path:
        """The data set's folder, which is above `Annotations` if it has VOC's other folders."""
        above = self.folder.parent
        is_inner = any((above / name).is_dir() for name in ("ImageSets", "JPEGImages"))
        return above if is_inner and self.folder.name.lower() == "annotations" else self.folder

    def _image_sets(self) -> list[Path]:
        folders = [self._base / "ImageSets", *sorted(self.folder.glob("*/ImageSets"))]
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
        return [
            Annotation(path, photo, labels)
            for (path, _, labels), photo in zip(read, matched, strict=True)
        ]


def _beside_photos(path: Path) -> str:
    return path.with_suffix("").as_posix().replace("/Annotations/", "/JPEGImages/")


def _read(path: Path) -> Decoded:
    declared = _DECLARED_ENCODING.match(read_bytes(path, 256))
    return read_decoded(path, declared[1].decode() if declared else "UTF-8")


def _parse(path: Path) -> ElementTree.Element:
    text = _read(path).text
    builder = ElementTree.TreeBuilder(insert_comments=True, insert_pis=True)
    try:
        return ElementTree.fromstring(text, ElementTree.XMLParser(target=builder))
    except ElementTree.ParseError as error:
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


def _corrected(path: Path, photo: Path, correction: Correction) -> tuple[bytes, list[str]]:
    """Return the new file, in the old one's encoding, and its classes."""
    old, root = _read(path), _parse(path)
    for box, key in zip(root.findall("object"), box_keys(_rectangles(root, photo)), strict=True):
        [name, *_] = box.findall("name")
        given = class_name(name.text or "")
        if (label := correction.of(given, key)) is None:
            root.remove(box)
        elif label != given:
            name.text = label
    before = old.text.partition("<annotation")[0]
    after = old.text.rpartition("</annotation>")[2] if "</annotation>" in old.text else ""
    element = ElementTree.tostring(root, "unicode", short_empty_elements=False)
    return old.encode(before + element.replace("\n", old.line_end) + after), [*_labels(root, path)]


def _corrected_set(path: Path, changes: Changes) -> bytes:
    """Return an image set's file after the corrections.

    A list such as `dog_train.txt` says by 1 or −1 whether each photo has a dog's box.
    """
    named = _CLASS_LIST.fullmatch(path.stem)
    label, old, lines = fold(named[1]) if named else "", read_decoded(path), []
    for line in old.text.splitlines(keepends=True):
        entry = line.strip()
        stems = (entry.rsplit(maxsplit=marks)[0] for marks in range(3 * bool(entry and named)))
        stem = next((stem for stem in stems if stem in changes), entry)
        if change := changes.get(stem, (set(), set())):
            had, has = (label in classes for classes in change)
            new = f"{stem} {' 1' if has else '-1'}"
            lines.append(line.replace(entry, new) if stem != entry and had != has else line)
    return old.encode("".join(lines))
