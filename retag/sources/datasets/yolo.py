"""YOLO: a text file for each photo, with a line for each box that starts with its class."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import fold
from retag.sources.classes import class_tagging
from retag.sources.corrections import Correction, Corrections, Task, box_tasks
from retag.sources.datasets.boxes import Box, Rectangle, box_keys, boxes_of, rectangle
from retag.sources.datasets.files import files_under
from retag.sources.datasets.matching import Reference, match_references, report_unmatched
from retag.sources.datasets.output import NewFolder, new_folder, place_under
from retag.sources.datasets.yolo_config import Config, config_for_copy, is_config, read_config
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.splits import split_named
from retag.sources.tables.text import read_decoded

BOX_LINE = re.compile(r"\s*(\d{1,9})(?:\.0*)?((?:\s+[-+.\d][-+.\deE]*){4,}\s*)")
"""A class, and then the numbers of a box, an outline or a pose."""


@dataclass(frozen=True)
class Yolo:
    path: Path
    """`data.yaml`, or the list of class names."""
    root: Path

    @cached_property
    def _config(self) -> Config:
        return read_config(self.path, self.root)

    def files(self) -> list[Path]:
        return [self.path, *self._label_files(), *self._photo_lists()]

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        """Return the photos' classes.

        A photo without a file of labels is background, if its folder has labelled photos.
        """
        names, classes = [photo.name for photo in photos], self._config.classes
        labels: defaultdict[str, list[str]] = defaultdict(list)
        for path, photo in self._matched(names).items():
            if photo:
                labels[photo] += [label for label, _ in self._shapes(path)]
        folders = {photo.rpartition("/")[0] for photo in labels}
        listed = {name: labels[name] for name in names if name.rpartition("/")[0] in folders}
        return class_tagging(names, listed, classes.values(), self._splits(names))

    def boxes(self, photos: Sequence[FoundPhoto]) -> list[Box]:
        matched = self._matched([photo.name for photo in photos]).items()
        return [
            box for path, photo in matched if photo for box in boxes_of(photo, self._shapes(path))
        ]

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write the folder `out`. It links to the photos, since trainers find labels by those."""
        base, classes = self._config.base, dict(self._config.classes)

        def number_of(label: str) -> int:
            known = (number for number, name in classes.items() if fold(name) == fold(label))
            classes.setdefault(number := next(known, max(classes) + 1), label)
            return number

        matched = self._matched([photo.name for photo in photos])
        with new_folder(out, self.root, *self._label_folders(matched)) as new:
            for path, photo in matched.items():
                if correction := corrections.get(photo or ""):
                    new.write(path.relative_to(base), self._corrected(path, correction, number_of))
                else:
                    new.copy(path.relative_to(base), path)
            self._link_photos(new, photos, matched)
            for path in self._photo_lists():
                old = read_decoded(path)
                moved = old.text.replace(base.as_posix() + "/", out.absolute().as_posix() + "/")
                new.write(path.relative_to(base), old.encode(moved))
            inside = (
                self.path.relative_to(base) if self.path.is_relative_to(base) else self.path.name
            )
            new.write(inside, config_for_copy(self._config, classes))
        return box_tasks(corrections)

    def _label_files(self) -> list[Path]:
        """Return the files under `labels` folders.

        Darknet has none, and keeps them beside the photos.
        """
        base = self._config.base
        texts = [path for path in files_under(base, ".txt") if not is_config(path)]
        apart = [path for path in texts if "labels" in path.parts[len(base.parts) : -1]]
        others = {*self._photo_lists(), *base.glob("README*")}
        return apart or [path for path in texts if path not in others]

    def _label_folders(self, matched: dict[Path, str | None]) -> list[Path]:
        return sorted({path.parent for path in matched})

    def _photo_lists(self) -> list[Path]:
        """Return the text files that list photos, by the YAML or by their usual names."""
        places = {place for own in self._config.splits.values() for place in own}
        texts = files_under(self._config.base, ".txt", depth=0)
        places |= {path for path in texts if split_named(path.stem) or path.stem == "images"}
        inside = (p for p in places if place_under(self._config.base, p.parent, p.name))
        return sorted(place for place in inside if place.is_file())

    def _matched(self, names: list[str]) -> dict[Path, str | None]:
        """Return each file of labels, with its photo."""
        paths = self._label_files()
        if not paths:
            raise RetagError(
                f"{self.path} has no labels: there is no .txt under {self._config.base}"
            )
        references = [Reference(_photo_stem(path).as_posix()) for path in paths]
        matched = match_references(references, names, self.root)
        report_unmatched(self.path, [path.stem for path in paths], matched, self.root)
        return dict(zip(paths, matched, strict=True))

    def _shapes(self, path: Path) -> list[tuple[str, Rectangle | None]]:
        shapes = []
        for number, line in enumerate(read_decoded(path).text.splitlines(), 1):
            if not line.strip():
                continue
            if not (box := BOX_LINE.fullmatch(line)):
                raise RetagError(
                    f"{path}, line {number}: expected the number of a class and four or more "
                    f"coordinates, not {line.strip()[:60]!r}"
                )
            if int(box[1]) not in self._config.classes:
                raise RetagError(f"{path}, line {number}: {self.path} has no class {box[1]}")
            shapes.append((self._config.classes[int(box[1])], self._rectangle(box[2])))
        return shapes

    def _rectangle(self, coordinates: str) -> Rectangle | None:
        """More than five numbers are an outline, unless the data set has keypoints."""
        try:
            numbers = list(map(float, coordinates.split()))
        except ValueError:
            return None
        if len(numbers) > 5 and not self._config.has_keypoints:
            return rectangle(numbers[: len(numbers) // 2 * 2])
        x, y, width, height = numbers[:4]
        return rectangle([x - width / 2, y - height / 2, x + width / 2, y + height / 2])

    def _splits(self, names: list[str]) -> dict[str, list[str]]:
        """Return the splits that the lists of photos give.

        Splits that are folders show in the photos' names.
        """
        splits = defaultdict(list)
        for split, places in self._config.splits.items():
            for path in filter(Path.is_file, places):
                listed = [Reference(line.strip()) for line in read_decoded(path).text.splitlines()]
                for photo in filter(None, match_references(listed, names, self.root)):
                    splits[photo].append(split)
        return dict(splits)

    def _corrected(
        self, path: Path, correction: Correction, number_of: Callable[[str], int]
    ) -> bytes:
        old, lines = read_decoded(path), []
        keys = iter(box_keys(sides for _, sides in self._shapes(path)))
        for line in old.text.splitlines(keepends=True):
            box = BOX_LINE.fullmatch(line)
            name = self._config.classes.get(int(box[1])) if box else None
            if not box or not name or (label := correction.of(name, next(keys))) == name:
                lines.append(line)
            elif label:
                lines.append(f"{number_of(label)}{box[2]}")
        return old.encode("".join(lines))

    def _link_photos(
        self, new: NewFolder, photos: Sequence[FoundPhoto], matched: dict[Path, str | None]
    ) -> None:
        """Link the photos into the new data set.

        A photo from outside the data set's folder goes where a trainer looks for it.
        """
        base = self._config.base
        label_of = {photo: path for path, photo in matched.items()}
        for photo in (photo.name for photo in photos if photo.stamp):
            place = place_under(base, self.root, photo)
            if place is None and photo in label_of:
                place = _photo_stem(label_of[photo].relative_to(base)).with_name(Path(photo).name)
            if place is not None:
                new.link(place, self.root / photo)


def _photo_stem(label: Path) -> Path:
    """Return the path of a label's photo without its suffix: the last `labels` in it becomes
    `images`.
    """
    above, found, below = f"/{label.with_suffix('').as_posix()}".rpartition("/labels/")
    return Path((f"{above}/images/{below}" if found else below)[1:])
