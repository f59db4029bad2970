import pytest

from retag.errors import RetagError
from retag.sources.folder import find_photos, twins


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def names(root):
    return [photo.name for photo in find_photos(root)]


def test_only_the_collections_own_photos_are_found(tmp_path):
    wanted = ["B.JPG", "a.jpg/inner.png", "trips/c.NEF"]
    others = [".a.jpg", "._B.JPG", ".thumbnails/a.png", "@eaDir/B.JPG/t.jpg", "notes.txt", "jpg"]
    works = ["old/retag.json", "old/figure.png", "x Previews.lrdata/p.dng"]
    assert names(tree(tmp_path, *wanted, *others, *works)) == wanted


def test_the_collection_may_be_its_own_work_folder(tmp_path):
    assert names(tree(tmp_path, "a.jpg", "retag.json")) == ["a.jpg"]


def test_links_are_followed_once_and_real_names_win(tmp_path):
    root = tree(tmp_path, "in/z/deep/a.jpg", "out/b.jpg") / "in"
    links = {"alias": "z/deep", "z/loop": "..", "more": "../out", "me.jpg": "me.jpg", "x.jpg": "no"}
    for link, target in links.items():
        (root / link).symlink_to(target)
    assert names(root) == ["more/b.jpg", "z/deep/a.jpg"]


def test_the_full_sidecar_name_wins_in_any_case(tmp_path):
    tree(tmp_path, "a.jpg", "a.jpg.xmp", "a.xmp", "a.nef", "b.JPG", "b.jpg.XMP", "c.png", "c.XMP")
    tree(tmp_path, "d.jpg", "d.jpg.png", "e.v2.jpg", "e.xmp")
    assert {photo.name: photo.sidecar for photo in find_photos(tmp_path)} == {
        "a.jpg": "a.jpg.xmp",
        "a.nef": "a.xmp",
        "b.JPG": "b.jpg.XMP",
        "c.png": "c.XMP",
        "d.jpg": None,
        "d.jpg.png": None,
        "e.v2.jpg": None,
    }


def test_a_second_sidecar_is_found_and_watched(tmp_path):
    (before,) = find_photos(tree(tmp_path, "a.dng", "a.dng.xmp", "a.XMP"))
    assert before.sidecars == ("a.dng.xmp", "a.XMP")
    (tmp_path / "a.XMP").write_text("edited")
    assert find_photos(tmp_path)[0].sidecar_stamp != before.sidecar_stamp


@pytest.mark.parametrize("package", ["A.photoslibrary", "b.APLIBRARY", "iPhoto Library"])
def test_a_programs_package_is_never_entered(tmp_path, package):
    tree(tmp_path, "a.jpg", f"{package}/originals/b.jpg")
    (tmp_path / "link").symlink_to(f"{package}/originals")
    assert names(tmp_path) == ["a.jpg"]
    with pytest.raises(RetagError, match="belongs to a photo program"):
        find_photos(tmp_path / package / "originals")


def test_each_stamp_follows_its_own_file(tmp_path):
    (before,) = find_photos(tree(tmp_path, "a.jpg", "a.xmp"))
    (tmp_path / "a.xmp").write_text("edited")
    (after,) = find_photos(tmp_path)
    assert after.stamp == before.stamp and after.sidecar_stamp != before.sidecar_stamp


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(RetagError, match="nowhere"):
        find_photos(tmp_path / "nowhere")


def test_a_raw_points_at_its_jpeg():
    photos = ["a.CR2", "a.JPG", "a.png", "b.nef", "x/a.cr2", "c.dng", "c.heic"]
    assert twins(photos) == [1, 1, 2, 3, 4, 6, 6]
