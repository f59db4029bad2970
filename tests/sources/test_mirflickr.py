import shutil

import numpy as np
import pytest

from tests.helpers import SAMPLE, read_scores, read_table

TAGS = {1: "sky\r\nsea\r\n", 2: "", 10: "\ufeffSky\n\n"}


@pytest.fixture
def root(tmp_path):
    inner = tmp_path / "source/mirflickr"
    for folder in ("meta/tags", "doc"):
        (inner / folder).mkdir(parents=True)
    shutil.copy(SAMPLE / "photos/scene001.jpg", inner / "doc/figure.jpg")
    for number, tags in TAGS.items():
        shutil.copy(SAMPLE / f"photos/scene{number:03}.jpg", inner / f"im{number}.jpg")
        (inner / f"meta/tags/tags{number}.txt").write_bytes(tags.encode())
    return inner.parent


@pytest.mark.parametrize(("folder", "prefix"), [("", "mirflickr/"), ("mirflickr", "")])
def test_the_layout_is_recognised_from_either_folder(retag, root, tmp_path, folder, prefix):
    retag("run", root / folder, "--work", tmp_path / "work", "--preset", "paper")
    assert read_scores(tmp_path / "work")[0] == [f"{prefix}im{number}.jpg" for number in TAGS]
    rows = [
        (row["photo"].removeprefix(prefix), row["tag"]) for row in read_table(tmp_path / "work")
    ]
    assert rows == [("im1.jpg", "sky"), ("im1.jpg", "sea"), ("im10.jpg", "Sky")]


def test_features_choose_the_photos_and_need_no_files(retag, root, tmp_path):
    (root / "mirflickr/im10.jpg").unlink()
    names = ["mirflickr/im10.jpg", "mirflickr/im7.jpg"]
    np.savez(tmp_path / "f.npz", photos=names, features=np.eye(2))
    retag("run", root, "--work", tmp_path / "work", "--features", tmp_path / "f.npz")
    assert read_scores(tmp_path / "work")[0] == names
    given = [row for row in read_table(tmp_path / "work") if row["action"] != "add"]
    assert [(row["photo"], row["tag"]) for row in given] == [(names[0], "Sky")]
