"""Pascal VOC: an XML file for each photo, with an `object` for each box."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from xml.etree import ElementTree

from retag.errors import RetagError
from retag.keywords import fold
from retag.sources.classes import class_name, class_tagging
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Correction, Corrections, Task, box_tasks
from retag.sources.datasets.boxes import BoxDataset, Shape, picture_size, rectangle, relabelled
from retag.sources.datasets.matching import Reference, match_references
from retag.sources.files import files_under
from retag.sources.source import Tagging
from retag.sources.tables.text import Decoded, read_bytes, read_decoded
from retag.system import limits

_ROOT_TAG = re.compile(rb"<annotation[\s>/]")
_SPLITS = ("train", "val", "test")
_CLASS_LIST = re.compile(r"(.+)_(?:train|val|trainval|test)")
_DECLARED_ENCODING = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([-\w.]+)""")

Changes = dict[str, tuple[set[str], set[str]] | None]
"""By an annotation's name, its folded classes before and after, or None if it is left out."""


def is_voc(path: Path) -> bool:
    """Return whether the file starts as a VOC annotation does."""
    return bool(_ROOT_TAG.search(read_bytes(path, 2048).replace(b"\0", b"")))


class Voc(BoxDataset):
    """Its `path` is the folder of the XML files, or any folder above that."""

    def files(self) -> list[Path]:
        return files_under(self.path, ".xml") + self._image_sets()

    def read(self) -> Tagging:
        splits_of = defaultdict(list)
        for path in self._image_sets():
            if path.stem in _SPLITS and path.parent.name in ("Main", "ImageSets"):
                for stem in map(str.strip, read_decoded(path).text.splitlines()):
                    splits_of[stem].append(path.stem)
        labels: defaultdict[str, list[str]] = defaultdict(list)
        splits = {}
        for path, photo, classes in self._matched:
            labels[photo] += classes
            if path.stem in splits_of:
                splits[photo] = splits_of[path.stem]
        return class_tagging(self.photos, labels, (), splits)

    def shapes(self) -> Iterator[tuple[str, list[Shape]]]:
        return ((photo, _shapes(path, self.root / photo)) for path, photo, _ in self._matched)

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        copy = FolderCopy(self._base, self.root, corrections)
        changes: Changes = {}
        for path, photo, old in self._matched:
            correction = corrections.get(photo, Correction({}, []))
            if correction.is_left_out:
                copy.remove(path)
                changes[path.stem] = None
            elif correction.replaced or correction.boxes:
                new = relabelled(_shapes(path, self.root / photo), correction)
                copy.write(path, _with_labels(path, new))
                changes[path.stem] = set(map(fold, old)), set(map(fold, filter(None, new)))
        for path in self._image_sets():
            copy.write(path, _corrected_set(path, changes))
        copy.save(out, self.path)
        return box_tasks(corrections)

    @property
    def _base(self) -> Path:
        """The data set's folder, which is above `Annotations` if it has VOC's other folders."""
        above = self.path.parent
        is_inner = any((above / name).is_dir() for name in ("ImageSets", "JPEGImages"))
        return above if is_inner and self.path.name.lower() == "annotations" else self.path

    def _image_sets(self) -> list[Path]:
        folders = [self._base / "ImageSets", *sorted(self.path.glob("*/ImageSets"))]
        return [path for folder in folders for path in files_under(folder, ".txt")]

    @cached_property
    def _matched(self) -> list[tuple[Path, str, list[str]]]:
        """Each annotation file that has a photo, with that photo and its classes.

        A file belongs to the photo of its own name, or else to the one that it names.
        """
        stated, labels = {}, {}
        for path in files_under(self.path, ".xml"):
            if (root := _parse(path)).tag == "annotation":
                stated[path] = (root.findtext("filename") or "").strip()
                labels[path] = list(_labels(root, path))
        photo_of = self._match({path: _beside_photos(path) for path in stated}, self.photos)
        if waiting := {path: name for path, name in stated.items() if not photo_of[path]}:
            photo_of |= self._match(waiting, sorted(set(self.photos) - set(photo_of.values())))
        self.report_unmatched([stated[path] or path.stem for path in stated], [*photo_of.values()])
        return [(path, photo, labels[path]) for path, photo in photo_of.items() if photo]

    def _match(self, names: dict[Path, str], photos: Sequence[str]) -> dict[Path, str | None]:
        references = [Reference(name, str(path)) for path, name in names.items()]
        return dict(zip(names, match_references(references, photos, self.root), strict=True))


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


def _shapes(path: Path, photo: Path) -> list[Shape]:
    root = _parse(path)
    size = picture_size([root.findtext("size/width"), root.findtext("size/height")], photo)
    shapes: list[Shape] = []
    for box, label in zip(root.findall("object"), _labels(root, path), strict=True):
        corners = (box.findtext(f"bndbox/{side}", "") for side in ("xmin", "ymin", "xmax", "ymax"))
        try:
            shapes.append((label, rectangle(list(map(float, corners)), size)))
        except ValueError:
            shapes.append((label, None))
    return shapes


def _with_labels(path: Path, labels: list[str | None]) -> bytes:
    """Return the file with these classes for its objects, in its old encoding."""
    old, root = _read(path), _parse(path)
    for box, label in zip(root.findall("object"), labels, strict=True):
        [name, *_] = box.findall("name")
        if label is None:
            root.remove(box)
        elif label != class_name(name.text or ""):
            name.text = label
    before = old.text.partition("<annotation")[0]
    after = old.text.rpartition("</annotation>")[2] if "</annotation>" in old.text else ""
    element = ElementTree.tostring(root, "unicode", short_empty_elements=False)
    return old.encode(before + element.replace("\n", old.line_end) + after)


def _corrected_set(path: Path, changes: Changes) -> bytes:
    """A list such as `dog_train.txt` says by 1 or −1 whether each photo has a dog's box."""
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
