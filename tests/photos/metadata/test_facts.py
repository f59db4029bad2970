import subprocess
from datetime import UTC, datetime

import h5py
import numpy as np
import pytest
from PIL import ExifTags, Image
from PIL.TiffImagePlugin import IFDRational

from retag.photos.metadata.facts import Facts, read_facts
from retag.workdir.artifacts.collection import Collection
from tests.drawn import exif, needs_exiftool, packet, photo
from tests.helpers import made, write_rows

NOON = datetime(2021, 6, 5, 12, 30, 15, tzinfo=UTC)
LIMA = (-12.0464, -77.0428)
NAMESPACES = (
    'xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:p="http://ns.adobe.com/photoshop/1.0/" '
)


def test_exif_gives_time_position_and_camera(tmp_path):
    facts = read_facts(photo(tmp_path / "a.jpg", exif=exif(NOON, LIMA, Make="Acme", Model="Z 1 ")))
    assert (facts.time, facts.gear) == (NOON.timestamp(), ("Acme", "Z 1"))
    assert facts.position == pytest.approx(LIMA)


@pytest.mark.parametrize("has_exiv2", [True, False])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_jpeg_gives_the_same_facts_with_and_without_the_extra(
    tmp_path, monkeypatch, has_exiv2, encoding
):
    monkeypatch.setattr("retag.photos.metadata.embedded._HAS_EXIV2", has_exiv2)
    tags, unknown = Image.Exif(), IFDRational(0, 0)  # some cameras give the seconds so
    tags.load(exif(NOON))
    tags[ExifTags.Base.Make] = "Voigtländer".encode(encoding)
    tags[ExifTags.IFD.GPSInfo] = {1: "S", 2: (12, 30, unknown), 3: "E", 4: (7, 15, 0)}
    facts = read_facts(photo(tmp_path / "a.jpg", exif=tags.tobytes()))
    assert facts == Facts(NOON.timestamp(), (-12.5, 7.25), gear=("Voigtländer",))


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('exif:DateTimeOriginal="1970-01-01T01:00:00.25+02:00"', Facts(3600)),
        ('p:DateCreated="1999-01-01"', Facts(NOON.timestamp())),
        ('exif:DateTimeOriginal="0000:00:00 00:00:00"', Facts(NOON.timestamp())),
        (
            'exif:GPSLatitude="48,30.0N" exif:GPSLongitude="2,15,0W" p:City="Brest"',
            Facts(NOON.timestamp(), (48.5, -2.25), ("Brest",)),
        ),
        ('exif:GPSLatitude="0,0N" exif:GPSLongitude="0,0E"', Facts(NOON.timestamp())),
        ('exif:GPSLatitude="98,0N" exif:GPSLongitude="1,0E"', Facts(NOON.timestamp())),
        ("cut off", Facts(NOON.timestamp())),
    ],
)
def test_a_sidecar_wins_where_it_says_something(tmp_path, attributes, expected):
    (tmp_path / "a.xmp").write_bytes(packet(attributes=NAMESPACES + attributes))
    assert read_facts(photo(tmp_path / "a.jpg", exif=exif(NOON)), [tmp_path / "a.xmp"]) == expected


@needs_exiftool
@pytest.mark.parametrize("group", ["EXIF", "XMP"])
def test_facts_are_found_in_every_format(tmp_path, group):
    pytest.importorskip("pillow_heif").register_heif_opener()
    paths = [tmp_path / f"a.{suffix}" for suffix in ("jpg", "png", "tif", "webp", "heic")]
    for path in paths:
        Image.new("RGB", (64, 64)).save(path)
        assert read_facts(path) == Facts()
    fields = "DateTimeOriginal=2021:06:05 12:30:15", "GPSLatitude*=-12.5", "GPSLongitude*=7.25"
    subprocess.run(["exiftool", "-q", *(f"-{group}:{f}" for f in fields), *paths], check=True)
    assert [read_facts(path) for path in paths] == [Facts(NOON.timestamp(), (-12.5, 7.25))] * 5


@pytest.mark.parametrize("from_table", [False, True])
def test_an_older_folder_gains_the_facts_and_keeps_its_features(retag, tmp_path, from_table):
    source, work = tmp_path / "photos", tmp_path / "work"
    photo(source / "a.jpg", exif=exif(NOON, LIMA, Model="Z 1"), flat=["sea"])
    photo(source / "b.jpg")
    table = ["--tags", write_rows(tmp_path / "t.csv", [("photo", "tag"), ("a.jpg", "sea")])]
    retag("extract", source, "--work", work, "--backbone", "sift", *table * from_table)
    with h5py.File(work / "collection.h5", "r+") as file:
        del file["times"], file["positions"], file["circumstances"], file["catalogued"]
        del file["dataset"], file["circumstance_of"]
        file.attrs["record"] = file.attrs["record"].replace('"reader"', '"none"')
    with Collection(work / "collection.h5") as older:
        assert np.isnan(older.times()).tolist() == [True, True]
        assert np.isnan(older.positions()).tolist() == [[True, True]] * 2

    assert made(retag("extract", source, "--work", work)) == ["collection"]
    with Collection(work / "collection.h5") as collection:
        np.testing.assert_equal(collection.times(), [NOON.timestamp(), np.nan])
        np.testing.assert_allclose(collection.positions(), [LIMA, [np.nan, np.nan]])
        assert collection.gear() == {"Z 1"}
