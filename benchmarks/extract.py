"""`extract` with SIFT on all cores, beside a plain OpenCV loop on one."""

import os
import shutil
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from benchmarks.timing import python, retag

PLAIN_LOOP = """
import sys, pathlib, cv2
from retag.backbones.sift import pyramid_level
cv2.setNumThreads(1)
detector, sift = cv2.xfeatures2d.HarrisLaplaceFeatureDetector_create(), cv2.SIFT_create()
for path in pathlib.Path(sys.argv[1]).glob("*.jpg"):
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    keypoints = detector.detect(grey)
    for keypoint in keypoints:
        keypoint.octave = pyramid_level(min(keypoint.size, *grey.shape))
    sift.compute(grey, keypoints)
"""


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path), default="sample_data")
@click.option("--photos", default=1500, show_default=True, help="The JPEGs repeat to this many.")
def main(folder: Path, photos: int) -> None:
    with TemporaryDirectory() as scratch:
        source, table = Path(scratch, "source"), Path(scratch, "tags.csv")
        source.mkdir()
        for number, path in zip(range(photos), cycle(sorted(folder.rglob("*.jpg")))):
            with Path(shutil.copyfile(path, source / f"{number}.jpg")).open("ab") as copy:
                copy.write(b"%d" % number)  # identical files would be read once
        table.write_text("photo,tag\n0.jpg,any\n")
        work = Path(scratch, "work")
        ours = retag("extract", source, "--tags", table, "--preset", "paper", "--work", work)
        theirs = python("-c", PLAIN_LOOP, source)
    print(f"{photos:,} photos, {os.cpu_count()} cores")
    print(f"retag extract {ours.seconds:7.1f} s")
    print(
        f"plain loop    {theirs.seconds:7.1f} s   {theirs.seconds / ours.seconds:.2f} times as long"
    )


if __name__ == "__main__":
    main()
