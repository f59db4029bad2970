from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from retag.sources.catalogs.matching import match_paths

ROOT = Path("/mnt/usb/Pictures")


@pytest.mark.parametrize(
    ("listed", "others"),
    [
        pytest.param({"D:/Fotos/a.jpg": "a.jpg", "D:/Fotos/x/a.jpg": "x/a.jpg"}, [], id="moved"),
        pytest.param({"D:/Fotos/a.jpg": "a.jpg"}, ["b.jpg"], id="one flat folder"),
        pytest.param({"/p/2020/a.jpg": "old/2020/a.jpg"}, ["2021/a.jpg"], id="below SOURCE"),
        pytest.param(
            {"/p/Pictures/a.jpg": "a.jpg", "/p/2020/a.jpg": None, "/p/2020/b.jpg": None},
            ["b.jpg"],
            id="SOURCE is a part",
        ),
        pytest.param(
            {"D:/a/2020/1.jpg": "one/2020/1.jpg", "E:/b/2021/1.jpg": "two/2021/1.jpg"},
            [],
            id="two drives",
        ),
        pytest.param(
            {"/p/2020/1.jpg": "2020/1.jpg", "/p/2019/1.jpg": None, "E:/q/1.jpg": None},
            ["2022/1.jpg"],
            id="a camera reuses names",
        ),
        pytest.param(
            {"/p/x/1.jpg": "x/1.jpg", "/p/x/2.jpg": "x/2.jpg", "/p/2019/raw/1.nef": None},
            ["2022/raw/1.nef"],
            id="an owner reuses names",
        ),
        pytest.param(
            {f"{ROOT}/x/1.jpg": "x/1.jpg", "/backup/x/1.jpg": None, "/backup/x/2.jpg": None},
            ["x/2.jpg"],
            id="the very path wins",
        ),
        pytest.param({"/p/x/1.jpg": None}, ["a/x/1.jpg", "b/x/1.jpg"], id="two that fit"),
        pytest.param({"/p/a/1.jpg": None, "/p/b/1.jpg": None}, ["1.jpg"], id="two that claim"),
        pytest.param(
            {"/p/1.jpg": None, "/p/2.jpg": None, "/p/3.jpg": None},
            ["1.jpg", "8.jpg", "9.jpg"],
            id="another collection",
        ),
        pytest.param({"/p/ÉTÉ/CAFÉ.JPG": "e\u0301te\u0301/cafe\u0301.jpg"}, [], id="case and form"),
        pytest.param(
            {f"/p/{name}": name for name in ("x/a.jpg", "x/A.jpg", "X/a.jpg", "X/A.jpg")},
            [],
            id="only the case differs",
        ),
    ],
)
def test_photos_are_found_but_never_guessed(listed, others):
    names = [*filter(None, listed.values()), *others]
    found = match_paths(dict(enumerate(listed)), names, ROOT)
    assert {path: found.get(image) for image, path in enumerate(listed)} == listed


def test_many_folders_with_the_same_names_in_them():
    names = [f"{day}/DCIM/{shot}.jpg" for day in range(300) for shot in range(3)]
    listed = {image: f"D:/Fotos/{name}" for image, name in enumerate(names)}
    assert match_paths(listed, names, ROOT) == dict(enumerate(names))


FOLDERS = st.lists(st.sampled_from("abc"), max_size=3).map(
    lambda parts: "".join(f"{p}/" for p in parts)
)


@given(st.lists(st.tuples(FOLDERS, st.integers(1, 3)), min_size=1, unique=True), FOLDERS)
def test_a_whole_tree_is_found_wherever_it_was(files, top):
    names = [f"{folder}{shot}.jpg" for folder, shot in files]
    listed = {image: f"D:/{top}{name}" for image, name in enumerate(names)}
    assert match_paths(listed, names, ROOT) == dict(enumerate(names))
