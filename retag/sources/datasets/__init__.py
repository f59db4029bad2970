"""Data sets in their own formats. One class reads each, and writes it again with corrections."""

from collections.abc import Sequence
from pathlib import Path

from retag.errors import RetagError
from retag.sources.corrections import Dataset
from retag.sources.datasets.boxes import BoxDataset
from retag.sources.datasets.coco import Coco, coco_files, is_coco
from retag.sources.datasets.voc import Voc, is_voc
from retag.sources.datasets.yolo import Yolo
from retag.sources.datasets.yolo_config import find_config, is_config
from retag.sources.files import files_under
from retag.sources.tables.tags import TableSource, split_tables

__all__ = ["BoxDataset", "Dataset", "open_dataset"]


def open_dataset(
    path: Path, root: Path, photos: Sequence[str], are_classes: bool | None = None
) -> Dataset:
    """Return the labels at `path` for `photos` in `root`. What is no other format is a table."""
    if not path.is_dir():
        if is_config(path):
            return Yolo(path, root, photos)
        if path.suffix.lower() == ".xml" and is_voc(path):
            raise RetagError(f"{path} is one file of a Pascal VOC data set; give --tags its folder")
        source = Coco if path.is_file() and is_coco(path) else TableSource
        return source(path, root, photos, are_classes)
    if config := find_config(path):
        return Yolo(config, root, photos)
    if any(map(is_voc, files_under(path, ".xml")[:20])):
        return Voc(path, root, photos)
    if coco_files(path):
        return Coco(path, root, photos)
    if split_tables(path):
        return TableSource(path, root, photos, are_classes)
    raise RetagError(
        f"the folder {path} holds no data set: no COCO .json, no YOLO data.yaml or classes.txt, "
        "no Pascal VOC .xml and no metadata.csv. For a folder for each class, or a .txt beside "
        "each photo, use --tags-from folders or --tags-from captions"
    )
