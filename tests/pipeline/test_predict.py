import numpy as np
import pytest

from tests.helpers import copy_scenes, plant, read_scores, read_table


@pytest.fixture
def work(retag, tmp_path):
    retag("run", *plant(tmp_path / "old", 600, counts=False).arguments, "--work", tmp_path / "work")
    return tmp_path / "work"


def test_new_photos_get_their_tags(retag, work, tmp_path):
    new, out = plant(tmp_path / "new", 60, counts=False, seed=1), tmp_path / "out"
    before = {path: path.read_bytes() for path in work.iterdir()}
    retag("predict", *new.arguments[:3], "--work", work, "--out", out)
    photos, tags, scores = read_scores(out)
    assert photos == new.names
    assert [tags[best] for best in scores.argmax(1)] == [new.tags[t] for t in new.truth.argmax(1)]
    added = [new.truth[photos.index(r["photo"]), new.tags.index(r["tag"])] for r in read_table(out)]
    assert len(added) > 45
    assert np.mean(added) > 0.95
    assert before == {path: path.read_bytes() for path in work.iterdir()}


def test_from_pixels_through_the_stored_codebook(retag, sample_work, tmp_path):
    retag(
        "predict",
        *copy_scenes(tmp_path / "new", 20),
        "--work",
        sample_work,
        "--out",
        tmp_path / "o",
    )
    new, old = read_scores(tmp_path / "o")[2], read_scores(sample_work)[2][:20]
    assert np.corrcoef(new.ravel(), old.ravel())[0, 1] > 0.8


def test_what_cannot_be_predicted_is_refused(retag, work, tmp_path):
    narrow, out = plant(tmp_path / "new", tags=2, counts=False), ("--out", tmp_path / "out")
    result = retag("predict", *narrow.arguments, "--work", work, *out, status=1)
    assert "takes embeddings of 48 numbers, and these are embeddings of 16" in result.stderr
    result = retag("predict", narrow.source, "--work", work, *out, status=2)
    assert "give --features here too" in result.stderr
    result = retag("predict", *narrow.arguments, "--work", work, "--out", work, status=2)
    assert "holds a run of its own" in result.stderr
    retag("run", "--work", work, "--method", "tags-only")
    result = retag("predict", *narrow.arguments, "--work", work, *out, status=2)
    assert "solve with learn or ptnmf" in result.stderr


def test_a_model_that_an_earlier_release_stored_is_learned_again_first(retag, unpack, tmp_path):
    pictures, work = unpack("0.3")
    command = "predict", pictures, "--work", work, "--out", tmp_path / "out"
    assert "learns in a better way); run `retag solve`" in retag(*command, status=1).stderr
    retag("solve", "--work", work)
    retag(*command)
    assert len(read_scores(tmp_path / "out")[0]) == 24
