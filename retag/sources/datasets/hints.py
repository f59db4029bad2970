"""For a run that finds no keywords: the option that would read the labels which are there."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from retag.errors import RetagError
from retag.sources.datasets.captions import find_captions, holds_boxes
from retag.sources.datasets.coco import is_coco
from retag.sources.datasets.folders import class_folders
from retag.sources.datasets.voc import is_voc
from retag.sources.datasets.yolo_config import find_config
from retag.sources.files import files_under
from retag.sources.tables.names import PhotoFinder
from retag.sources.tables.tags import read_tag_table, split_tables
from retag.sources.tables.text import read_decoded

Found = Iterator[tuple[str, Path]]
"""What some labels are called in a hint, and where they lie. The likeliest come first."""

MAX_FILES_TRIED = 8
MAX_TABLE_BYTES = 2**24
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".jsonl")
_LABEL_FOLDERS = ("annotations", "Annotations", "labels")


def label_hints(root: Path, photos: Sequence[str]) -> list[str]:
    """Return a sentence for each kind of labels that lies in the photos' folder or next to it."""
    hints: list[str] = []
    with suppress(RetagError, OSError):
        captions = find_captions(root, photos)
        tried = (read_decoded(path).text for path in islice(captions.values(), MAX_FILES_TRIED))
        if captions and not any(map(holds_boxes, tried)):
            have = "1 photo has" if len(captions) == 1 else f"{len(captions):,} photos have"
            option = "To read captions, add --tags-from captions"
            hints.append(f"{have} a caption in a .txt file. {option}")
    for found in (_yolo(root), _voc(root), _coco(root), _tables(root, photos)):
        with suppress(RetagError, OSError):
            for form, path in islice(found, 1):
                hints.append(f"To read {form}, add --tags {shlex.quote(str(path))}")
    folders = class_folders(photos)
    if not hints and len(set(folders.values())) > 1 and 2 * len(folders) > len(photos):
        return ["If each folder is a class, add --tags-from folders"]
    return hints


def _places(root: Path) -> list[Path]:
    """Return the photos' folder, a data set's folders above it, and their label folders."""
    root = root.resolve()
    above = [root, *root.parents[: 2 if root.parent.name == "images" else 1]]
    inner = (folder / name for folder in above for name in _LABEL_FOLDERS)
    return [*above, *filter(Path.is_dir, inner)]


def _yolo(root: Path) -> Found:
    yield from (("the YOLO labels", path) for path in map(find_config, _places(root)) if path)


def _voc(root: Path) -> Found:
    for folder in _places(root):
        depth = 1 if folder == root.resolve() or folder.name in _LABEL_FOLDERS else 0
        if any(map(is_voc, files_under(folder, ".xml", depth)[:MAX_FILES_TRIED])):
            yield "the Pascal VOC labels", folder


def _coco(root: Path) -> Found:
    for folder in _places(root):
        depth = int(folder == root.resolve())
        found = list(filter(is_coco, files_under(folder, ".json", depth)[:MAX_FILES_TRIED]))
        if found:
            yield "the COCO labels", folder if len(found) > 1 else found[0]


def _tables(root: Path, photos: Sequence[str]) -> Found:
    if any(path.parent != root for path in split_tables(root)):
        yield "the table in each split", root
    finder = PhotoFinder(photos, root)
    paths = [path for folder in _places(root) for path in files_under(folder, _TABLE_SUFFIXES, 0)]
    paths = [path for path in paths if not path.name.endswith((".todo.csv", ".left-out.csv"))]
    for path in paths[:MAX_FILES_TRIED]:
        with suppress(RetagError):
            table = read_tag_table(path) if path.stat().st_size < MAX_TABLE_BYTES else {}
            if any(tags and finder.find(name) is not None for name, tags in table.items()):
                yield "the table of tags", path
