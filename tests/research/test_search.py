import numpy as np
import pytest

from retag.research.measures import Predictions, margin
from retag.research.search import difference, grid_points, random_half, search

TRUE = np.random.default_rng(0).random((200, 2)) < 0.3
TUNING = np.arange(200) < 60


def right_on(photos):
    chosen = np.where(photos[:, None], TRUE, ~TRUE)
    return Predictions(chosen.astype(float), chosen, TRUE.astype(np.int8))


def test_the_clean_protocol_picks_blind_to_the_photos_that_it_reports():
    outcomes = search([({"x": 1}, right_on(TUNING)), ({"x": 2}, right_on(~TUNING))], TUNING, 0)
    clean, paper = (outcomes[protocol]["figures"]["f_top5"] for protocol in ("clean", "paper"))
    assert (clean["parameters"], clean["value"]) == ({"x": 1}, 0)
    assert paper["parameters"] == {"x": 2} and 0.5 < paper["value"] < 1
    assert (
        outcomes["paper"]["ndcg_by_depth"][-1] == outcomes["paper"]["figures"]["ndcg100"]["value"]
    )


def test_differences_are_paired():
    first, second = (
        search([({}, right_on(np.arange(200) >= wrong))], TUNING, 0)["paper"]["figures"]["f_top5"]
        for wrong in (60, 61)
    )
    gain = difference(first, second)
    assert gain["value"] == pytest.approx(first["value"] - second["value"])
    assert 0 < gain["margin"] < margin(first["resampled"]) / 3


def test_grids_and_halves():
    assert grid_points({}) == [{}]
    assert grid_points({"a": (1, 2), "b": (3,)}) == [{"a": 1, "b": 3}, {"a": 2, "b": 3}]
    assert random_half(101, 0).sum() == 50 and (random_half(101, 0) != random_half(101, 1)).any()
