"""Reading a large COCO file, beside parsing its JSON. Each runs in a process of its own."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.timing import python
from retag.sources.datasets import open_dataset


def invent(path: Path, photos: int, boxes: int, points: int) -> None:
    """80 classes, and an outline of so many `points` for each box, as COCO's own files have."""
    rng = np.random.default_rng(0)
    images = [
        {"id": n, "file_name": f"{n:012}.jpg", "width": 640, "height": 480} for n in range(photos)
    ]
    categories = [{"id": n, "name": f"class {n}"} for n in range(80)]
    shapes = [
        json.dumps([polygon])
        for polygon in rng.uniform(0, 640, (999, 2 * points)).round(2).tolist()
    ]
    pairs = zip(rng.integers(photos, size=boxes), rng.zipf(1.3, boxes) % 80, strict=True)
    with path.open("w") as file:
        file.write(json.dumps({"images": images, "categories": categories})[:-1])
        for n, (image, category) in enumerate(pairs):
            file.write(", " if n else ', "annotations": [')
            file.write(f'{{"segmentation": {shapes[n % 999]}, ' if points else "{")
            file.write(f'"area": 702.1, "iscrowd": 0, "image_id": {image}, "id": {n}, ')
            file.write(f'"bbox": [473.07, 395.93, 38.65, 28.67], "category_id": {category}}}')
        file.write("]}")


def time_one(reader: str, path: Path, photos: int) -> None:
    """Save the processor's seconds beside the file. The photos lie in a folder that it omits."""
    names = [f"train2017/{n:012}.jpg" for n in range(photos)]
    start = time.process_time()
    if reader == "json":
        read: object = json.loads(path.read_bytes())
    else:
        read = open_dataset(path, path.parent, names).read()
    path.with_suffix(".seconds").write_text(str(time.process_time() - start))
    del read


@click.command(help=__doc__)
@click.option("--photos", default=120_000, show_default=True)
@click.option("--boxes", default=900_000, show_default=True)
@click.option("--one", type=(str, Path), hidden=True)
def main(photos: int, boxes: int, one: tuple[str, Path] | None) -> None:
    if one:
        return time_one(*one, photos)
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "instances.json")
        for form, points in (("boxes", 0), ("boxes and outlines", 24)):
            invent(path, photos, boxes, points)
            print(f"{form}, {path.stat().st_size / 1e6:.0f} MB")
            seconds = {}
            for reader in ("json", "retag"):
                cost = python("-m", "benchmarks.coco", "--photos", photos, "--one", reader, path)
                seconds[reader] = float(path.with_suffix(".seconds").read_text())
                print(f"  {reader:6}{seconds[reader]:6.1f} s {cost.gib:5.2f} GiB")
            print(f"  retag takes {seconds['retag'] / seconds['json']:.2f} times as long")
    return None


if __name__ == "__main__":
    main()
