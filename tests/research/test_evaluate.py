import json
import subprocess
import sys

import h5py
import numpy as np
import pytest

from tests.helpers import plant, read_table


@pytest.fixture
def planted(tmp_path):
    return plant(tmp_path / "photos")


@pytest.fixture
def evaluate(retag, planted, tmp_path):
    work = "--work", tmp_path / "work"
    retag("run", *planted.arguments, *work, "--method", "tagvote", "--rule", "top", "--top", 1)
    truth = "--truth", planted.source / "truth.csv"
    return lambda *more, **status: retag("evaluate", *work, *truth, *more, **status)


def test_the_figures_are_those_of_the_table(evaluate, planted, tmp_path):
    result = json.loads(evaluate("--json").stdout)
    rows = read_table(tmp_path / "work")
    for column, tag in enumerate(planted.tags):
        final = {row["photo"] for row in rows if row["tag"] == tag and row["action"] != "remove"}
        true = {planted.names[row] for row in np.flatnonzero(planted.truth[:, column])}
        assert result["per_tag"][tag]["precision"] == pytest.approx(len(final & true) / len(final))
        assert result["per_tag"][tag]["recall"] == pytest.approx(len(final & true) / len(true))
    assert result["added"] == sum(row["action"] == "add" for row in rows)
    assert result["owner"]["precision"] == 1
    assert result["owner"]["recall"] == pytest.approx(planted.given.sum() / planted.truth.sum())
    assert result["f"] > 0.9 > result["f_owner"]
    text = evaluate().stdout
    assert "| tag5 " in text and "| owners' tags " in text and f"{result['map']:.3f}" in text


@pytest.mark.parametrize("suffix", ["npz", "h5"])
def test_another_matrix_is_matched_by_its_names(evaluate, planted, tmp_path, suffix):
    arrays = {
        "photos": [f"C:\\photos\\{name}".encode() for name in planted.names[::-1]],
        "tags": [tag.upper().encode() for tag in planted.tags[::-1]],
        "scores": planted.truth[::-1, ::-1],
    }
    path = tmp_path / f"oracle.{suffix}"
    if suffix == "npz":
        np.savez(path, **arrays)
    else:
        with h5py.File(path, "w") as file:
            file.update(arrays)
    ours = f"ours={tmp_path / 'work/scores.h5'}"
    result = json.loads(evaluate("--scores", path, "--scores", ours, "--json").stdout)
    assert [result["others"]["oracle"][name] for name in ("f", "map", "miap")] == [1, 1, 1]
    assert result["others"]["ours"]["f"] == pytest.approx(result["f_top5"])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda p, t, s: (p[1:], t, s[1:]), "has no scores for p00000.jpg"),
        (lambda p, t, s: (p, t[1:], s[:, 1:]), "has no scores for tag0"),
        (lambda p, t, s: (p, t, s.T), "must be numbers of that shape"),
        (lambda p, t, s: (p, t, s * np.nan), "not finite"),
        (lambda p, t, s: ([p[1], *p[1:]], t, s), "names p00001.jpg twice"),
        (lambda p, t, s: (np.array(p, object), t, s), "not pickled objects"),
        (lambda p, t, s: ("one", t, s), "with the arrays photos and tags"),
    ],
)
def test_a_matrix_that_does_not_fit_is_refused(evaluate, planted, tmp_path, spoil, message):
    photos, tags, scores = spoil(planted.names, planted.tags, planted.truth.astype(float))
    np.savez(tmp_path / "bad.npz", photos=photos, tags=tags, scores=scores)
    assert message in evaluate("--scores", tmp_path / "bad.npz", status=1).stderr


def test_a_run_is_needed_first(retag, planted, tmp_path):
    work = "--work", tmp_path / "work"
    retag("extract", *planted.arguments, *work)
    result = retag("evaluate", *work, "--truth", planted.source / "truth.csv", status=1)
    assert "run `retag solve` first" in result.stderr


def test_an_independent_scorer_agrees_on_mirflickr(retag, shared, tmp_path):
    source = shared / "mirflickr"
    inputs = "--features", source / "dinov2-small.npz", "--vocabulary", source / "vocabulary.txt"
    retag("run", source, *inputs, "--work", tmp_path, "--method", "tags-only", "--rule", "top")
    ours = json.loads(retag("evaluate", "--work", tmp_path, "--truth", source, "--json").stdout)
    theirs = json.loads(subprocess.check_output([sys.executable, shared / "score.py", tmp_path]))
    del theirs["unseeable_adds_per_photo"], theirs["unconfirmable_share"]
    assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=5e-4)
