import numpy as np
import pytest

from retag.methods.occasions import BEYOND, HOUR, WITHIN, fill, find_occasions, units_of_evidence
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


def filled(hours, *columns, kinds=("place", "place")):
    marks = as_marks(np.array([[mark == "x" for mark in column] for column in columns]).T)
    return fill(at(hours), marks, np.array(kinds[: len(columns)])).toarray()[:, 0].round(2).tolist()


def test_only_a_tag_on_most_of_an_occasion_goes_beyond_its_own_days():
    hours = [0, 1, 2, 3, 24, 25, 26, 27]
    assert filled(hours, "xx.x....") == pytest.approx([0, 0, WITHIN, 0, 0, 0, 0, 0])
    assert filled(hours, "xxxx....") == pytest.approx([0, 0, 0, 0, *[BEYOND] * 4])


def test_what_is_not_filled():
    assert not any(filled([0] * 4, "xx..")), "too few"
    assert not any(filled([0] * 10, "xxx.......")), "not much of the day"
    assert not any(filled([0] * 4, "xxx.", kinds=["person"]))
    assert not any(filled([np.nan] * 9, "xxx......")), "no dates"
    assert not any(filled([0] * 4, "xxx.", "...x")), "it has another place"
    assert any(filled([0] * 4, "xxx.", "x..x")), "one place lies in the other"
