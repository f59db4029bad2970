import os
import resource
import shutil

import h5py
import numpy as np
import pytest

from retag.methods.catalog import METHODS
from tests.helpers import finish, made, plant, read_scores, read_table, start, write_rows


@pytest.fixture
def planted(tmp_path):
    return plant(tmp_path / "source", 60)


@pytest.fixture
def work(retag, planted, tmp_path):
    retag("run", *planted.arguments, "--work", tmp_path / "work")
    return tmp_path / "work"


def with_value(features, value):
    changed = features.astype(type(value))
    changed[7, 1] = value
    return changed


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (lambda n, f: {"photos": n, "features": with_value(f, np.nan)}, "p00007.jpg hold NaN"),
        (lambda n, f: {"photos": n, "features": with_value(f, 1e300)}, "an infinite value"),
        (lambda n, f: {"photos": n, "features": with_value(f, -1)}, "negative word count"),
        (lambda n, f: {"photos": n, "features": with_value(f, 2**62)}, "over 500,000 words"),
        (lambda n, f: {"photos": n, "features": f[1:]}, "of shape (59, 48)"),
        (lambda n, f: {"photos": n, "features": f[:, 0]}, "of shape (60,)"),
        (lambda n, f: {"photos": n, "features": f[:, :0]}, "of shape (60, 0)"),
        (lambda n, f: {"photos": [n[1], *n[1:]], "features": f}, "p00001.jpg, 2 times"),
        (lambda n, f: {"photos": np.arange(60), "features": f}, "a list of names"),
        (lambda n, f: {"photos": np.array(n, object), "features": f}, "a plain NumPy array"),
        (lambda n, f: {"photos": n}, "no array named `features`"),
        (lambda n, f: {"photos": [], "features": f[:0]}, "there are no photos"),
    ],
)
def test_bad_features_are_named_and_harm_nothing(retag, planted, work, arrays, message):
    table = read_table(work)
    np.savez(planted.source / "features.npz", **arrays(planted.names, planted.features))
    assert message in retag("run", "--work", work, status=1).stderr.splitlines()[-1]
    assert read_table(work) == table
    assert retag("rank", "tag0", "--work", work).stdout


def test_a_cut_off_features_file(retag, planted, work):
    os.truncate(planted.source / "features.npz", 3000)
    assert "not a whole .npz" in retag("run", "--work", work, status=1).stderr


@pytest.mark.parametrize("name", ["collection", "features", "labels", "scores", "decisions"])
def test_a_cut_off_artifact_is_made_again(retag, work, name):
    table, path = read_table(work), work / f"{name}.h5"
    os.truncate(path, path.stat().st_size // 2)
    assert "is damaged" in retag("inspect", name, "--work", work, status=1).stderr
    assert "the file is damaged" in retag("status", "--work", work).stdout
    assert made(retag("run", "--work", work)) == [name]
    assert read_table(work) == table


@pytest.mark.parametrize(
    ("attributes", "message"),
    [({}, "not written by retag"), ({"retag_format": 2}, "upgrade retag")],
)
def test_a_foreign_or_newer_artifact_is_left_alone(retag, work, attributes, message):
    with h5py.File(work / "scores.h5", "w") as file:
        file.attrs.update(attributes)
    content = (work / "scores.h5").read_bytes()
    for command in (["run"], ["decide"], ["rank", "tag0"]):
        assert message in retag(*command, "--work", work, status=1).stderr
    assert (work / "scores.h5").read_bytes() == content


def test_a_users_own_tags_csv_is_never_written_over(retag, planted, work, tmp_path):
    shutil.copy(planted.source / "owner.csv", tmp_path / "tags.csv")
    assert "would be lost" in retag("run", *planted.arguments, "--work", tmp_path, status=1).stderr
    result = retag("run", "--work", work, "--tags", work / "tags.csv", status=2)
    assert "would write over" in result.stderr


@pytest.mark.parametrize("option", [("--beta", 0), ("--alpha", "nan"), ("--partition", -1)])
def test_a_bad_value_is_wrong_use_and_is_not_remembered(retag, work, option):
    assert f"{option[0]} must be" in retag("solve", "--work", work, *option, status=2).stderr
    assert made(retag("run", "--work", work)) == []


def test_no_photos_and_no_work_folder(retag, tmp_path):
    (tmp_path / "empty").mkdir()
    result = retag("run", tmp_path / "empty", "--work", tmp_path / "work", status=1)
    assert "there are no photos" in result.stderr
    assert "`retag extract`" in retag("solve", "--work", tmp_path / "none", status=1).stderr
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "case", ["no tags", "rare tags", "one tag", "on every photo", "identical photos", "one photo"]
)
def test_degenerate_collections_finish(retag, tmp_path, method, case):
    planted, work = plant(tmp_path / "source", 1 if case == "one photo" else 30, 3), tmp_path / "w"
    if case in ("no tags", "one tag"):
        planted.given[:, int(case == "one tag") :] = False
    if case in ("on every photo", "one photo"):
        planted.given[:, 0] = True
    if case == "identical photos":
        planted.features[:] = planted.features[0]
    options = "--method", method, "--min-uses", 99 if case == "rare tags" else 1
    result = retag("run", *planted.save().arguments, "--work", work, *options)
    scores = read_scores(work)[2]
    assert scores.shape == (len(planted.names), (case != "rare tags") * planted.given.any(0).sum())
    assert np.isfinite(scores).all()
    assert ("vocabulary is empty" in result.stderr) == (not scores.size)
    assert sum(row["action"] != "add" for row in read_table(work)) == planted.given.sum()


def test_too_many_photos_times_tags_are_refused_under_a_cap_on_memory(tmp_path):
    planted = plant(tmp_path / "source", 40_000, 1)
    words = write_rows(tmp_path / "words.txt", [[f"tag{number}"] for number in range(8000)])

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (3 * 2**30,) * 2)

    options = "--vocabulary", words, "--method", "tcrt", "--jobs", 1
    process = start("run", *planted.arguments, *options, "--work", tmp_path / "w", preexec_fn=cap)
    status, messages = finish(process)
    assert status == 1
    assert "and there is 3.0 GiB" in messages.splitlines()[-1]
    assert not (tmp_path / "w/subvocab.h5").exists()
