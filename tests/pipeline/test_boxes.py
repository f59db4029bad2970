"""Each box of a detection data set as a picture of its own."""

import io
import json

import numpy as np
import pytest
from PIL import Image

from retag import api
from retag.photos import regions
from retag.photos.thumbnail import thumbnail
from retag.pipeline.extraction import describe
from tests.helpers import read_scores, subjects, write_rows

CLASSES = ["red", "lime", "blue"]
TRUE = [CLASSES[(box + box // 3) % 3] for box in range(90)]
LEFTS = [20 + 100 * (box % 3) for box in range(90)]
KEYS = [f"{left / 400:.4f},0.2000,{(left + 80) / 400:.4f},0.6000" for left in LEFTS]
NAMES = [f"{box // 3:02}.png#{key}" for box, key in enumerate(KEYS)]


def save(folder, classes):
    """Each photo has three squares, in the colours of their true classes."""
    (folder / "photos").mkdir(exist_ok=True)
    for number in range(len(classes) // 3):
        photo = Image.new("RGB", (400, 200), (number, 0, 0))
        for box in range(3 * number, 3 * number + 3):
            photo.paste(TRUE[box], (LEFTS[box], 40, LEFTS[box] + 80, 120))
        photo.save(folder / f"photos/{number:02}.png")
    document = {
        "images": [{"id": n, "file_name": f"{n:02}.png"} for n in range(len(classes) // 3)],
        "categories": [{"id": n, "name": name} for n, name in enumerate(CLASSES)],
        "annotations": [
            {"id": box, "image_id": box // 3, "category_id": CLASSES.index(name)}
            | {"bbox": [LEFTS[box], 40, 80, 80], "keypoints": [box, 1, 2]}
            for box, name in enumerate(classes)
        ],
    }
    (folder / "coco.json").write_text(json.dumps(document))
    return document


def test_a_wrong_box_is_found_shown_and_changed_alone(retag, tmp_path):
    document, work = save(tmp_path, [*TRUE[:4], "red", *TRUE[5:]]), tmp_path / "work"
    features = subjects(90, 3, noise=0.6)[0][
        [b - b % 3 + CLASSES.index(c) for b, c in enumerate(TRUE)]
    ]
    np.savez(tmp_path / "f.npz", photos=NAMES, features=features)
    options = {"tags": tmp_path / "coco.json", "features": tmp_path / "f.npz", "jobs": 1}
    api.run(tmp_path / "photos", work, boxes=True, **options)
    likely = api.suspects(work, min_probability=0.5, duplicates=False)
    assert [suspect[:4] for suspect in likely] == [(NAMES[4], "swap", "red", "blue")]
    assert f'alt="{NAMES[4]}"' in api.report(work).read_text()

    answers = [(NAMES[4], "blue", "yes"), *((NAMES[8], name, "no") for name in CLASSES)]
    api.read_answers(work, write_rows(tmp_path / "a.csv", [("photo", "tag", "answer"), *answers]))
    api.export_dataset(work, tmp_path / "out.json")
    document["annotations"][4]["category_id"] = CLASSES.index("blue")
    del document["annotations"][8]
    assert json.loads((tmp_path / "out.json").read_text()) == document
    assert "--dataset" in retag("export", "--work", work, "--xmp", status=2).stderr


def test_only_new_boxes_are_read(retag, tmp_path):
    run = ("run", tmp_path / "photos", "--tags", tmp_path / "coco.json", "--jobs", 1, "--work")
    save(tmp_path, TRUE[:6])
    assert "add --boxes" in retag(*run, tmp_path / "whole").stderr
    assert "looked at 6 crops" in retag(*run, tmp_path / "work", "--boxes").stderr
    save(tmp_path, ["blue", *TRUE[1:9]])
    assert "looked at 3 crops" in retag(*run, tmp_path / "work").stderr
    assert list(read_scores(tmp_path / "work")[0]) == NAMES[:9]
    refused = retag("run", tmp_path / "photos", "--boxes", "--work", tmp_path / "w", status=2)
    assert "--boxes needs --tags" in refused.stderr


def test_a_photo_is_decoded_once_for_all_its_boxes(tmp_path, monkeypatch):
    save(tmp_path, TRUE[:21])
    (tmp_path / "photos/06.png").write_bytes(b"damaged")
    decoded, read_photo, crops = [], regions.read_photo, {}
    monkeypatch.setattr(regions, "read_photo", lambda *a: decoded.append(a[0]) or read_photo(*a))
    for batch in describe._batches(NAMES[:21]):
        crops |= describe._decode(np.asarray, tmp_path / "photos", batch)
    assert len(decoded) == 7 and crops[NAMES[20]] == "not a picture in a known format"
    assert crops[NAMES[1]].shape == (120, 120, 3)
    assert (crops[NAMES[1]][20:100, 20:100] == (0, 255, 0)).all()


@pytest.mark.parametrize(("longest", "size"), [(640, (400, 200)), (240, (240, 150))])
def test_a_box_is_outlined_on_its_photo(tmp_path, longest, size):
    save(tmp_path, TRUE[:3])
    shown = Image.open(io.BytesIO(thumbnail(tmp_path / "photos" / NAMES[1], longest)))
    red, green, blue = np.moveaxis(np.asarray(shown), 2, 0)
    rows, columns = np.nonzero((red > 120) & (green > 120) & (blue < 100))
    assert shown.size == size and np.ptp(rows) == pytest.approx(size[1] * 0.42, abs=4)
    assert shown.getpixel((columns.mean(), rows.mean()))[1] > 240
