"""A text file beside each photo, `a.txt` or `a.jpg.txt`, with commas or lines between its tags."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import Keyword, distinct, fold
from retag.photos.metadata.meaning import keyword
from retag.sources.classes import class_name, describe, settle_classes
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Correction, Corrections, Task
from retag.sources.files import files_under, place_under
from retag.sources.folder import FoundPhoto
from retag.sources.source import Tagging
from retag.sources.tables.lists import Separated
from retag.sources.tables.text import Decoded, read_decoded
from retag.system import limits


def find_captions(root: Path, photos: Sequence[str]) -> dict[str, Path]:
    """Return the caption file of each photo that has one. `a.jpg.txt` wins over `a.txt`."""
    files = {p.relative_to(root).as_posix()[:-4]: p for p in files_under(root, ".txt")}
    files = {fold(name): path for name, path in files.items()} | files
    found = {}
    for photo in photos:
        names = (form for name in (photo, photo.rpartition(".")[0]) for form in (name, fold(name)))
        if name := next((name for name in names if name in files), None):
            found[photo] = files[name]
    return found


def holds_boxes(text: str) -> bool:
    """Return whether a text file is one of YOLO's, which may lie beside its photo too."""
    return bool(re.match(r"\s*\d[-+.\deE]*( +[-+.\d][-+.\deE]*){4,} *(\r?\n|$)", text))


@dataclass(frozen=True)
class Captions:
    root: Path
    classes: bool | None = None

    def files(self) -> list[Path]:
        return files_under(self.root, ".txt")

    def read(self, photos: Sequence[FoundPhoto]) -> Tagging:
        names = [photo.name for photo in photos]
        captions = find_captions(self.root, names)
        if not captions:
            raise RetagError(f"no photo in {self.root} has a caption beside it, such as a.txt")
        keywords = {name: _keywords(captions[name]) if name in captions else [] for name in names}
        return settle_classes(keywords, describe(keywords, (), {}, []), self.classes)

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        captions = find_captions(self.root, [photo.name for photo in photos])
        copy = FolderCopy(self.root)
        copy.leave_out(self.root, corrections)
        stems = Counter(fold(photo.name.rpartition(".")[0]) for photo in photos)
        for photo, correction in corrections.items():
            path = captions.get(photo)
            old = read_decoded(path) if path else Decoded("", "utf-8", b"")
            if stems[fold(photo.rpartition(".")[0])] > 1 and not (
                path and path.stem == Path(photo).name
            ):
                path = self.root / f"{photo}.txt"  # a.jpg and a.png share a.txt
            path = path or (self.root / photo).with_suffix(".txt")
            if correction.is_left_out:
                copy.remove(path)
            elif place_under(self.root, path):
                copy.write(path, old.encode(_corrected(old, correction)))
        copy.save(out, self.root)
        return []


def _tags(text: str) -> list[str]:
    return list(filter(None, map(class_name, Separated(",").split(re.sub(r"\r\n?", "\n", text)))))


def _keywords(path: Path) -> list[Keyword]:
    text = read_decoded(path).text
    if holds_boxes(text):
        raise RetagError(f"{path} holds YOLO's boxes; give --tags the data.yaml or classes.txt")
    tags = _tags(text)
    if any(len(tag) > limits.TAG_CHARACTERS for tag in tags):
        raise RetagError(f"{path}: a tag is over {limits.TAG_CHARACTERS:,} characters long")
    return distinct(keyword((tag,)) for tag in tags)


def _corrected(old: Decoded, correction: Correction) -> str:
    """Return the caption after the correction.

    The tags keep their order, and new ones go last: trainers give the first more weight.
    """
    body = old.text.rstrip()
    tags = [*correction.remaining(_tags(body)), *correction.added]
    is_by_line = "," not in body and len(body.splitlines()) > 1
    style = (
        Separated(old.line_end, False)
        if is_by_line
        else Separated(",", not re.search(r",\S", body))
    )
    return style.join(tags) + old.text[len(body) :]
