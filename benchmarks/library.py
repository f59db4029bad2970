"""From 12-megapixel JPEGs with keywords to sidecars, beside a plain loop in transformers."""

import os
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.large_photos import SAMPLE, write_jpegs
from benchmarks.timing import Cost, python, retag
from retag.backbones.model_files import SIGLIP2, ModelFiles

LARGE_LIBRARY = 30_000
PLAIN_LOOP = """
import sys, pathlib, torch, transformers
from PIL import Image
model = transformers.AutoModel.from_pretrained(sys.argv[2])
prepare = transformers.SiglipImageProcessorPil.from_pretrained(sys.argv[2])
paths = sorted(pathlib.Path(sys.argv[1]).glob("*.jpg"))
with torch.inference_mode():
    for start in range(0, len(paths), 16):
        photos = [Image.open(path).convert("RGB") for path in paths[start : start + 16]]
        model.get_image_features(**prepare(photos, return_tensors="pt"))
"""


def edit_keywords(source: Path) -> None:
    edit = "-XMP:Subject+=edited", "-IPTC:Keywords+=edited"
    quietly_in_place = "-q", "-q", "-overwrite_original_in_place"
    subprocess.run(["exiftool", *quietly_in_place, *edit, source], check=True)


def run_with_nothing_new(scratch: Path) -> Cost:
    """Such a run opens no photo, so small copies serve as well as large originals."""
    source, photos = scratch / "many", sorted((SAMPLE / "photos").iterdir())
    for number in range(LARGE_LIBRARY):
        (source / str(number // 100)).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(photos[number % 32], source / f"{number // 100}/{number}.jpg")
    retag("run", source, "--work", scratch / "many-work")
    return retag("run", "--work", scratch / "many-work")


@click.command(help=__doc__)
@click.option("--photos", default=1000, show_default=True)
def main(photos: int) -> None:
    def show(what: str, cost: Cost) -> None:
        rate, times = photos / cost.seconds, cost.seconds / ours.seconds
        line = f"{cost.seconds:6.1f} s {rate:6.1f} photos a second {times:5.2f} times as long"
        print(f"{what:28} {line} {cost.gib:5.2f} GiB", flush=True)

    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        source, work = scratch / "source", scratch / "work"
        source.mkdir()
        write_jpegs(source, photos)
        model = ModelFiles(SIGLIP2).fetch()
        os.environ["RETAG_CACHE"] = str(scratch / "cache")
        megabytes = sum(path.stat().st_size for path in source.iterdir()) / photos / 1e6
        print(f"{photos:,} photos of {megabytes:.1f} MB, {os.cpu_count()} cores", flush=True)

        cold = retag("run", source, "--work", scratch / "first")
        ours = retag("run", source, "--work", work)
        show("retag run", ours)
        show("with an empty cache", cold)
        show("a loop in transformers", python("-c", PLAIN_LOOP, source, model))

        edit_keywords(source)
        edited = retag("run", "--work", work)
        show("after editing all keywords", edited)
        print("  pixels were read" if "looked at" in edited.messages else "  no pixels were read")
        export = retag("export", "--work", work, "--xmp")
        sidecars = len(list(source.glob("*.xmp")))
        print(f"retag export: {sidecars / export.seconds:.0f} sidecars a second")
        idle, first = run_with_nothing_new(scratch).seconds, ours.seconds * LARGE_LIBRARY / photos
        print(
            f"nothing new in {LARGE_LIBRARY:,}: {idle:.1f} s, 1/{first / idle:.0f} of a first run"
        )


if __name__ == "__main__":
    main()
