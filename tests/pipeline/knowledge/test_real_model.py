"""The default model on real photos, where that data is at hand."""

import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from retag import api
from retag.tags.markers import listed_kind
from tests.helpers import SHARED, read_table, write_rows

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.skipif(not SHARED.is_dir(), reason="the real data is not here"),
]
UNLISTED = {"Rights|Model released": "Rights|Consent given", "wallpaper": "to be framed"}
"""The lexicon has these planted names, so their photos also get a name that it lacks."""


def photos_by_number(concept):
    return set((SHARED / "mirflickr" / "annotations" / f"{concept}.txt").read_text().split())


def test_a_real_library_is_repaired_and_planted_names_do_not_spread_by_their_meaning(tmp_path):
    library, work = SHARED / "library", tmp_path / "work"
    api.run(library, work, features=SHARED / "library-siglip2.npz")
    figures = json.loads(subprocess.check_output([sys.executable, SHARED / "score.py", work]))
    assert figures["f"] > 0.58  # these features have no windows
    assert figures["add_precision"] > 0.85
    assert figures["remove_precision"] > 0.8
    assert figures["unconfirmable_share"] < 0.01

    given = [(row["photo"], row["tag"]) for row in read_table(work) if row["action"] != "add"]
    with (SHARED / "awkward" / "planted-names.csv").open(newline="") as lines:
        planted = list(csv.reader(lines))
    assert not any(listed_kind(name.split("|")[-1]) for name in UNLISTED.values())
    planted += [(photo, UNLISTED[tag]) for photo, tag in planted if tag in UNLISTED]
    table = write_rows(tmp_path / "planted.csv", planted + given)
    api.run(library, work, tags=table)
    added = [row for row in read_table(work) if row["action"] == "add"]
    # The library's owners have a `rose` of their own, so the planted `Rose` is not tested.
    never = {
        "Bath",
        "Model released",
        "needs retouching",
        "wallpaper",
        "Consent given",
        "to be framed",
    }
    assert not never & {row["tag"] for row in added}
    daisies = {row["photo"].rpartition("im")[2][:-4] for row in added if row["tag"] == "Pets|Daisy"}
    assert daisies and daisies <= photos_by_number("dog") | {"2923"}  # a dog that the list lacks


def test_a_word_that_is_only_written_in_a_picture_is_not_added(tmp_path):
    source = shutil.copytree(SHARED / "awkward" / "text", tmp_path / "photos")
    photos = sorted((SHARED / "library").rglob("*.jpg"))
    for index in np.random.default_rng(0).choice(len(photos), 40, replace=False):
        shutil.copy(photos[index], source)
    (tmp_path / "list.txt").write_text("baby\nbeach\ncake\ncar\ndog\nflower\nsnow\n")
    api.run(
        source,
        tmp_path / "work",
        vocabulary=tmp_path / "list.txt",
        backbone="siglip2",
        confidence=0.3,
    )
    rows = read_table(tmp_path / "work")
    added = {(row["photo"], row["tag"]) for row in rows if not row["photo"].startswith("im")}
    assert added
    assert added <= {("over_car_BEACH.jpg", "car"), ("over_flower_DOG.jpg", "flower")}
