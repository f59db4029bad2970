"""JPEG XL, Photoshop's files, and pictures that are partly transparent."""

import io
import struct

import numpy as np
import pillow_jxl  # noqa: F401
import pytest
from PIL import ExifTags, Image, ImageDraw
from psd_tools import PSDImage

from retag.errors import UnreadablePhoto
from retag.photos import jpeg_xl
from retag.photos.identity import image_digest
from retag.photos.metadata.facts import read_facts
from retag.photos.metadata.reading import read_keywords
from retag.photos.pixels import read_array

PIXELS = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="1970-01-02T00:00:00">
<dc:subject><rdf:Bag><rdf:li>quay</rdf:li></rdf:Bag></dc:subject>
</rdf:Description></rdf:RDF></x:xmpmeta> """


def save_photoshop(path, xmp=b"", depth=8, version=1):
    """Byte by byte, as Adobe's specification has it."""
    planes = (
        PIXELS.transpose(2, 0, 1).astype(">u2") * 257 if depth == 16 else PIXELS.transpose(2, 0, 1)
    )
    resources = b"8BIM" + struct.pack(">HHI", 1060, 0, len(xmp)) + xmp + b"\0" * (len(xmp) % 2)
    resources *= bool(xmp)
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, 3, *PIXELS.shape[:2], depth, 3)
    sections = struct.pack(">II", 0, len(resources)) + resources + bytes(4 * version)
    path.write_bytes(header + sections + bytes(2) + planes.tobytes())


def save_jpeg_xl(path, xmp=b""):
    Image.fromarray(PIXELS).save(path, lossless=True, xmp=xmp or None, use_container=bool(xmp))


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.jxl", save_jpeg_xl),
        ("写真 ж.JXL", save_jpeg_xl),
        ("a.psd", save_photoshop),
        ("φωτο.psd", lambda path, xmp=b"": save_photoshop(path, xmp, depth=16)),
        ("a.psb", lambda path, xmp=b"": save_photoshop(path, xmp, version=2)),
    ],
)
def test_pixels_and_keywords_are_read_and_keywords_change_no_digest(tmp_path, name, save):
    save(path := tmp_path / name)
    assert read_keywords(path) == []
    digest = image_digest(path)
    save(path, XMP)
    assert [keyword.text for keyword in read_keywords(path)] == ["quay"]
    assert read_facts(path).time == 24 * 3600
    assert np.array_equal(read_array(path, 64), PIXELS)
    assert image_digest(path) == digest
    path.write_bytes(path.read_bytes()[:-900])
    with pytest.raises(UnreadablePhoto):
        read_array(path, 64)


def test_a_packed_jpeg_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(PIXELS).save(tmp_path / "a.jpg", exif=exif)
    Image.open(tmp_path / "a.jpg").save(tmp_path / "a.jxl", lossless_jpeg=True)
    assert np.array_equal(read_array(tmp_path / "a.jxl", 64), read_array(tmp_path / "a.jpg", 64))


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (33, 7), (600, 400), (3, 9000)])
def test_a_jpeg_xl_states_its_size(size):
    Image.new("L", size).save(file := io.BytesIO(), "JXL", effort=1)
    assert jpeg_xl.stated_size(file) == size


def test_a_huge_picture_is_refused_before_it_is_decoded(tmp_path):
    square = (3 << 1 | 99_999 << 3 | 1 << 33).to_bytes(10, "little")
    (tmp_path / "a.jxl").write_bytes(jpeg_xl.CODESTREAM + square)
    (tmp_path / "a.psd").write_bytes(struct.pack(">4sH6xHIIHH", b"8BPS", 1, 3, 30000, 30000, 8, 3))
    for path in tmp_path.iterdir():
        with pytest.raises(UnreadablePhoto, match=r"more than .* pixels"):
            read_array(path, 64)


@pytest.mark.parametrize("suffix", [".png", ".gif", ".webp", ".jxl", ".psd"])
@pytest.mark.parametrize(
    ("fill", "outline", "is_dark"),
    [("white", "white", True), ("white", "black", False), ("navy", "navy", False)],
)
def test_a_shape_on_transparency_can_be_seen(tmp_path, suffix, fill, outline, is_dark):
    picture = Image.new("RGBA", (64, 64))
    ImageDraw.Draw(picture).ellipse((12, 12, 52, 52), fill, outline, width=3)
    (PSDImage.frompil(picture) if suffix == ".psd" else picture).save(tmp_path / f"a{suffix}")
    grey = read_array(tmp_path / f"a{suffix}", 64).mean(2)
    assert (grey[0, 0] < 64) == is_dark and np.ptp(grey) > 180
