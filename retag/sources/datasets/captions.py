"""A text file beside each photo, `a.txt` or `a.jpg.txt`, with commas or lines between its tags."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from retag.errors import RetagError
from retag.keywords import Keyword, distinct, fold
from retag.photos.metadata.meaning import keyword
from retag.sources.classes import class_name, describe, settle_classes
from retag.sources.copying import FolderCopy
from retag.sources.corrections import Correction, Corrections, Dataset, Task
from retag.sources.files import files_under, place_under
from retag.sources.source import Tagging, check_lengths
from retag.sources.tables.lists import Separated
from retag.sources.tables.text import Decoded, read_decoded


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


class Captions(Dataset):
    def files(self) -> list[Path]:
        return files_under(self.root, ".txt")

    def read(self) -> Tagging:
        captions = find_captions(self.root, self.photos)
        if not captions:
            raise RetagError(f"no photo in {self.root} has a caption beside it, such as a.txt")
        keywords: dict[str, list[Keyword]] = {photo: [] for photo in self.photos}
        for photo, path in captions.items():
            text = read_decoded(path).text
            if holds_boxes(text):
                raise RetagError(
                    f"{path} holds YOLO's boxes; give --tags the data.yaml or classes.txt"
                )
            tags = _tags(text)
            check_lengths(tags, f"{path}: a tag")
            keywords[photo] = distinct(keyword((tag,)) for tag in tags)
        return settle_classes(keywords, describe(keywords, (), {}, []), self.are_classes)

    def write(self, corrections: Corrections, out: Path) -> list[Task]:
        captions = find_captions(self.root, self.photos)
        copy = FolderCopy(self.root, self.root, corrections)
        stems = Counter(fold(photo.rpartition(".")[0]) for photo in self.photos)
        for photo, correction in corrections.items():
            path = captions.get(photo, (self.root / photo).with_suffix(".txt"))
            old = read_decoded(path) if photo in captions else Decoded("", "utf-8", b"")
            if stems[fold(photo.rpartition(".")[0])] > 1 and path.stem != Path(photo).name:
                path = self.root / f"{photo}.txt"  # a.jpg and a.png share a.txt
            if correction.is_left_out:
                copy.remove(path)
            elif place_under(self.root, path):
                copy.write(path, old.encode(_corrected(old, correction)))
        copy.save(out)
        return []


def _tags(text: str) -> list[str]:
    return list(filter(None, map(class_name, Separated(",").split(re.sub(r"\r\n?", "\n", text)))))


def _corrected(old: Decoded, correction: Correction) -> str:
    """The tags keep their order, and new ones go last: trainers give the first more weight."""
    body = old.text.rstrip()
    tags = [*correction.remaining(_tags(body)), *correction.added]
    style = Separated(",", spaced=not re.search(r",\S", body))
    if "," not in body and len(body.splitlines()) > 1:
        style = Separated(old.line_end, spaced=False)
    return style.join(tags) + old.text[len(body) :]
