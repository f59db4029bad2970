"""Correct a tenth of a data set's labels, and load the copy with its format's own tool.

It needs ultralytics, torchvision or pycocotools. The features are random, since only the copy is
checked. Ultralytics leaves its caches in SOURCE.
"""

import csv
import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import click
import numpy as np

from retag import api
from retag.sources.datasets import BoxDataset, open_dataset
from retag.sources.datasets.folders import class_folders
from retag.sources.folder import find_photos

Labels = Iterator[tuple[str, str, str]]
"""For each label, the name of its photo's file, all that the loader has of its shape, its class."""


def load_yolo(folder: Path) -> Labels:
    os.environ.update(YOLO_OFFLINE="true", YOLO_AUTOINSTALL="false")
    from ultralytics.data import YOLODataset, utils

    with patch.object(utils, "check_font"):  # which would download one
        data = utils.check_det_dataset(folder / "data.yaml", autodownload=False)
    for split in filter(data.get, ("train", "val", "test")):
        for photo in YOLODataset(data[split], data=data, augment=False).labels:
            for [number], box in zip(photo["cls"], photo["bboxes"], strict=True):
                yield Path(photo["im_file"]).name, str(box), data["names"][int(number)]


def load_coco(folder: Path) -> Labels:
    from pycocotools.coco import COCO

    for coco in map(COCO, folder.glob("annotations/instances_*.json")):
        for box in coco.anns.values():
            name = coco.cats[box.pop("category_id")]["name"]
            yield coco.imgs[box["image_id"]]["file_name"], str(box), name


def load_voc(folder: Path) -> Labels:
    from torchvision.datasets import VOCDetection

    with TemporaryDirectory() as scratch:
        Path(scratch, "VOCdevkit").mkdir()
        Path(scratch, "VOCdevkit/VOC2012").symlink_to(folder)
        for split in ("train", "val"):
            for _, target in VOCDetection(scratch, image_set=split):
                for box in target["annotation"]["object"]:
                    name = box.pop("name")
                    yield target["annotation"]["filename"], str(box), name


def load_folders(folder: Path) -> Labels:
    from torchvision.datasets import ImageFolder

    photos = ImageFolder(folder)
    for path, number in photos.samples:
        yield Path(path).name, str(photos.loader(path).size), photos.classes[number]


LOADERS = {"yolo": load_yolo, "coco": load_coco, "voc": load_voc, "folders": load_folders}


@click.command(help=__doc__)
@click.argument("form", type=click.Choice(list(LOADERS)))
@click.argument("source", type=click.Path(exists=True, resolve_path=True, path_type=Path))
def main(form: str, source: Path) -> None:
    photos, rng = [photo.name for photo in find_photos(source)], np.random.default_rng(0)
    settings: dict[str, Any] = {"tags_from": "folders"}
    given = class_folders(photos)
    if form != "folders":
        dataset = open_dataset(source, source, photos)
        assert isinstance(dataset, BoxDataset)
        given = {f"{box.photo}#{box.key}": box.label for box in dataset.boxes()}
        settings = {"tags": source, "boxes": True}
    classes = sorted(set(given.values()))
    new = {name: classes[classes.index(given[name]) - 1] for name in list(given)[::10]}
    with TemporaryDirectory(dir=source.parent) as scratch:
        work, features, answers, out = (Path(scratch, n) for n in ("w", "f.npz", "a.csv", "out"))
        np.savez(features, photos=list(given), features=rng.normal(size=(len(given), 8)))
        api.run(source, work, features=features, jobs=1, **settings)
        with answers.open("w", encoding="utf-8", newline="") as file:
            rows = ((name, label, "yes") for name, label in new.items())
            csv.writer(file).writerows([("photo", "tag", "answer"), *rows])
        api.read_answers(work, answers)
        api.export_dataset(work, out)
        before, after = Counter(LOADERS[form](source)), Counter(LOADERS[form](out))
    shapes = [Counter(label[:2] for label in loaded.elements()) for loaded in (before, after)]
    changed = Counter((photo, label) for photo, _, label in (after - before).elements())
    seen = {photo for photo, _, _ in before}
    wanted = Counter((Path(name.partition("#")[0]).name, label) for name, label in new.items())
    wanted = Counter({key: count for key, count in wanted.items() if key[0] in seen})
    print(
        f"{after.total():,} labels loaded, {changed.total():,} changed, {wanted.total():,} wanted"
    )
    if changed != wanted or shapes[0] != shapes[1]:
        raise click.ClickException("the copy is not the data set with just these corrections")


if __name__ == "__main__":
    main()
