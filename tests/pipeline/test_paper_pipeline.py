import json

import h5py
import numpy as np
import pytest

from retag.methods.paper import propagation
from tests.helpers import made, plant, read_scores, read_table, write_rows

PAPER = ("--preset", "paper", "--min-uses", 5, "--subvocab-size", 16, "--top", 1)


@pytest.fixture
def planted(tmp_path):
    return plant(tmp_path / "source")


@pytest.fixture
def work(retag, planted, tmp_path):
    retag("run", *planted.arguments, "--work", tmp_path / "work", *PAPER)
    return tmp_path / "work"


def final_tags(work):
    return {(row["photo"], row["tag"]) for row in read_table(work) if row["action"] != "remove"}


def true_tags(planted):
    return {(planted.names[row], planted.tags[tag]) for row, tag in np.argwhere(planted.truth)}


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--method", "srt"),
        ("--method", "ncrt"),
        ("--solver", "multiplicative"),
        ("--selector", "dvw"),
        ("--graph-search", "approximate"),
        ("--rounds", 2),
    ],
    ids=str,
)
def test_planted_missing_tags_are_added(retag, planted, work, options):
    before = read_scores(work)[2]
    retag("run", "--work", work, *options)
    assert len(final_tags(work) ^ true_tags(planted)) <= 4
    if options[1:] != ("approximate",):
        assert np.array_equal(read_scores(work)[2], before) == (not options)


def test_stage_by_stage_is_the_same_as_run(retag, planted, work, tmp_path):
    steps = tmp_path / "steps"
    retag("extract", *planted.arguments, "--work", steps, *PAPER[:4])
    assert "not needed" in retag("codebook", "--work", steps).stderr
    assert "run `retag subvocab` first" in retag("solve", "--work", steps, status=1).stderr
    retag("subvocab", "--work", steps, "--subvocab-size", 16)
    retag("build-graphs", "--work", steps, "--jobs", 3)
    assert "run `retag tagsim` first" in retag("decide", "--work", steps, status=1).stderr
    retag("tagsim", "--work", steps)
    retag("solve", "--work", steps, "--jobs", 1)
    retag("decide", "--work", steps, "--top", 1)
    assert read_table(steps) == read_table(work)


def test_a_partition_along_unrelated_groups_changes_no_score(retag, planted, tmp_path):
    planted.given[::3] |= np.roll(planted.given[::3], 3, axis=1)  # tag t meets only t + 3
    planted.given[1::4] |= np.roll(planted.given[1::4], 3, axis=1)
    work = tmp_path / "work"
    retag("run", *planted.save().arguments, "--work", work, *PAPER)
    _, tags, whole = read_scores(work)
    assert made(retag("solve", "--work", work, "--partition", 3)) == ["scores"]
    np.testing.assert_allclose(read_scores(work)[2], whole, atol=2e-6)
    with h5py.File(work / "scores.h5") as file:
        group = dict(zip(tags, file["group"][:], strict=True))
    assert [group[f"tag{t}"] for t in range(3)] == [group[f"tag{t}"] for t in range(3, 6)]
    assert len(set(group.values())) == 3


def test_a_memory_budget_chooses_the_groups(retag, work):
    one_tag = 240 * (36 + 20 * 5)
    result = retag("solve", "--work", work, "--memory", 2.5 * one_tag / 2**30)
    assert "3 groups, the largest of 2 tags" in result.stderr


def test_the_search_picks_the_pair_with_the_least_bare_sum(retag, work):
    retag("subvocab", "--work", work, "--search")
    facts = json.loads(retag("inspect", "subvocab", "--work", work, "--json").stdout)
    with h5py.File(work / "subvocab.h5") as file:
        searched, words = file["search"][:], file["words"][:]
    assert len(searched) == 25
    assert [facts["c1"], facts["c2"]] == list(searched[searched[:, 2].argmin(), :2])
    retag("subvocab", "--work", work, "--no-search", "--c1", facts["c1"], "--c2", facts["c2"])
    with h5py.File(work / "subvocab.h5") as file:
        np.testing.assert_array_equal(file["words"], words)


def test_similarity_from_a_file_of_counts(retag, work, tmp_path):
    rows = [("Tag", "Other", "Photos"), ("", "", 1000), ("tag0", "", 100), ("TAG1", "", 10)]
    counts = write_rows(tmp_path / "counts.csv", [*rows, ("tag1", "tag0", 10), ("else", "", 3)])
    retag("tagsim", "--work", work, "--tag-counts", counts)
    facts = json.loads(retag("inspect", "--work", work, "--tag", "tag0", "--json").stdout)
    assert facts["similarity"] == {"tag1": pytest.approx(np.exp(-0.5))}
    write_rows(counts, [*rows, ("tag1", "tag0", 11)])
    assert "more often than tag1 alone" in retag("tagsim", "--work", work, status=1).stderr


def test_warns_only_if_the_solver_does_not_converge(retag, work, monkeypatch):
    assert "Warning" not in retag("solve", "--work", work, "--beta", 2).stderr
    monkeypatch.setattr(propagation, "MAX_ITERATIONS", 2)
    assert "did not converge in 2" in retag("solve", "--work", work, "--beta", 1).stderr
    facts = json.loads(retag("inspect", "solve", "--work", work, "--json").stdout)
    assert (facts["converged"], facts["iterations"]) == (False, 2)


def test_a_photo_with_no_words_keeps_exactly_its_tags(retag, planted, tmp_path):
    planted.features[0], planted.given[0, :3] = 0, True
    retag("run", *planted.save().arguments, "--work", tmp_path / "work", *PAPER)
    rows = [row for row in read_table(tmp_path / "work") if row["photo"] == planted.names[0]]
    assert [(row["tag"], row["action"]) for row in rows] == [(f"tag{t}", "keep") for t in range(3)]


def test_keep_owner_removes_nothing(retag, planted, tmp_path):
    planted.given[:20, 0], work = True, tmp_path / "work"
    retag("run", *planted.save().arguments, "--work", work, *PAPER)
    assert "remove" in {row["action"] for row in read_table(work)}
    assert made(retag("decide", "--work", work, "--keep-owner")) == ["decisions"]
    assert "remove" not in {row["action"] for row in read_table(work)}


def test_embeddings_are_refused_by_name(retag, tmp_path):
    floats = plant(tmp_path / "source", counts=False)
    result = retag("run", *floats.arguments, "--work", tmp_path / "work", *PAPER, status=2)
    assert "needs word counts" in result.stderr
    assert {"learn", "tagvote"} <= set(result.stderr.replace(",", " ").split())
