"""Samples of public detection data sets, with some of their boxes' classes swapped.

Each set is the work of its authors, and is read from a clone of its GitHub repository.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from retag import api
from retag.settings import Settings
from retag.sources.datasets.boxes import Box
from retag.sources.listing import list_collection


class DetectionSet(NamedTuple):
    repository: str
    commit: str
    boxes: int
    """Whole photos are drawn until they have this many boxes."""
    parts: dict[str, str]
    """The labels of each folder of photos."""


SETS = {
    "coco": DetectionSet(
        "Obmutescence/COCO-MINI",
        "644f29e7c1d2eefd9c4412d39bc5b0ee6fd0afd4",
        1400,
        {f"{part}2017": f"annotations/instances_{part}2017.json" for part in ("train", "val")},
    ),
    "cards": DetectionSet(
        "EdjeElectronics/TensorFlow-Object-Detection-API-Tutorial-Train-Multiple-Objects-Windows-10",
        "c1645825822622fc75919b6be253779d49678f55",
        300,
        {"images/train": "images/train"},
    ),
    "steel": DetectionSet(
        "siddhartamukherjee/NEU-DET-Steel-Surface-Defect-Detection",
        "351bee21b56bbf97a1e1d18262bceb202eb7ef41",
        300,
        {"IMAGES": "ANNOTATIONS"},
    ),
    "chess": DetectionSet(
        "jsansao/ChessPiecesv23",
        "246442c35465cdc9c917cdd0aa36698320def063",
        400,
        {"valid": "valid/_annotations.coco.json"},
    ),
    "blood": DetectionSet(
        "Shenggan/BCCD_Dataset",
        "d272fb14cdff6e473fafeeeba32aba5f560e9e43",
        350,
        {"BCCD/JPEGImages": "BCCD/Annotations"},
    ),
    "masks": DetectionSet(
        "iniakunhuda/detr-facemask-dataset",
        "6592676986d862cbba7766ff98aeb687fbd46d85",
        400,
        {"val2017": "annotations/custom_val.json"},
    ),
    "boards": DetectionSet(
        "DoNguyenAnhTuan/IoTKITs-dataset",
        "00c3faf9d59437c33517233f9432540db335d334",
        450,
        {"valid": "valid/_annotations.coco.json"},
    ),
}
SWAPPED = 0.1


def clone_of(clones: Path, name: str) -> Path:
    return clones / SETS[name].repository.partition("/")[2]


@cache
def draw_boxes(clones: Path, name: str) -> list[Box]:
    """Return a seeded sample of a set's photos with all their boxes, by paths from its clone."""
    root, by_photo = clone_of(clones, name), {}
    for folder, labels in SETS[name].parts.items():
        listing = list_collection(Settings(source=str(root / folder), tags=str(root / labels)))
        for box in listing.tags.boxes():
            photo = f"{folder}/{box.photo}"
            by_photo.setdefault(photo, []).append(box._replace(photo=photo))
    drawn: list[Box] = []
    for photo in np.random.default_rng(0).permutation(sorted(by_photo)):
        drawn += by_photo[photo] if len(drawn) < SETS[name].boxes else []
    return sorted(drawn, key=lambda box: box.photo)


def with_swaps(boxes: list[Box], seed: int) -> list[Box]:
    """Return the boxes with a tenth of their classes swapped for another class at random."""
    random, classes = np.random.default_rng(seed), sorted({box.label for box in boxes})
    swapped = list(boxes)
    for row in random.choice(len(boxes), round(SWAPPED * len(boxes)), replace=False):
        others = [name for name in classes if name != boxes[row].label]
        swapped[row] = boxes[row]._replace(label=str(random.choice(others)))
    return swapped


def extract(clones: Path, name: str, boxes: list[Box], work: Path) -> None:
    """Read the boxes into a work folder. One that has seen them before reads no pixels."""
    photos = sorted({box.photo for box in boxes})
    classes = sorted({box.label for box in draw_boxes(clones, name)})
    document = {
        "images": [{"id": photo, "file_name": photo, "width": 1, "height": 1} for photo in photos],
        "categories": [{"id": number, "name": label} for number, label in enumerate(classes)],
        "annotations": [
            {
                "id": number,
                "image_id": photo,
                "category_id": classes.index(label),
                "bbox": [left, top, right - left, bottom - top],
            }
            for number, (photo, _, label, (left, top, right, bottom)) in enumerate(boxes)
        ],
    }
    labels = work.with_suffix(".json")
    labels.parent.mkdir(parents=True, exist_ok=True)
    labels.write_text(json.dumps(document))
    api.stage("extract", work, source=clone_of(clones, name), tags=labels, boxes=True, jobs=1)
