import json
import re

import numpy as np
import pytest

from retag.methods.catalog import METHODS
from retag.research.compare import ROWS
from retag.sources import nuswide
from tests.helpers import made, plant, read_scores, write_rows


@pytest.fixture
def planted(tmp_path):
    return plant(tmp_path / "photos", photos=120, tags=8)


@pytest.fixture
def work(retag, planted, tmp_path):
    retag("extract", *planted.arguments, "--work", tmp_path / "work")
    retag("subvocab", "--work", tmp_path / "work", "--method", "tcrt", "--subvocab-size", 16)
    return tmp_path / "work"


@pytest.fixture
def compare(retag, planted, work):
    folders = "--work", work, "--truth", planted.source / "truth.csv"
    return lambda *more, **status: retag("compare", *folders, *more, **status)


def measured(result):
    return re.findall(r"measuring (\S+)", result.stderr)


def test_every_method_has_a_row():
    assert {name.partition("+")[0] for name in ROWS} == set(METHODS)


def test_methods_share_stages_and_leave_the_folder_as_it_was(compare, work):
    before = {path: path.read_bytes() for path in work.iterdir()}
    result = compare("--methods", "srt+nttsvsv, TCRT, srt+dvw, tcrt+dvw, ncrt")
    assert sorted(made(result)) == ["graphs", "graphs", "graphs", "subvocab", "tagsim"]
    assert before == {path: path.read_bytes() for path in before}
    assert "picked on the test truth itself" in result.stdout
    assert "picked on 60 photos, measured on the rest" in result.stdout


@pytest.mark.parametrize("method", ["tcrt", "cbar", "trvsc", "learn"])
def test_a_run_at_the_picked_parameters_gives_the_figure(retag, compare, planted, work, method):
    figure = json.loads(compare("--methods", method, "--json").stdout)["paper"][method]["map"]
    picked = [f"--{name}={value}" for name, value in figure["parameters"].items()]
    retag("run", "--work", work, "--method", method, *picked)
    result = retag("evaluate", "--work", work, "--truth", planted.source / "truth.csv", "--json")
    assert json.loads(result.stdout)["map"] == pytest.approx(figure["value"])


def test_a_row_is_measured_again_only_if_what_it_rests_on_changed(retag, compare, planted, work):
    first = compare("--methods", "owner,srt")
    again = compare("--methods", "owner,srt")
    assert (measured(first), measured(again), again.stdout) == (["owner", "srt"], [], first.stdout)
    retag("build-graphs", "--work", work, "--neighbours", 3)
    assert measured(compare("--methods", "owner,srt")) == ["srt"]
    with (planted.source / "truth.csv").open("a") as truth:
        truth.write("p00000.jpg,tag1\n")
    assert measured(compare("--methods", "owner,srt")) == ["owner", "srt"]


def test_the_clean_protocol_reports_the_photos_outside_the_split(compare, planted, tmp_path):
    split = write_rows(tmp_path / "split.txt", [[name] for name in planted.names[:40]])
    scores = planted.truth.copy()
    scores[:40] = ~scores[:40]
    np.savez(tmp_path / "mine.npz", photos=planted.names, tags=planted.tags, scores=scores)
    options = "--methods", "owner", "--split", split, "--scores", tmp_path / "mine.npz", "--json"
    result = json.loads(compare(*options).stdout)
    assert (result["tuning"], list(result["clean"])) == (40, ["owner", "mine"])
    assert result["clean"]["mine"]["map"] == {"value": 1, "margin": 0, "parameters": {}}
    assert result["paper"]["mine"]["map"]["value"] < 0.5


def test_wrong_use_is_refused_before_anything_is_measured(compare, planted, work, tmp_path):
    assert "no method 'ncrt+dvw'" in compare("--methods", "owner,ncrt+dvw", status=2).stderr
    stranger = write_rows(tmp_path / "split.txt", [["p00001.jpg"], ["stranger.jpg"]])
    assert "not here: stranger.jpg" in compare("--split", stranger, status=1).stderr
    assert "owner is a method" in compare("--scores", f"owner={stranger}", status=2).stderr
    everything = write_rows(tmp_path / "split.txt", [[name] for name in planted.names])
    assert "must each have a true tag" in compare("--split", everything, status=1).stderr
    assert not (work / "compare/rows").exists()


def test_embeddings_get_the_methods_that_take_them(retag, tmp_path):
    planted = plant(tmp_path / "photos", photos=40, tags=2, counts=False)
    retag("extract", *planted.arguments, "--work", tmp_path / "work")
    folders = "--work", tmp_path / "work", "--truth", planted.source / "truth.csv"
    rows = json.loads(retag("compare", *folders, "--json").stdout)["clean"]
    assert set(rows) == {name for name, method in METHODS.items() if not method.graphs}
    result = retag("compare", *folders, "--methods", "ncrt", status=2)
    assert "needs word counts" in result.stderr


def test_nuswide_with_no_photos(retag, planted, tmp_path):
    root, work, tags = tmp_path / "nus", ("--work", tmp_path / "work"), np.array(planted.tags)
    files = {
        nuswide.PHOTO_LIST: [f"all\\{name}" for name in planted.names],
        nuswide.OWNER_TAGS: [" ".join(["7", *tags[marks], "sky"]) for marks in planted.given],
        nuswide.CONCEPTS: [*tags, "sky"],
        nuswide.WORD_COUNTS: [" ".join(map(str, row)) + " " for row in planted.features],
    }
    for tag, marks in zip(tags, planted.truth.T, strict=True):
        files[f"{nuswide.LABELS}/Labels_{tag}.txt"] = [str(int(mark)) for mark in marks]
    for name, lines in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("\r\n".join(lines))
    retag("run", root, *work, "--preset", "paper", "--min-uses", 5, "--neighbours", 5)
    result = retag("compare", *work, "--truth", root, "--methods", "owner,ncrt", "--json")
    rows = json.loads(result.stdout)["paper"]
    assert rows["ncrt"]["map"]["value"] > 0.95 > rows["owner"]["map"]["value"]

    retag("run", *work, "--sample", 50)
    drawn = [planted.names.index(name.split("/")[-1]) for name in read_scores(work[1])[0]]
    assert len(drawn) == 50 and planted.given[drawn].any(1).all()
