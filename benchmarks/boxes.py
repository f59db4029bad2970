"""What `--boxes` costs: a box's time beside a small photo's, and the memory of 100,000 boxes.

The time is that of reading a detection set's first boxes, and then their crops saved as photos of
256 by 192 pixels. The memory is that of a whole run on made-up boxes with made-up features.
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
from PIL import Image

from retag.backbones.catalog import load_backbone
from retag.photos.regions import read_crops, split_box_name
from retag.pipeline.extraction import describe
from retag.settings import Settings
from retag.sources.listing import list_collection

TIMED, BOXES, BOXES_A_PHOTO, CLASSES, WIDTH = 160, 100_000, 8, 80, 768


def seconds(root: Path, names: list[str], model: str) -> float:
    backbone, start = load_backbone(model), time.process_time()
    for batch in describe._batches(names):
        backbone.describe(list(describe._decode(backbone.decoder(), root, batch).values()), False)
    return time.process_time() - start


def peak_gibibytes(scratch: Path) -> float:
    random = np.random.default_rng(0)
    Image.new("RGB", (640, 480)).save(scratch / "0.png")
    photos = [f"{number}.png" for number in range(BOXES // BOXES_A_PHOTO)]
    for photo in photos[1:]:
        (scratch / photo).hardlink_to(scratch / "0.png")
    classes, places = random.integers(CLASSES, size=BOXES), random.integers(20, 220, (BOXES, 4))
    document = {
        "images": [{"id": n, "file_name": name} for n, name in enumerate(photos)],
        "categories": [{"id": n, "name": f"class {n}"} for n in range(CLASSES)],
        "annotations": [
            {"id": n, "image_id": n // BOXES_A_PHOTO, "category_id": label, "bbox": place}
            for n, (label, place) in enumerate(zip(classes.tolist(), places.tolist(), strict=True))
        ],
    }
    (tags := scratch / "coco.json").write_text(json.dumps(document))
    listing = list_collection(Settings(source=str(scratch), tags=str(tags), boxes=True))
    features = random.standard_normal((BOXES, WIDTH), np.float32)
    features += random.standard_normal((CLASSES, WIDTH), np.float32)[classes]
    names = [box.name for box in listing.photos]
    np.savez(scratch / "f.npz", photos=names, features=features.astype(np.float16))
    options = "--boxes", "--tags", tags, "--features", scratch / "f.npz", "--work", scratch / "w"
    subprocess.run([sys.executable, "-m", "retag", "run", scratch, *options], check=True)
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20


@click.command(help=__doc__)
@click.argument("source", type=Path)
@click.argument("tags")
@click.option("--model", default="google/siglip2-base-patch16-224")
def main(source: Path, tags: str, model: str) -> None:
    with TemporaryDirectory() as folder:
        print(f"{BOXES:,} boxes: {peak_gibibytes(Path(folder)):.2f} GiB")
        listing = list_collection(Settings(source=str(source), tags=tags, boxes=True))
        boxes = [box.name for box in listing.photos[:TIMED]]
        small = [f"{number}.jpg" for number in range(len(boxes))]
        for name, (photo, key) in zip(small, map(split_box_name, boxes), strict=True):
            [crop] = read_crops(source / photo, [key])
            crop.resize((256, 192)).save(Path(folder, name))
        seconds(source, boxes[:4], model)  # loads the model
        ratio = seconds(source, boxes, model) / seconds(Path(folder), small, model)
        print(f"A box takes {ratio:.2f} times the processor time of a small photo.")


if __name__ == "__main__":
    main()
