"""The sample's scenes at 12 megapixels, as JPEG, HEIC and RAW. No two files show the same."""

import csv
import io
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms

from tests.cameras import add_preview, dng

SAMPLE = Path(__file__).parents[1] / "sample_data"
SIZE = (4000, 3000)
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:subject><rdf:Bag>{}</rdf:Bag></dc:subject></rdf:Description></rdf:RDF></x:xmpmeta>"""


def scenes() -> Iterator[tuple[Image.Image, bytes]]:
    """With grain, so that the files are as large as a camera's; and with their keywords."""
    grain = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*SIZE[::-1], 3), np.uint8))
    with (SAMPLE / "tags.csv").open(newline="") as lines:
        for name, tags in list(csv.reader(lines))[1:]:
            items = "".join(f"<rdf:li>{tag}</rdf:li>" for tag in tags.split(", ") if tag)
            photo = Image.blend(Image.open(SAMPLE / name).resize(SIZE), grain, 0.08)
            yield photo, PACKET.format(items).encode()


def write_jpegs(folder: Path, count: int) -> None:
    contents = (_saved(photo, "JPEG", quality=92, xmp=packet) for photo, packet in scenes())
    for number, content in zip(range(count), cycle(contents)):
        (folder / f"{number}.jpg").write_bytes(content + b"%d" % number)


def write_heics(folder: Path, count: int, thumbnails: tuple[int, ...] = ()) -> None:
    """One scene, since encoding is slow. The files differ in the date of their colour profile."""
    import pillow_heif

    pillow_heif.register_heif_opener()
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    options = {"quality": 50, "thumbnails": thumbnails, "enc_params": {"preset": "ultrafast"}}
    content = _saved(next(scenes())[0], "HEIF", icc_profile=profile, **options)
    for number in range(count):
        dated = profile[:24] + number.to_bytes(2) + profile[26:]
        (folder / f"{number}.heic").write_bytes(content.replace(profile, dated))


def write_raws(folder: Path, count: int) -> None:
    """Uncompressed DNG with a preview of full size. The files differ in one value of the sensor."""
    photo, first = next(scenes())[0], folder / "0.dng"
    dng(first, 1, photo)
    add_preview(first, photo)
    content = bytearray(first.read_bytes())
    for number in range(count):
        content[2**20 : 2**20 + 2] = number.to_bytes(2)
        (folder / f"{number}.dng").write_bytes(content)


def _saved(photo: Image.Image, kind: str, **options: object) -> bytes:
    content = io.BytesIO()
    photo.save(content, kind, **options)
    return content.getvalue()
