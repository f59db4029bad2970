"""`make fit`, on small made-up collections."""

import numpy as np
import pytest

from tests.helpers import read_table, subjects, write_rows


def write_collection(folder, seed):
    features, truth, given = subjects(150, seed=seed)
    photos = [f"{number}.jpg" for number in range(len(features))]
    folder.mkdir(parents=True)
    np.savez(folder / "features.npz", photos=photos, features=features)
    for name, marks in (("truth", truth), ("backlog", given)):
        rows = [(photos[photo], f"thing {'abcdef'[tag]}") for photo, tag in np.argwhere(marks)]
        write_rows(folder / f"{name}.csv", [("photo", "tag"), *rows])
    return folder, truth


def test_a_fit_can_be_repeated_and_repairs_a_collection_that_was_left_out(retag, tmp_path):
    pytest.importorskip("torch")
    from fitting.scorer.__main__ import main

    write_collection(tmp_path / "all" / "one", 1)
    folder, truth = write_collection(tmp_path / "all" / "two", 2)
    for name in ("all.json", "again.json"):
        places = "--work", tmp_path / "fit", "--out", tmp_path / name, "--held-out", tmp_path
        sizes = "--scenes", 2, "--steps", 150, "--folds", 2
        main(list(map(str, (tmp_path / "all", *places, *sizes))))
    assert (tmp_path / "all.json").read_text() == (tmp_path / "again.json").read_text()
    assert "thing" not in (tmp_path / "all.json").read_text()
    assert (tmp_path / "one.json").read_text() != (tmp_path / "two.json").read_text()

    inputs = "--features", folder / "features.npz", "--tags", folder / "backlog.csv"
    retag("run", folder, *inputs, "--work", tmp_path / "work", "--scorer", tmp_path / "two.json")
    added = [row for row in read_table(tmp_path / "work") if row["action"] == "add"]
    right = [truth[int(row["photo"][:-4]), "abcdef".index(row["tag"][-1])] for row in added]
    assert len(right) > 40 and np.mean(right) > 0.9

    (tmp_path / "bad.json").write_text("[1]")
    refusal = retag("run", "--work", tmp_path / "work", "--scorer", tmp_path / "bad.json", status=1)
    assert "no scorer of this release" in refusal.output
