import pytest

from retag.errors import RetagError
from retag.sources import nuswide

FILES = {
    nuswide.PHOTO_LIST: "actor\\1_7.jpg\r\nlake\\1_7.jpg\r\nsky\\2_9.jpg\r\nsky\\3_4.jpg\r\n",
    nuswide.OWNER_TAGS: "7      sky lake\n7\tlake été\u2028x sky \n9 \n4 sky nikon\n",
    nuswide.CONCEPTS: "lake\r\nsky\r\n",
    nuswide.WORD_COUNTS: "1 0 2 \n0 300 0 \n0 0 0 \n4 4 4 \n",
    f"{nuswide.LABELS}/Labels_lake.txt": "0\n1\n-1130179\n0\n",
}
NAMES = [f"Flickr/{n}.jpg" for n in ("actor/1_7", "lake/1_7", "sky/2_9", "sky/3_4")]


@pytest.fixture
def root(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def test_photos_are_keyed_by_line_though_ids_repeat(root):
    assert nuswide.is_nuswide(root) and not nuswide.is_nuswide(root / "ImageList")
    tags = [["sky", "lake"], ["lake", "été\u2028x", "sky"], [], ["sky", "nikon"]]
    assert nuswide.read_nuswide(root, None, 0) == dict(zip(NAMES, tags, strict=True))


def test_the_sample_is_seeded_and_has_two_concepts_a_photo(root):
    assert list(nuswide.read_nuswide(root, 10, 0)) == NAMES[:2]
    drawn = [list(nuswide.read_nuswide(root, 1, seed)) for seed in range(8)]
    assert drawn == [list(nuswide.read_nuswide(root, 1, seed)) for seed in range(8)]
    assert {name for (name,) in drawn} == set(NAMES[:2])


def test_word_counts_stand_in_only_for_missing_photos(root):
    assert nuswide.word_counts_file(root) == root / nuswide.WORD_COUNTS
    assert nuswide.read_word_counts(root, [NAMES[3], NAMES[1]]).tolist() == [[4, 4, 4], [0, 300, 0]]
    (root / "Flickr").mkdir()
    assert nuswide.word_counts_file(root) is None


def test_only_a_one_is_a_label(root):
    assert nuswide.read_labels(root, NAMES)["lake"].tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("name", "read"),
    [
        (nuswide.OWNER_TAGS, lambda root: nuswide.read_nuswide(root, None, 0)),
        (nuswide.WORD_COUNTS, lambda root: nuswide.read_word_counts(root, NAMES)),
        (f"{nuswide.LABELS}/Labels_lake.txt", lambda root: nuswide.read_labels(root, NAMES)),
    ],
)
def test_line_counts_that_disagree_name_both_files(root, name, read):
    (root / name).write_text("1\n1\n")
    with pytest.raises(RetagError, match=rf"{name} has 2 lines.*Imagelist\.txt has 4"):
        read(root)


@pytest.mark.parametrize("line", ["1 2", "1 x 2", ""])
def test_a_broken_line_of_counts_is_refused(root, line):
    (root / nuswide.WORD_COUNTS).write_text(f"1 0 2\n{line}\n0 0 0\n4 4 4\n")
    with pytest.raises(RetagError, match="BoW_int"):
        nuswide.read_word_counts(root, NAMES)
