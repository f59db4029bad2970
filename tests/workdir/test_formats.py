"""A work folder in each released format must open whole.

The writers here share no code with retag, and are never edited: a new format gets a new one.
"""

import json

import h5py
import numpy as np
import pytest
from scipy import sparse

from retag import api
from retag.workdir.artifacts.artifact import FORMAT
from tests.helpers import read_table

PHOTOS, TAGS = ["a.jpg", "b.jpg", "c.jpg"], ["sea", "sky"]


def write_format_1(root):
    def artifact(name, settings, inputs, **arrays):
        with h5py.File(root / f"{name}.h5", "w") as file:
            record = {"artifact": name, "settings": settings, "outside": {}}
            record["inputs"] = {source: f"print of {source}" for source in inputs}
            file.attrs.update(retag_format=1, record=json.dumps(record))
            file.attrs["fingerprint"] = f"print of {name}"
            for key, value in arrays.items():
                if sparse.issparse(value):
                    group = file.create_group(key)
                    group.update(data=value.data, indices=value.indices, indptr=value.indptr)
                    group.attrs["shape"] = value.shape
                elif isinstance(value, list):
                    file[key] = np.array(value, h5py.string_dtype())
                else:
                    file[key] = value

    def marks(*rows, dtype=np.float32):
        return sparse.csr_array(np.array(rows, dtype))

    settings = {"source": "/photos", "features": "/f.npz", "min_uses": 1, "method": "owner"}
    settings |= {"rule": "top", "top": 1}
    (root / "retag.json").write_text(json.dumps({"format": 1, "settings": settings}))
    blank, order = [""] * 3, np.arange(3)
    keywords = ['["Sea", ["Nature"], 0]', '["sky", [], 0]', '["Ada", ["People"], 2]']
    stamps = {"stamps": blank, "sidecars": blank, "sidecar_stamps": blank}
    uses = {"uses": order, "offsets": np.array([0, 2, 3, 3])}
    artifact("collection", {}, [], photos=PHOTOS, keywords=keywords, **stamps, **uses)
    who = {"photos": PHOTOS, "stamps": blank, "digests": ["1", "2", "3"]}
    rows = {"pictures": order, "picture_of": order, "skipped": [], "reasons": []}
    artifact("features", {}, [], embeddings=np.eye(3, dtype=np.float16), **who, **rows)
    vocabulary = {"tags": TAGS, "paths": ['["Nature", "sea"]', '["sky"]']}
    given, none = marks([1, 1], [0, 0], [0, 0]), marks(*[[0, 0]] * 3, dtype=np.int8)
    vocabulary |= {"hint_names": [], "hints": marks([], [], [])}
    inputs = ["collection", "features"]
    artifact("labels", {"min_uses": 1}, inputs, given=given, verdicts=none, **vocabulary)
    scores = {"photos": PHOTOS, "tags": TAGS, "scores": np.float32([[1, 0.25], [0.5, 0], [0, 0]])}
    artifact("scores", {"method": "owner", "seed": 0}, ["features", "labels"], **scores)
    changes = {"add": marks([0, 0], [1, 0], [0, 0]), "remove": marks([0, 0.75], [0, 0], [0, 0])}
    learned = {"skill": np.full(2, np.nan), "visible": np.ones(2, bool)}
    rule = {"rule": "top", "top": 1, "keep_owner": False}
    artifact("decisions", rule, ["collection", "labels", "scores"], **changes, **learned)


WRITERS = {1: write_format_1}


@pytest.mark.parametrize("version", range(1, FORMAT + 1))
def test_a_released_format_opens(tmp_path, version):
    WRITERS[version](tmp_path)
    assert api.rank("sea", tmp_path, top=2) == [("a.jpg", 1.0), ("b.jpg", 0.5)]
    assert (api.summary(tmp_path).added, api.summary(tmp_path).removed) == (1, 1)
    assert api.inspect(tmp_path, photo="a.jpg")["given"] == TAGS
    assert api.stage("solve", tmp_path) == []
    api.stage("decide", tmp_path)
    assert [(r["photo"], r["tag"], r["action"], r["path"]) for r in read_table(tmp_path)] == [
        ("a.jpg", "Sea", "keep", "Nature|Sea"),
        ("a.jpg", "sky", "remove", ""),
        ("b.jpg", "Ada", "keep", "People|Ada"),
        ("b.jpg", "sea", "add", "Nature|sea"),
    ]
