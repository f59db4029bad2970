"""Data sets in their own formats. One class reads each, and writes it again with corrections."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol, runtime_checkable

from retag.errors import RetagError
from retag.sources.corrections import Corrections, Task
from retag.sources.datasets.boxes import Box
from retag.sources.datasets.coco import Coco, coco_files, is_coco
from retag.sources.datasets.voc import Voc, is_voc
from retag.sources.datasets.yolo import Yolo
from retag.sources.datasets.yolo_config import find_config, is_config
from retag.sources.files import files_under
from retag.sources.folder import FoundPhoto
from retag.sources.source import TagSource
from retag.sources.tables.tags import TableSource, split_tables


@runtime_checkable
class Dataset(TagSource, Protocol):
    """A source of tags that can write them again in its own form."""

    def write(
        self, photos: Sequence[FoundPhoto], corrections: Corrections, out: Path
    ) -> list[Task]:
        """Write a corrected copy to `out`, and return what is left for a person to do."""


@runtime_checkable
class BoxDataset(Dataset, Protocol):
    """A detection data set: COCO, YOLO or Pascal VOC."""

    def boxes(self, photos: Sequence[FoundPhoto]) -> list[Box]:
        """Return the boxes on these photos. An outline counts as the rectangle around it.

        COCO's crowds, and boxes that cover nothing of the picture, are left out.
        """


def open_dataset(path: Path, root: Path, classes: bool | None = None) -> Dataset:
    """Return the labels at `path`, for the photos under `root`.

    What is no other format is a table.
    """
    if path.is_dir():
        if dataset := dataset_in(path, root):
            return dataset
        if split_tables(path):
            return TableSource(path, root, classes)
        raise RetagError(
            f"the folder {path} holds no data set: no COCO .json, no YOLO data.yaml or "
            "classes.txt, no Pascal VOC .xml and no metadata.csv. For a folder for each class, or "
            "a .txt beside each photo, use --tags-from folders or --tags-from captions"
        )
    if is_config(path):
        return Yolo(path, root)
    if path.suffix.lower() == ".xml" and is_voc(path):
        raise RetagError(f"{path} is one file of a Pascal VOC data set; give --tags its folder")
    return (
        Coco(path, root) if path.is_file() and is_coco(path) else TableSource(path, root, classes)
    )


def dataset_in(folder: Path, root: Path) -> Dataset | None:
    """Return the YOLO, VOC or COCO data set that a folder holds, if any."""
    if config := find_config(folder):
        return Yolo(config, root)
    if any(map(is_voc, files_under(folder, ".xml")[:20])):
        return Voc(folder, root)
    return Coco(folder, root) if coco_files(folder) else None
