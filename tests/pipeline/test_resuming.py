import json
import os
import shutil

import h5py
import numpy as np
import pytest
from PIL import Image

from tests.helpers import SAMPLE, copy_scenes, made, plant, read_scores, read_table

SIFT = ("--backbone", "sift", "--words", 30, "--min-uses", 2)


@pytest.fixture
def planted(tmp_path):
    return plant(tmp_path / "source")


@pytest.fixture
def work(retag, planted, tmp_path):
    retag("run", *planted.arguments, "--work", tmp_path / "work", "--method", "tcrt")
    return tmp_path / "work"


def states(retag, work):
    listed = json.loads(retag("status", "--work", work, "--json").stdout)
    return {row["artifact"]: (row["state"], row["why"]) for row in listed}


def settings_of(retag, work):
    return json.loads(retag("inspect", "--work", work, "--json").stdout)


@pytest.mark.parametrize(
    ("options", "redone"),
    [
        ((), []),
        (("--jobs", 1), []),
        (("--top", 2), ["decisions"]),
        (("--alpha", 2), ["scores", "decisions"]),
        (("--neighbours", 5), ["graphs", "scores", "decisions"]),
        (("--c1", 8), ["subvocab", "graphs", "scores", "decisions"]),
        (("--min-uses", 4), ["labels"]),  # the vocabulary comes out the same
    ],
)
def test_only_what_a_setting_touches_is_redone(retag, work, options, redone):
    result = retag("run", "--work", work, *options)
    assert made(result) == redone
    assert not redone or f"{options[0]} changed from" in result.stderr


def test_status_says_what_is_stale_and_why(retag, planted, work):
    assert {state for state, _ in states(retag, work).values()} == {"done", "not needed"}
    planted.given[0] = True
    planted.save()
    (work / "tagsim.h5").unlink()
    now = states(retag, work)
    assert now["collection"] == ("stale", "the --tags file changed")
    assert now["labels"] == ("stale", "collection.h5 must be made first")
    assert now["tagsim"][0] == "missing"


def test_a_lost_table_is_written_again(retag, work):
    table = read_table(work)
    (work / "tags.csv").unlink()
    assert made(retag("run", "--work", work)) == ["decisions"]
    assert read_table(work) == table


def test_settings_are_remembered_forgotten_and_reset(retag, planted, work):
    retag("solve", "--work", work, "--alpha", 2, "--beta", 8)
    retag("solve", "--work", work, "--forget", "beta")
    assert [settings_of(retag, work)[name] for name in ("alpha", "beta")] == [2, 32]
    retag("extract", *planted.arguments, "--work", work, "--preset", "paper")
    assert [settings_of(retag, work)[name] for name in ("alpha", "min_uses")] == [0.5, 50]


def test_an_option_that_changes_nothing_is_pointed_out(retag, work):
    assert "nothing depends on --votes" in retag("solve", "--work", work, "--votes", 3).stderr


def test_a_moved_collection_is_not_read_again(retag, planted, work, tmp_path):
    planted.source.rename(tmp_path / "moved")
    assert "give `retag run` their new folder" in retag("run", "--work", work, status=1).stderr
    assert retag("rank", "tag0", "--work", work).stdout
    assert made(retag("run", tmp_path / "moved", "--work", work)) == []


def test_only_new_and_changed_photos_are_extracted(retag, tmp_path):
    source, work = tmp_path / "source", tmp_path / "work"
    arguments = *copy_scenes(source, 12), *SIFT
    retag("run", *arguments, "--work", work)
    photos = source / "photos"
    shutil.copy(SAMPLE / "photos/scene100.jpg", photos / "new.jpg")
    shutil.copy(SAMPLE / "photos/scene101.jpg", photos / "scene001.jpg")
    (photos / "scene002.jpg").rename(photos / "renamed.jpg")
    (photos / "scene003.jpg").unlink()
    os.utime(photos / "scene004.jpg", (0, 0))
    assert "10 of 12 photos were already done" in retag("run", "--work", work).stderr
    retag("run", *arguments, "--work", tmp_path / "fresh", "--jobs", 1)
    for mine, fresh in zip(read_scores(work), read_scores(tmp_path / "fresh"), strict=True):
        np.testing.assert_array_equal(mine, fresh)

    with (source / "owner.csv").open("a") as table:
        table.write("photos/new.jpg,grass\n")
    assert made(retag("run", "--work", work)) == ["collection", "labels", "scores", "decisions"]


def test_a_raw_shares_its_jpegs_picture_and_bad_photos_are_named(retag, tmp_path):
    source, work = tmp_path / "source", tmp_path / "work"
    arguments = copy_scenes(source, 6)
    (source / "photos/scene002.NEF").write_bytes(b"never decoded")
    for name in ("broken.jpg", "broken.NEF"):
        (source / "photos" / name).write_text(name)
    Image.new("RGB", (300, 2)).save(source / "photos/thin.png")
    result = retag("run", *arguments, *SIFT, "--work", work)
    assert "Skipped photos/broken.jpg" in result.stderr
    assert "Skipped photos/broken.NEF" in result.stderr
    photos, _, scores = read_scores(work)
    assert len(photos) == 8
    raw, jpeg = (photos.index(f"photos/scene002.{suffix}") for suffix in ("NEF", "jpg"))
    np.testing.assert_array_equal(scores[raw], scores[jpeg])
    with h5py.File(work / "words.h5") as file:
        assert len(file["counts"]) == 7
