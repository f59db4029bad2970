"""What `export --dataset` changes and leaves out, by default and when it is asked to."""

import shutil

import numpy as np
import pandas as pd
import pytest

from retag import api
from retag.sources.folder import find_photos
from tests.datasets import CLASSES, load_coco, save_coco, save_photos, save_yolo
from tests.helpers import SAMPLE, subjects, write_rows
from tests.sources.datasets.test_formats import opened

NAMES = [f"{'val' if row % 5 == 0 else 'train'}/{row:03}.jpg" for row in range(120)]
TRUE = {name: [CLASSES[row % 4]] for row, name in enumerate(NAMES)}
GIVEN = TRUE | {NAMES[1]: ["cat"], NAMES[6]: ["sea/sky"]}
FEATURES = subjects(len(NAMES), len(CLASSES), noise=0.3)[0]


def by_stem(labels):
    return {name[-7:-4]: set(classes) for name, classes in labels.items()}


def answer(work, *answers):
    api.read_answers(
        work, write_rows(work.parent / "a.csv", [("photo", "tag", "answer"), *answers])
    )


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """A run on two wrong classes, and on a training photo that is a validation photo too."""
    folder, features = tmp_path_factory.mktemp("set"), FEATURES.copy()
    features[4] = features[0]
    np.savez(folder / "f.npz", photos=NAMES, features=features)
    root, work = save_photos(folder / "images", NAMES), tmp_path_factory.mktemp("work")
    api.run(root, work, tags=save_coco(folder, GIVEN), features=folder / "f.npz", jobs=1)
    return work


@pytest.fixture
def work(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "work")


def test_no_label_is_replaced_unasked_and_all_leaves_nothing_waiting(work, tmp_path):
    done = api.export_dataset(work, tmp_path / "default.json")
    assert load_coco(done.path) == by_stem(GIVEN)
    assert (done.swapped, done.waiting, done.left_out) == (0, 2, 0)
    done = api.export_dataset(work, tmp_path / "all.json", changes="all")
    assert load_coco(done.path) == by_stem(TRUE)
    assert (done.swapped, done.waiting) == (2, 0)


def test_a_rejected_class_gets_no_guess_and_a_photo_of_no_class_is_left_out(work, tmp_path):
    neither = [(NAMES[1], "cat", "no"), (NAMES[1], "café table", "no")]
    answer(work, *neither, *((NAMES[2], name, "no") for name in CLASSES))
    (tmp_path / "out.todo.csv").write_text("notes on an earlier export")
    done = api.export_dataset(work, tmp_path / "out.json")
    assert load_coco(done.path) == by_stem({n: GIVEN[n] for n in NAMES if n != NAMES[2]})
    assert pd.read_csv(done.task_list).values.tolist() == [[NAMES[1], "cat", "name its class"]]
    assert list(pd.read_csv(done.left_out_list).photo) == [NAMES[2]]
    assert (tmp_path / "out.todo.csv").read_text() == "notes on an earlier export"


def test_the_training_twin_is_left_out_on_request(retag, work, tmp_path):
    out = tmp_path / "out.json"
    said = retag("export", "--work", work, "--dataset", out, "--leave-out", "twins").stdout
    assert by_stem(GIVEN).keys() - load_coco(out).keys() == {"004"}
    assert f"Left out of the copy: 1, listed in {tmp_path / 'out.left-out.csv'}" in said


def test_a_file_that_is_no_picture_is_left_out_on_request(tmp_path):
    root = save_photos(tmp_path / "set", ["cat/broken.jpg"])
    for number, scene in enumerate(sorted((SAMPLE / "photos").iterdir())[:4]):
        shutil.copy(
            scene, save_photos(root, [name := f"{CLASSES[number % 2]}/{number}.jpg"]) / name
        )
    api.run(root, tmp_path / "work", tags_from="folders", backbone="sift", jobs=1)
    for leave_out in ([], ["unreadable"]):
        done = api.export_dataset(tmp_path / "work", tmp_path / f"{leave_out}", leave_out=leave_out)
        assert (done.path / "cat/broken.jpg").exists() == (not leave_out)
        assert len(find_photos(done.path)) == 5 - done.left_out


def test_with_boxes_one_box_changes_and_one_of_no_class_goes(tmp_path):
    root = save_photos(tmp_path / "set/images", NAMES[:60])
    config = save_yolo(tmp_path / "set", {name: TRUE[name] for name in NAMES[:60]})
    boxes = opened(config, root).boxes()
    names = [f"{box.photo}#{box.key}" for box in boxes]
    features = FEATURES[[CLASSES.index(box.label) + 4 * (n % 30) for n, box in enumerate(boxes)]]
    np.savez(tmp_path / "f.npz", photos=names, features=features)
    work = tmp_path / "work"
    api.run(root, work, tags=config, features=tmp_path / "f.npz", boxes=True, jobs=1)
    answer(work, (names[0], "no", "yes"), *((names[3], name, "no") for name in CLASSES))
    copy = api.export_dataset(work, tmp_path / "out").path
    assert opened(copy, copy / "images").boxes() == [
        boxes[0]._replace(label="no"),
        *boxes[1:3],
        *boxes[4:],
    ]
