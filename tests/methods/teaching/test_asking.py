import numpy as np
import pytest

from retag.methods.teaching import asking
from retag.methods.teaching.correction import learn
from retag.system.vectors import unit_rows

NONE = np.array([], int), np.array([], bool)


def ask(log_odds, rows, count, undecided=None):
    undecided = np.arange(len(rows)) if undecided is None else undecided
    posterior, cuts = learn(log_odds, rows, *NONE), np.zeros(len(undecided))
    return asking.choose(posterior, log_odds, rows, undecided, log_odds[undecided], cuts, count)


def test_each_doubtful_kind_of_picture_is_asked_about_and_no_sure_one():
    kinds = np.arange(400) % 4
    rows = np.eye(4, dtype=np.float32)[kinds]
    log_odds = np.array([0.2, -0.2, 0.1, -9], np.float32)[kinds]
    assert sorted(kinds[ask(log_odds, rows, 3).pictures]) == [0, 1, 2]


def test_only_the_undecided_are_asked_and_each_once():
    rows = np.eye(6, dtype=np.float32)
    assert sorted(ask(np.zeros(6), rows, 12, np.array([1, 4])).pictures) == [1, 4]
    assert ask(np.zeros(6), rows, 12, NONE[0]).worth == 0


def test_the_expected_corrections_agree_with_drawn_moves():
    moved = -0.8 + 1.5 * np.random.default_rng(0).normal(size=10**6)
    assert asking.corrections(np.array(-0.8), 1.5) == pytest.approx(moved.clip(0).mean() / 2, 0.01)


def test_a_sample_gives_the_worth_that_all_pictures_give(monkeypatch):
    rng = np.random.default_rng(0)
    rows, log_odds = unit_rows(rng.normal(size=(1500, 8))), rng.normal(-3, 3, 1500)
    sampled = ask(log_odds, rows, 12).worth
    monkeypatch.setattr(asking, "SAMPLE", 1500)
    assert sampled == pytest.approx(ask(log_odds, rows, 12).worth, 0.1)
