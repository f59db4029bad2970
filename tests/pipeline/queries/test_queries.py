import json
import os
import subprocess
import sys

import numpy as np
import pytest

from retag import api
from tests.helpers import plant, read_scores, read_table, start, write_rows

HEAVY = {"torch", "numba", "cv2", "scipy", "matplotlib", "faiss", "flask", "distributed"}


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    return plant(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def work(planted, tmp_path_factory):
    work, (source, _, features, _, tags) = tmp_path_factory.mktemp("work"), planted.arguments
    api.run(source, work, features=features, tags=tags, method="tcrt", subvocab_size=8)
    return work


def test_rank_lists_the_best_photos_first(retag, work):
    photos, tags, scores = read_scores(work)
    lines = retag("rank", "TAG3", "--work", work, "--top", 7).stdout.splitlines()
    best = np.argsort(-scores[:, tags.index("tag3")])[:7]
    assert [line.split("\t")[0] for line in lines] == [photos[row] for row in best]


def test_rank_suggests_a_spelling(retag, work):
    assert "did you mean 'tag3'" in retag("rank", "tagg3", "--work", work, status=1).stderr


def test_inspect_shows_a_tags_words_and_a_photos_reasons(retag, planted, work):
    def facts(*options):
        assert retag("inspect", *options, "--work", work).stdout
        return json.loads(retag("inspect", *options, "--work", work, "--json").stdout)

    assert sorted(facts("--tag", "tag2")["words"]) == list(range(16, 24))
    assert facts("graphs")["arrays"]["weights"] == "6 × 240 × 20 float32"
    assert next(iter(facts("--photo", planted.names[2])["scores"])) == "tag2"
    why = facts("--photo", planted.names[2], "--tag", "tag2")
    alike = [planted.names.index(name) for name in why["most alike with the tag"]]
    assert len(alike) == 8
    assert 2 not in alike
    assert planted.given[alike, 2].all()
    assert len(why["neighbours in the graph"]) == 20


@pytest.mark.parametrize(
    "arguments",
    [["run", "--help"], ["status"], ["rank", "tag1"], ["inspect", "--tag", "tag1"]],
    ids=str,
)
def test_looking_imports_nothing_heavy(work, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "retag", *arguments, "--work", work]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.split("|")[-1].strip() for line in imports.splitlines()}
    assert "click" in modules
    assert not modules & HEAVY


def test_every_given_tag_has_a_row_as_it_was_spelled(retag, tmp_path):
    planted = plant(tmp_path / "source", counts=False)
    given = [(planted.names[row], planted.tags[tag]) for row, tag in np.argwhere(planted.given)]
    given[0] = given[0][0], given[0][1].upper()
    given += [(planted.names[1], "=1+1"), (planted.names[1], 'a, "b"')]
    write_rows(planted.source / "owner.csv", [("photo", "tag"), *given])
    retag("run", *planted.arguments, "--work", tmp_path / "work", "--min-uses", 5)
    rows = {(row["photo"], row["tag"]): row for row in read_table(tmp_path / "work")}
    assert {pair for pair, row in rows.items() if row["action"] != "add"} == set(given)
    assert [rows[given[-1]][column] for column in ("score", "action")] == ["", "keep"]
    photos, tags, scores = read_scores(tmp_path / "work")
    score = scores[photos.index(given[0][0]), tags.index(given[0][1].lower())]
    assert float(rows[given[0]]["score"]) == pytest.approx(score)


def test_letters_that_the_terminal_lacks_are_escaped(retag, tmp_path):
    planted = plant(tmp_path / "source", counts=False)
    planted.names[0] = "海.jpg"
    retag("run", *planted.save().arguments, "--work", tmp_path / "work")
    latin = os.environ | {"PYTHONIOENCODING": "latin-1"}
    process = start("rank", "tag1", "--top", 9999, "--work", tmp_path / "work", env=latin)
    assert "\\u6d77.jpg" in process.communicate()[0]
