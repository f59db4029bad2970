import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from retag.methods.catalog import METHODS
from retag.research.compare import ROWS
from tests.helpers import SAMPLE, copy_scenes, made, plant, write_rows

FIGURES = ["convergence.png", "keypoints.png", "ndcg.png", "retagged.png"]


@pytest.fixture(autouse=True)
def short_searches(monkeypatch):
    monkeypatch.setattr("retag.research.measures.RESAMPLES", 20)
    for name, method in METHODS.items():
        grid = {parameter: values[1:3] for parameter, values in method.grid.items()}
        monkeypatch.setitem(METHODS, name, replace(method, grid=grid))


def test_from_pixels_to_the_table_and_four_figures_and_on_from_a_stop(retag, tmp_path):
    work = tmp_path / "work"
    command = ["reproduce", *copy_scenes(tmp_path / "scenes", 80), "--work", work]
    command += ["--truth", SAMPLE / "truth.csv", "--min-uses", 3, "--best-backbone", "sift"]
    command += ["--words", 60, "--subvocab-size", 30, "--neighbours", 5, "--jobs", 1]
    first = retag(*command)
    assert (work / "results/table.md").read_text(encoding="utf-8") == first.stdout
    published = next(line for line in first.stdout.splitlines() if "tcrt+nttsvsv" in line)
    assert published.replace(" ", "").endswith("|0.47|0.61|")
    table = json.loads((work / "results/table.json").read_text())
    assert list(table["paper"]) == [*ROWS[:-1], "best"]
    value = {name: row["map"]["value"] for name, row in table["clean"].items()}
    gain = table["claims"]["ncrt − tags-only"]["map"]["value"]
    assert gain == pytest.approx(value["ncrt"] - value["tags-only"]) and gain > 0
    for name in FIGURES:
        assert np.asarray(Image.open(work / "results" / name)).std() > 10

    next((work / "compare/rows").iterdir()).unlink()
    again = retag(*command)
    assert (made(again), again.stderr.count("measuring"), again.stdout) == ([], 1, first.stdout)


def test_from_word_counts_with_a_matrix_of_ones_own(retag, tmp_path):
    planted, work = plant(tmp_path / "photos", photos=60), tmp_path / "work"
    np.savez(tmp_path / "own.npz", photos=planted.names, tags=planted.tags, scores=planted.truth)
    options = "--min-uses", 1, "--truth", planted.source / "truth.csv", "--work", work
    scores = "--scores", f"$\\mine|{{$={tmp_path / 'own.npz'}"
    result = retag("reproduce", *planted.arguments, *options, *scores)
    assert "| $\\mine\\|{$ " in result.stdout and "No pixels were read" in result.stderr
    assert sorted(path.name for path in work.glob("results/*.png")) == FIGURES[::2]


def test_a_bad_truth_shows_before_the_graphs_are_built(retag, tmp_path):
    truth = write_rows(tmp_path / "truth.csv", [("photo", "tag"), ("other.jpg", "tag0")])
    options = "--min-uses", 1, "--truth", truth, "--work", tmp_path / "work"
    result = retag("reproduce", *plant(tmp_path / "photos").arguments, *options, status=1)
    assert "gives none of these photos a tag" in result.stderr and "graphs" not in made(result)
