"""The suspects of a data set in which each photo takes one class."""

import numpy as np

from retag import api
from tests import drawn
from tests.helpers import subjects, write_rows


def test_an_outlier_is_left_out_and_no_unseen_class_is_exported(page, tmp_path):
    features, truth, _ = subjects(90, noise=0.5)
    labels = {f"p{row}.jpg": f"c{tag}" for row, tag in enumerate(truth.argmax(1))} | {
        "p0.jpg": "c3"
    }
    features[7] = np.random.default_rng(1).normal(size=40)
    for name in labels:
        drawn.photo(tmp_path / "set" / name)
    np.savez(tmp_path / "f.npz", photos=list(labels), features=features)
    table = write_rows(tmp_path / "t.csv", [("photo", "label"), *labels.items()])
    api.run(tmp_path / "set", tmp_path / "work", tags=table, features=tmp_path / "f.npz", jobs=1)
    page.server.stop()
    page.server.work = tmp_path / "work"
    page.server.start()

    page.open("view=suspects&queue=wrong")
    for _ in range(2):
        page.look_at("#suspect img")
        if page.texts("#suspect img") == ["p7.jpg"]:
            assert page.texts("#suspect-question") == ["Does this show any of the classes?"]
            page.press("n")
        else:
            page.press("r")
            page.shows("#suspect-question", "Then")
            page.press("j")
    rejected = [("p0.jpg", "c0"), ("p0.jpg", "c3"), *(("p7.jpg", f"c{tag}") for tag in range(6))]
    assert page.saved() == dict.fromkeys(rejected, False)
    api.export_dataset(tmp_path / "work", tmp_path / "out.csv")
    del labels["p7.jpg"]
    assert (tmp_path / "out.csv").read_text().split()[1:] == list(map(",".join, labels.items()))
