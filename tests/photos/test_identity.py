import io
import shutil
import subprocess

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageCms

from retag.photos.identity import image_digest
from tests.cameras import add_preview, corners, dng, oriented

KINDS = ["jpg", "png", "webp", "tif", "heic", "avif"]
PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def save(path, image=None, **options):
    if path.suffix == ".heic":
        pytest.importorskip("pillow_heif").register_heif_opener()
    if path.suffix == ".dng":
        dng(path, 1)
        add_preview(path, corners())
    else:
        (image or corners()).save(path, **options)
    return path


@pytest.mark.parametrize("rich", [False, True])
@pytest.mark.parametrize("kind", [*KINDS, "dng"])
def test_keywords_that_exiftool_writes_change_nothing(tmp_path, kind, rich):
    if not shutil.which("exiftool"):
        pytest.skip("ExifTool is not installed")
    options = {"exif": oriented(6).tobytes(), "icc_profile": PROFILE} if rich else {}
    path = save(tmp_path / f"a.{kind}", **options)
    digest, content = image_digest(path), path.read_bytes()
    edits = "-XMP:Subject=heron", "-IPTC:Keywords=heron", "-EXIF:XPKeywords=heron", "-Rating=3"
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *edits, path], check=True)
    assert path.read_bytes() != content
    assert image_digest(path) == digest


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif"])
def test_keywords_that_exiv2_writes_change_nothing(tmp_path, kind):
    exiv2 = pytest.importorskip("exiv2")
    path = save(tmp_path / f"a.{kind}", exif=oriented(6).tobytes(), icc_profile=PROFILE)
    digest, image = image_digest(path), exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    image.xmpData()["Xmp.dc.subject"] = "heron"
    image.writeMetadata()
    assert b"heron" in path.read_bytes()
    assert image_digest(path) == digest


@pytest.mark.parametrize("kind", KINDS)
def test_whatever_changes_the_picture_changes_the_digest(tmp_path, kind):
    path, retouched = tmp_path / f"a.{kind}", corners()
    retouched.paste("black", (60, 44, 64, 48))
    variants = [{}, {"image": retouched}, {"icc_profile": PROFILE}]
    variants += [{"exif": oriented(turn).tobytes()} for turn in (3, 6)]
    assert len({image_digest(save(path, **variant)) for variant in variants}) == len(variants)


def test_a_raw_that_lists_only_its_thumbnail_is_taken_whole(tmp_path):
    listed, path = save(tmp_path / "a.tif").read_bytes(), tmp_path / "a.3fr"
    digests = set()
    for seed in (0, 1):
        path.write_bytes(listed + np.random.default_rng(seed).bytes(2**21))
        digests.add(image_digest(path))
    assert len(digests) == 2


@given(
    st.sampled_from(["JPEG", "PNG", "WEBP", "TIFF", "AVIF"]),
    st.lists(st.tuples(st.integers(0, 400), st.integers(0, 255)), max_size=4),
    st.integers(0, 2000),
)
@pytest.mark.filterwarnings("ignore")
def test_a_damaged_file_has_a_digest_too(tmp_path_factory, kind, damage, length):
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8)).save(buffer, kind)
    data = bytearray(buffer.getvalue())
    for place, value in damage:
        data[place % len(data)] = value
    path = tmp_path_factory.getbasetemp() / "damaged"
    path.write_bytes(data[:length])
    assert len(image_digest(path)) == 32
