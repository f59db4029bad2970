"""Outliers, twins and another model's predictions, through the real scorer."""

import logging

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from retag import api
from retag.errors import RetagError
from retag.pipeline.queries.suspects import misfits
from retag.workdir.work import Work
from tests.datasets import CLASSES, save_coco, save_photos
from tests.helpers import SAMPLE, read_table, subjects, write_rows

NAMES = [f"{'val' if row % 5 == 0 else 'train'}/{row:03}.jpg" for row in range(120)]
TRUE = np.arange(120) % 4
GIVEN = np.r_[3, TRUE[1:]]
NOISE = np.random.default_rng(1).normal(size=(120, 40))
PREDICTED = softmax(6 * np.eye(4)[TRUE] + NOISE[:, :4], axis=1)


def test_an_outlier_gets_no_other_class_and_can_be_left_out_as_a_twin_can(tmp_path):
    features, work = subjects(120, 4, noise=0.6)[0], tmp_path / "work"
    features[7], features[13] = NOISE[0], features[5] + 0.01
    np.savez(tmp_path / "f.npz", photos=NAMES, features=features)
    tags = save_coco(tmp_path, {name: [CLASSES[c]] for name, c in zip(NAMES, GIVEN, strict=True)})
    api.run(save_photos(tmp_path / "a", NAMES), work, tags=tags, features=tmp_path / "f.npz")
    found = {suspect.photo: suspect for suspect in api.suspects(work, min_probability=0.5)}
    assert {photo: s.kind for photo, s in found.items()} == {NAMES[0]: "swap", NAMES[7]: "outlier"}
    [row] = [row for row in read_table(work) if row["photo"] == NAMES[7]]
    assert float(row["score"]) == pytest.approx(1 - found[NAMES[7]].probability, abs=1e-4)

    answers = [(NAMES[0], CLASSES[3], "no"), *((NAMES[9], name, "no") for name in CLASSES)]
    api.read_answers(work, write_rows(tmp_path / "a.csv", [("photo", "tag", "answer"), *answers]))
    assert list(misfits(Work.reading(work))) == [NAMES[9]]
    assert list(misfits(Work.reading(work), True, True)) == [NAMES[9], NAMES[7], NAMES[13]]


@pytest.mark.parametrize("embeddings", [None, NOISE], ids=["alone", "beside"])
def test_a_models_predictions_find_what_the_looks_cannot(embeddings):
    found = api.check_labels(
        GIVEN, pred_probs=PREDICTED, embeddings=embeddings, min_probability=0, jobs=1
    )
    assert found[0][:4] == (0, "swap", 3, 0) and not found.duplicates
    assert all(suspect.probability < 0.5 for suspect in found[1:])


def test_predictions_are_matched_by_the_names_of_their_columns():
    predicted = pd.DataFrame(PREDICTED, columns=CLASSES)
    [first, *_] = api.check_labels(np.array(CLASSES)[GIVEN], pred_probs=predicted, jobs=1)
    assert first[:4] == (0, "swap", CLASSES[3], CLASSES[0])


def test_embeddings_alone_find_a_copy_across_the_callers_splits():
    features, splits = NOISE.copy(), ["train"] * 100 + ["validation"] * 20
    features[101] = features[1] + 0.01
    [group] = api.check_labels(TRUE, embeddings=features, splits=splits, jobs=1).duplicates
    assert group.photos == [1, 101] and group.across_splits


def test_messages_use_the_callers_names(tmp_path, caplog):
    (damaged := tmp_path / "my cat.jpg").write_bytes(b"damaged")
    with caplog.at_level(logging.WARNING):
        api.check_labels(["a", "b"], [damaged, SAMPLE / "photos/scene001.jpg"], jobs=1)
    assert f"Skipped {damaged}: " in caplog.text
    with pytest.raises(RetagError, match=r"^`pred_probs`: .* of b/c\.jpg is not from 0 to 1"):
        api.check_labels({"a.jpg": 0, "b/c.jpg": 1}, pred_probs=[[1, 0], [-2, 3]], jobs=1)
