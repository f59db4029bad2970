import io
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from retag.errors import UnreadablePhoto
from retag.photos.pixels import read_photo, read_square
from tests.cameras import add_preview, corners, dng, oriented


def layout(image):
    small = np.asarray(image.resize((2, 2), Image.Resampling.NEAREST))
    return image.size, (small > 128).tolist()


def upright(image, orientation):
    image.info["exif"] = oriented(orientation).tobytes()
    return ImageOps.exif_transpose(image)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "heic", "avif"])
def test_photos_come_upright(tmp_path, suffix, orientation):
    if suffix == "heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    if suffix == "avif" and "AVIF" not in Image.registered_extensions().values():
        pytest.skip("this Pillow has no AVIF")
    corners().save(tmp_path / f"a.{suffix}", exif=oriented(orientation).tobytes())
    assert layout(read_photo(tmp_path / f"a.{suffix}", 64)) == layout(
        upright(corners(), orientation)
    )


@pytest.mark.parametrize(
    ("size", "longest", "expected"),
    [((1600, 1200), 200, (200, 150)), ((30, 20), 200, (30, 20)), ((1600, 2), 100, (100, 1))],
)
def test_photos_shrink_but_never_grow(tmp_path, size, longest, expected):
    corners(size).save(tmp_path / "a.jpg")
    assert read_photo(tmp_path / "a.jpg", longest).size == expected


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("a.jpg", Image.new("CMYK", (8, 8), (0, 255, 255, 0)), (255, 0, 0)),
        ("a.jpg", Image.new("L", (8, 8), 90), (90, 90, 90)),
        ("a.png", Image.new("I;16", (8, 8), 0x8000), (128, 128, 128)),
        ("a.tif", Image.new("I;16B", (8, 8), 0x4000), (64, 64, 64)),
        ("a.tif", Image.new("F", (8, 8), 0.5), (128, 128, 128)),
        ("a.tif", Image.new("LAB", (8, 8), (255, 128, 128)), (255, 255, 255)),
        ("a.png", Image.new("RGBA", (8, 8), (0, 0, 0, 0)), (255, 255, 255)),
        ("a.png", Image.new("LA", (8, 8), (40, 255)), (40, 40, 40)),
        ("a.png", Image.new("1", (8, 8), 1), (255, 255, 255)),
        ("a.gif", Image.new("RGB", (8, 8), (0, 0, 255)), (0, 0, 255)),
    ],
)
def test_every_kind_of_pixel_becomes_rgb(tmp_path, name, image, colour):
    image.save(tmp_path / name)
    assert read_photo(tmp_path / name, 4).getpixel((1, 1)) == pytest.approx(colour, abs=3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_raw_is_developed_upright(tmp_path, orientation):
    dng(tmp_path / "a.DNG", orientation)
    assert layout(read_photo(tmp_path / "a.DNG", 64)) == layout(upright(corners(), orientation))


@pytest.mark.parametrize(("size", "used"), [((1200, 900), True), ((160, 120), False)])
def test_a_raws_preview_is_used_if_it_is_large(tmp_path, size, used):
    dng(tmp_path / "a.dng", 6)
    add_preview(tmp_path / "a.dng", ImageOps.mirror(corners(size)))
    expected = ImageOps.mirror(corners()) if used else corners()
    assert layout(read_photo(tmp_path / "a.dng", 64)) == layout(upright(expected, 6))


@pytest.mark.parametrize(("size", "used"), [((640, 480), True), ((160, 120), False)])
def test_a_model_takes_a_smaller_preview(tmp_path, size, used):
    dng(tmp_path / "a.dng", 6)
    add_preview(tmp_path / "a.dng", ImageOps.mirror(corners(size)))
    expected = upright(ImageOps.mirror(corners()) if used else corners(), 6).resize((224, 224))
    assert layout(Image.fromarray(read_square(tmp_path / "a.dng", 224, 2))) == layout(expected)


@pytest.mark.parametrize(("thumbnail", "decoded"), [(320, (320, 240)), (160, (640, 480))])
def test_a_heics_thumbnail_is_used_if_it_is_large(tmp_path, monkeypatch, thumbnail, decoded):
    pytest.importorskip("pillow_heif").register_heif_opener()
    corners((640, 480)).save(tmp_path / "a.heic", thumbnails=[thumbnail])
    sizes = []
    monkeypatch.setattr("retag.photos.pixels.to_rgb", lambda im: sizes.append(im.size) or im)
    square = Image.fromarray(read_square(tmp_path / "a.heic", 224, 2))
    assert (sizes, layout(square)) == ([decoded], layout(corners((224, 224))))


def test_an_animation_is_its_first_frame(tmp_path):
    later = [ImageOps.mirror(corners())]
    corners().save(tmp_path / "a.gif", save_all=True, append_images=later, loop=0)
    assert layout(read_photo(tmp_path / "a.gif", 64)) == layout(corners())


def test_a_thumbnail_does_not_pass_for_a_raw(tmp_path):
    corners().save(tmp_path / "a.nef", "TIFF")
    with pytest.raises(UnreadablePhoto):
        read_photo(tmp_path / "a.nef", 32)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [25_000, 100_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    corners().save(tmp_path / "a.png")
    data = (tmp_path / "a.png").read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    checksum = struct.pack(">I", zlib.crc32(header))
    (tmp_path / "a.png").write_bytes(data[:12] + header + checksum + data[33:])
    with pytest.raises(UnreadablePhoto, match="more than 500,000,000 pixels"):
        read_photo(tmp_path / "a.png", 64)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_cut_off_photo_is_unreadable(tmp_path, kind):
    Image.effect_noise((64, 64), 60).save(tmp_path / "a.jpg", kind)
    data = (tmp_path / "a.jpg").read_bytes()
    (tmp_path / "a.jpg").write_bytes(data[: len(data) // 2])
    with pytest.raises(UnreadablePhoto):
        read_photo(tmp_path / "a.jpg", 16)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.sampled_from(["JPEG", "PNG", "WEBP"]),
    st.lists(st.tuples(st.integers(0, 10**4), st.integers(0, 255)), max_size=4),
)
def test_damage_gives_a_picture_or_a_reason(tmp_path_factory, kind, damage):
    buffer = io.BytesIO()
    corners().save(buffer, kind, exif=oriented(6).tobytes())
    data = bytearray(buffer.getvalue())
    for place, value in damage:
        data[place % len(data)] = value
    path = tmp_path_factory.getbasetemp() / "damaged.jpg"
    path.write_bytes(data)
    try:
        picture = read_photo(path, 32)
    except UnreadablePhoto as reason:
        assert damage and str(reason)
    else:
        assert picture.mode == "RGB" and max(picture.size) <= 32
