"""YOLO: a text file for each photo, with a line for each box that starts with its class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import fold
from retag.sources.classes import class_tagging
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Correction, Corrections, Task, box_tasks
from retag.sources.datasets import yolo_config
from retag.sources.datasets.boxes import BoxDataset, Shape, rectangle, relabelled
from retag.sources.datasets.matching import Reference, match_references
from retag.sources.datasets.yolo_config import YAML_SUFFIXES, is_config, labels_place, locate
from retag.sources.files import files_under, place_under
from retag.sources.source import Tagging
from retag.sources.splits import split_named
from retag.sources.tables.text import read_bytes, read_decoded


class Yolo(BoxDataset):
    """Its `path` is `data.yaml`, or the list of class names."""

    @cached_property
    def _config(self) -> yolo_config.Config:
        return yolo_config.read_config(self.path, self.root)

    def files(self) -> list[Path]:
        return [self.path, *self._label_files(), *self._photo_lists()]

    def read(self) -> Tagging:
        """A photo without a file of labels is background, if its folder has labelled photos."""
        labels = {photo: [label for label, _ in shapes] for photo, shapes in self.shapes()}
        folders = {photo.rpartition("/")[0] for photo in labels}
        listed = {n: labels.get(n, []) for n in self.photos if n.rpartition("/")[0] in folders}
        return class_tagging(self.photos, listed, self._config.classes.values(), self._splits())

    def shapes(self) -> Iterator[tuple[str, list[Shape]]]:
        return ((photo, self._shapes_in(path)) for photo, path in self._matched.items())

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        base, classes = self._config.base, dict(self._config.classes)
        copy = FolderCopy(base, self.root, corrections)
        for photo, path in self._matched.items():
            correction, original = corrections.get(photo), self.root / photo
            if not place_under(base, original) and original.is_file():
                beside = _photo_stem(path).with_name(original.name)  # where a trainer looks for it
                copy.write(beside, original)
                original = beside
            if correction and correction.is_left_out:
                copy.remove(original)
                copy.remove(path)
            elif correction:
                copy.write(path, self._corrected(path, correction, classes))
        for stale in files_under(base, ".cache"):  # Ultralytics would take its old labels from it
            copy.remove(stale)
        for path in files_under(base, (*YAML_SUFFIXES, ".data"), depth=1):
            old, new = (re.escape(bytes(base)) + rb"(?![^/\s'\"])"), bytes(out.resolve())
            copy.write(path, new.join(re.split(old, read_bytes(path))))
        for path in self._photo_lists():
            copy.write(path, self._list_for_copy(path, copy, out.resolve()))
        home = copy.place(self.path).parent
        copy.write(self.path, yolo_config.config_for_copy(self._config, classes, home))
        copy.save(out, *{path.parent for path in self._matched.values()})
        return box_tasks(corrections)

    def _label_files(self) -> list[Path]:
        """Return the text files that may hold labels.

        Those in `runs` are a model's predictions, and an inner folder that has a `data.yaml` of its
        own is another data set, such as an earlier copy.
        """
        base, lists = self._config.base, set(self._photo_lists())
        twins = files_under(base, self.path.name.lower(), 1) if self._config.splits else []
        others = {base / "runs", *(path.parent for path in twins)} - {self.path.parent, base}
        return [
            path
            for path in files_under(base, ".txt")
            if base / path.parts[len(base.parts)] not in others
            and not (is_config(path) or path in lists or path.name.startswith("README"))
        ]

    def _photo_lists(self) -> list[Path]:
        """Return the text files that list photos, by the YAML or by their usual names."""
        places = {place for places in self._config.splits.values() for place in places}
        texts = files_under(self._config.base, ".txt", depth=0)
        places |= {path for path in texts if split_named(path.stem) or path.stem == "images"}
        return sorted(filter(Path.is_file, places))

    @cached_property
    def _matched(self) -> dict[str, Path]:
        """Each photo's file of labels, where Ultralytics looks for it.

        If no photo has one there, the photos lie apart from the data set, and go by their names.
        """
        base, texts = self._config.base, self._label_files()
        if not texts:
            raise RetagError(f"{self.path} has no labels: there is no .txt under {base}")
        real = cache(Path.resolve)  # `labels` may be a link to another folder of the data set
        known = {(real(path.parent), path.stem): path for path in texts}
        wanted = ((name, labels_place(self.root / name)) for name in self.photos)
        places = ((name, (real(path.parent), path.stem)) for name, path in wanted)
        found = {name: known[place] for name, place in places if place in known}
        paths = [path for path in texts if "labels" in path.parts[len(base.parts) : -1]] or texts
        if not found:
            references = [Reference(_photo_stem(path).as_posix()) for path in paths]
            matched = match_references(references, self.photos, self.root)
            found = {photo: path for photo, path in zip(matched, paths, strict=True) if photo}
        photo_of = dict.fromkeys(paths) | {path: photo for photo, path in found.items()}
        self.report_unmatched([path.stem for path in photo_of], list(photo_of.values()))
        return found

    def _shapes_in(self, path: Path) -> list[Shape]:
        lines = enumerate(read_decoded(path).text.splitlines(), 1)
        return [self._shape(line, f"{path}, line {n}") for n, line in lines if line.strip()]

    def _shape(self, line: str, place: str) -> Shape:
        """More than five coordinates are an outline, unless the data set has keypoints."""
        try:
            number, x, y, width, height, *more = map(float, line.split())
        except ValueError:
            raise RetagError(
                f"{place}: expected the number of a class and four or more coordinates, "
                f"not {line.strip()[:60]!r}"
            ) from None
        if not number.is_integer() or int(number) not in self._config.classes:
            raise RetagError(f"{place}: {self.path} has no class {number:g}")
        corners = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        if len(more) > 1 and not self._config.has_keypoints:
            corners = [x, y, width, height, *more]
        return self._config.classes[int(number)], rectangle(corners)

    def _splits(self) -> dict[str, list[str]]:
        """Return the splits that the YAML gives, by its folders and its lists of photos."""
        splits = defaultdict(list)
        for split, places in self._config.splits.items():
            for path in places:
                lines = read_decoded(path).text.splitlines() if path.is_file() else []
                listed = [Reference(line.strip()) for line in lines]
                members = match_references(listed, self.photos, self.root)
                if inner := place_under(self.root, path):
                    members += (n for n in self.photos if n.startswith(f"{inner.as_posix()}/"))
                for photo in filter(None, members):
                    splits[photo].append(split)
        return splits

    def _corrected(self, path: Path, correction: Correction, classes: dict[int, str]) -> bytes:
        """Return a file of labels after the correction. A new class joins `classes`."""
        old, shapes = read_decoded(path), self._shapes_in(path)
        lines = old.text.splitlines(keepends=True)
        filled = (index for index, line in enumerate(lines) if line.strip())
        labels = relabelled(shapes, correction)
        for index, (name, _), label in zip(filled, shapes, labels, strict=True):
            if label is None:
                lines[index] = ""
            elif label != name:
                known = (number for number in classes if fold(classes[number]) == fold(label))
                classes.setdefault(number := next(known, max(classes) + 1), label)
                lines[index] = re.sub(r"\S+", str(number), lines[index], count=1)
        return old.encode("".join(lines))

    def _list_for_copy(self, path: Path, copy: FolderCopy, out: Path) -> bytes:
        """Return a list of photos that names the copy's, and none that is left out.

        Ultralytics reads `./` from the list's folder, and other paths from wherever it is started.
        """
        old, base, lines = read_decoded(path), self._config.base, []
        for line in old.text.splitlines(keepends=True):
            entry = line.strip()
            photo = locate(entry, path.parent, base)
            place = place_under(base, photo) if entry else None
            is_portable = entry.startswith("./") if self._config.splits else entry[:1] != "/"
            if place and photo.is_file() and place not in copy.files:
                continue
            stays = not place or (is_portable and place_under(base, path))
            lines.append(line if stays else line.replace(entry, str(out / (place or ""))))
        return old.encode("".join(lines))


def _photo_stem(label: Path) -> Path:
    """Return the path of a label's photo without its suffix."""
    return Path("/images/".join(label.with_suffix("").as_posix().rsplit("/labels/", 1)))
