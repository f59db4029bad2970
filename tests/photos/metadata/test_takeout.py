"""Google Takeout's JSON, and what a run says of the files that it does not read."""

import json
import shutil

import pytest
from PIL import ExifTags, Image

from retag.errors import UnreadablePhoto
from retag.keywords import Keyword, Role
from retag.photos.metadata.facts import read_facts
from retag.photos.metadata.takeout import with_takeout_people
from tests.helpers import SAMPLE, read_table

NOON = 1530446400  # 1 July 2018, in UTC
LONG = "Screenshot_20180701-120000_Some Long App Name Here"


def save_json(path, person="Ada Example", **fields):
    usual = {
        "title": "a.jpg",
        "photoTakenTime": {"timestamp": str(NOON)},
        "geoData": {"latitude": 0.0, "longitude": 0.0},
        "geoDataExif": {"latitude": 47.5, "longitude": 13.6},
        "people": [{"name": person}],
    }
    path.write_text(json.dumps(usual | fields))


@pytest.mark.parametrize(
    ("photo", "name"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a.JPG", "a.JPG.supplemental-metadata.json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a-bearbeitet(1).jpg", "a.jpg(1).json"),
        ("a(2).jpg", "a.jpg.supplemental-metadata(2).json"),
        ("a(2).jpg", "a(2).jpg.json"),
        ("a.jpg", "a.supplemental-metadata.json"),
        ("a-edited(2).jpg", "a(2).json"),
        (
            "PXL_20180701_120000123.PORTRAIT.jpg",
            "PXL_20180701_120000123.PORTRAIT.jpg.supplement.json",
        ),
        (f"{LONG}.png", f"{LONG[:46]}.json"),
    ],
)
def test_a_photo_finds_its_json_by_each_of_takeouts_names(tmp_path, photo, name):
    save_json(tmp_path / name)
    assert read_facts(tmp_path / photo) == (NOON, (47.5, 13.6), (), (), ("Ada Example",))
    person = Keyword("Ada Example", role=Role.PROTECTED)
    assert with_takeout_people([Keyword("sea")], tmp_path / photo) == [Keyword("sea"), person]
    assert with_takeout_people([], tmp_path / "a(3).jpg") == []


@pytest.mark.parametrize(
    ("clock", "time"), [("2018:07:01 14:00:00", NOON + 7200), ("2000:01:01 00:00:00", NOON)]
)
def test_the_cameras_clock_counts_unless_the_date_was_corrected(tmp_path, clock, time):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = clock
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    save_json(tmp_path / "a.jpg.json")
    assert read_facts(tmp_path / "a.jpg").time == time


def test_damage_is_reported_and_another_programs_json_is_passed_over(tmp_path):
    (tmp_path / "a.jpg.json").write_text('{"people": [{"name": "x"}], "shapes": []}')
    assert with_takeout_people([], tmp_path / "a.jpg") == []
    (tmp_path / "a.jpg.json").write_text('{"title": "a.jpg", "photoTakenTime": {')
    with pytest.raises(UnreadablePhoto, match=r"a\.jpg\.json is damaged"):
        with_takeout_people([], tmp_path / "a.jpg")


def test_every_run_counts_what_it_does_not_read_and_follows_the_json(retag, tmp_path):
    (root := tmp_path / "photos").mkdir()
    shutil.copy(SAMPLE / "photos/scene001.jpg", root / "a.jpg")
    for name in ("b.MOV", "c.mp4", "d.mp4", "e.svg", "a.txt"):
        (root / name).write_text("barn")
    counts = "3 videos (.mp4, .mov), 1 picture in another format (.svg), 1 other file (.txt)."
    for person in ("", "", "Ada Example"):
        save_json(root / "a.jpg.json", person)
        messages = retag("run", root, "--work", tmp_path / "w", "--jobs", 1).stderr
        assert f"Not read: {counts}" in messages
        assert ("add --tags-from captions" in messages) == (not person)
    assert [(row["tag"], row["action"]) for row in read_table(tmp_path / "w")] == [(person, "keep")]
