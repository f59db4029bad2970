import struct

import numpy as np
import pytest
from PIL import Image, ImageCms

from retag.backbones.sift import Sift
from retag.photos.pixels import read_photo, read_square

# Columns are the primaries in XYZ under D50.
PROPHOTO = np.array([[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]])
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7139]])
STORED = (150, 90, 60)


def profile(space, gamma):
    """An ICC profile of version 2: ProPhoto's primaries if it is for RGB, and a plain power."""

    def xyz(values):
        return b"XYZ \0\0\0\0" + struct.pack(">3i", *(round(value * 2**16) for value in values))

    curve = b"curv\0\0\0\0" + struct.pack(">IHH", 1, round(gamma * 256), 0)
    tags = {b"wtpt": xyz(PROPHOTO.sum(1)), b"kTRC": curve}
    if space == b"RGB ":
        for letter, primary in zip((b"r", b"g", b"b"), PROPHOTO.T, strict=True):
            tags |= {letter + b"XYZ": xyz(primary), letter + b"TRC": curve}
    table, content, start = struct.pack(">I", len(tags)), b"", 132 + 12 * len(tags)
    for name, value in tags.items():
        table += name + struct.pack(">II", start + len(content), len(value))
        content += value
    head = struct.pack(">I4xI", start + len(content), 2 << 24) + b"mntr" + space + b"XYZ "
    return (head.ljust(36, b"\0") + b"acsp").ljust(128, b"\0") + table + content


def encoded(linear):
    return 255 * (1.055 * linear ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("kind", ["jpg", "png", "tif", "webp", "heic"])
def test_a_wide_gamut_becomes_srgb_for_models_and_pages_but_not_for_sift(tmp_path, kind):
    if kind == "heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    path = tmp_path / f"a.{kind}"
    options = {"icc_profile": profile(b"RGB ", 1.8)} | ({} if kind == "tif" else {"quality": 95})
    Image.new("RGB", (64, 64), STORED).save(path, **options)
    expected = encoded(np.linalg.solve(SRGB, PROPHOTO @ (np.array(STORED) / 255) ** 1.8))
    assert read_photo(path, 32).getpixel((9, 9)) == pytest.approx(expected, abs=4)
    assert read_square(path, 16, 2)[9, 9].tolist() == pytest.approx(expected, abs=4)
    assert Sift().decoder()(path)[9, 9].tolist() == pytest.approx(STORED, abs=2)


def test_a_grey_profile_is_heeded(tmp_path):
    Image.new("L", (8, 8), 64).save(tmp_path / "a.png", icc_profile=profile(b"GRAY", 1))
    expected = [encoded(64 / 255)] * 3
    assert read_photo(tmp_path / "a.png", 8).getpixel((1, 1)) == pytest.approx(expected, abs=2)


@pytest.mark.parametrize(
    "idle",
    [
        ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes(),
        profile(b"GRAY", 1),
        profile(b"RGB ", 1.8)[:200],
        b"no profile",
    ],
    ids=["sRGB", "of another space", "cut off", "foreign"],
)
def test_a_profile_that_says_nothing_leaves_every_pixel(tmp_path, idle):
    pixels = np.random.default_rng(0).integers(256, size=(16, 16, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "a.png", icc_profile=idle)
    np.testing.assert_array_equal(read_photo(tmp_path / "a.png", 16), pixels)


def test_the_programs_wide_gamut_red(shared):
    pixels = np.asarray(read_photo(shared / "awkward/programs/wide_gamut/postbox.jpg", 64))
    reddest = pixels[pixels[..., 0] > 2 * pixels[..., 1].astype(int)]
    assert np.median(reddest, axis=0) == pytest.approx((220, 30, 30), abs=8)
