import pytest

from retag.errors import RetagError
from retag.research.truth import read_truth

PHOTOS = ["mirflickr/im1.jpg", "mirflickr/im12.jpg", "mirflickr/im3.jpg"]
TAGS = ["Sky", "nikon", "dog", "lake"]


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


@pytest.mark.parametrize("given", ["", "annotations"])
def test_mirflickr_lists_give_three_levels(tmp_path, given):
    lists = {
        "sky": "1\r\n12\r\n99\r\n",
        "sky_r1": "12\r\n",
        "dog": "3",
        "lake": "99",
        "README": "Hi",
    }
    write(tmp_path, {f"annotations/{tag}.txt": text for tag, text in lists.items()})
    truth = read_truth(tmp_path / given, PHOTOS, TAGS, tmp_path)
    assert truth.columns == [2, 0]
    assert truth.levels.tolist() == [[0, 1], [0, 2], [1, 0]]


@pytest.mark.parametrize("given", ["", "Groundtruth", "Groundtruth/AllLabels"])
def test_nuswide_labels_follow_the_photo_list(tmp_path, given):
    labels = "Groundtruth/AllLabels/Labels_sky.txt"
    write(
        tmp_path, {"ImageList/Imagelist.txt": "a\\1.jpg\nb\\1.jpg\nb\\2.jpg\n", labels: "0\n0\n1\n"}
    )
    truth = read_truth(tmp_path / given, ["Flickr/b/2.jpg", "Flickr/a/1.jpg"], TAGS, tmp_path)
    assert (truth.columns, truth.levels.tolist()) == ([0], [[1], [0]])


@pytest.mark.parametrize(
    ("text", "sky"),
    [
        ("photo,tag\nmirflickr/im12.jpg,sky\nmirflickr/im3.jpg,dog\nother.jpg,lake\n", 1),
        ("\ufeffThe truth\r\n\r\nPhoto;Tags\r\nim12.jpg;SKY, tree\r\nim3.jpg;dog\r\n", 1),
        ('{"photo": "im12.jpg", "tags": ["sky"]}\n{"photo": "im3.jpg", "tags": ["dog"]}', 1),
        ("Tag\tPhoto\tRelevance\nsky\tim12.jpg\t2\ndog\tim3.jpg\t1\nsky\tim1.jpg\t0\n", 2),
        ("Truth;;\nphoto;tag;relevance\nim12.jpg;sky;2,0\nim3.jpg;dog;1\nim1.jpg;sky;0\n", 2),
    ],
)
def test_tables(tmp_path, text, sky):
    write(tmp_path, {"truth.csv": text})
    truth = read_truth(tmp_path / "truth.csv", PHOTOS, TAGS, tmp_path)
    assert (truth.columns, truth.levels.tolist()) == ([2, 0], [[0, 0], [0, sky], [1, 0]])


@pytest.mark.parametrize(
    ("files", "given", "message"),
    [
        ({}, "nothing", "does not exist"),
        ({}, "", "neither NUS-WIDE nor MIRFlickr"),
        ({"sky.txt": "1\nim2\n"}, "", "by number, but holds 'im2'"),
        ({"t.csv": "photo,tag\nim1.jpg,cat\nx.jpg,sky\n"}, "t.csv", "none of these photos"),
        ({"t.csv": "photo,tag,relevance\nim1.jpg,sky,high\n"}, "t.csv", "must be 0, 1 or 2"),
        ({"t.csv": "file,tag,relevance\nim1.jpg,sky,1\n"}, "t.csv", "needs 'photo' and 'tag'"),
    ],
)
def test_bad_truth_is_refused(tmp_path, files, given, message):
    write(tmp_path, files)
    with pytest.raises(RetagError, match=message):
        read_truth(tmp_path / given, PHOTOS, TAGS, tmp_path)


@pytest.mark.parametrize(
    ("rows", "warns"), [("im1.jpg,sky", True), ("im1.jpg,sky\nim3.jpg,x", False)]
)
def test_a_table_that_leaves_out_most_photos_is_warned_of(tmp_path, caplog, rows, warns):
    write(tmp_path, {"t.csv": f"photo,tag\n{rows}\n"})
    read_truth(tmp_path / "t.csv", PHOTOS, TAGS, tmp_path)
    assert ("says nothing of 2 of the 3 photos" in caplog.text) == warns
