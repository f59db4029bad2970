import numpy as np
import pytest

from retag.methods.occasions import (
    CONFIDENCES,
    HOUR,
    Evidence,
    fill,
    find_evidence,
    find_occasions,
    units_of_evidence,
)
from tests.helpers import as_marks


def at(hours, folders=None):
    times = np.array(hours, float) * HOUR
    folders = np.zeros(len(times), int) if folders is None else np.array(folders)
    return find_occasions(times, np.full((len(times), 2), np.nan), folders)


def test_an_occasion_ends_at_a_pause_and_undated_photos_go_by_folder():
    found = at([100, 0, 1, 24, np.nan, np.nan, np.nan], [0, 0, 1, 2, 0, 0, 1])
    assert found.of.tolist() == [1, 0, 0, 0, 2, 2, 3]
    assert found.days.tolist() == [2, 0, 0, 1, -1, -1, -1]


def test_one_who_shoots_daily_has_an_occasion_a_day():
    assert at(np.arange(60) // 2 * 24 + np.arange(60) % 2).of.tolist() == list(np.arange(60) // 2)


@pytest.mark.parametrize("time", [0, np.nan])
def test_a_collection_that_is_all_one_occasion_counts_its_photos(time):
    assert len(set(units_of_evidence(at([time] * 9)))) == 9


def marks_of(*columns):
    return as_marks(np.array([[mark == "x" for mark in column] for column in columns]).T)


def evidence(hours, *columns, kinds=("place",) * 3, of=0):
    found = find_evidence(at(hours), marks_of(*columns), np.array(kinds[: len(columns)]))
    return [Evidence(own).name.lower() if own else "" for own in found.toarray()[:, of]]


def test_only_a_tag_on_most_of_an_occasion_goes_beyond_its_own_days():
    hours = [0, 1, 2, 3, 4, 24, 25, 26]
    assert evidence(hours, "xx.x....") == ["", "", "between", "", "same_day", "", "", ""]
    assert evidence(hours, "xxxxx...") == [""] * 5 + ["same_trip"] * 3
    assert evidence([0, 0.1, 0.2, 3], "xx..") == ["", "", "", ""]
    assert evidence([0, 0.1, 0.2, 0.3, 3], "xxx..")[3:] == ["same_stop", "same_day"]


def test_a_suggestion_has_the_confidence_of_its_evidence():
    filled = fill(at(range(4)), marks_of("xx.x"), np.array(["event"])).toarray()[:, 0]
    assert filled.tolist() == [0, 0, CONFIDENCES[Evidence.BETWEEN], 0]


def test_what_is_not_filled():
    assert not any(evidence(range(4), "xx..")), "too few"
    assert not any(evidence(range(10), "xxx.......")), "not much of the day"
    assert not any(evidence(range(4), "xxx.", kinds=["person"]))
    assert not any(evidence([np.nan] * 9, "xxx......")), "no dates"
    assert not any(evidence(range(4), "xxx.", "...x")), "it has another place"
    assert not any(evidence(range(5), "xxx..", "...x.")), "the owner had moved on"
    assert any(evidence(range(4), "xxx.", "x..x")), "one place lies in the other"


def test_a_photo_between_two_places_gets_neither_and_the_region_around_both():
    columns = "xxx....", "....xxx", "xxx.xxx"
    assert [evidence(range(7), *columns, of=tag)[3] for tag in range(3)] == ["", "", "between"]


def test_a_long_run_that_a_thorough_owner_left_out_is_not_filled():
    found = evidence(np.arange(30) / 30, "xxx.xxx" + "." * 17 + "xxxxxx")
    assert found[3] == "between" and not any(found[7:])
