"""Occasions, and the places and events that are filled in within them."""

import numpy as np
import pytest

from retag.settings import SURE
from retag.tags.filling import fill
from retag.tags.kinds import find_kinds
from retag.tags.occasions import HOUR, find_occasions
from retag.tags.rulings import Rulings
from tests.tags.libraries import library


def at(hours):
    return find_occasions(np.array(hours, float) * HOUR, np.full((len(hours), 2), np.nan))


def test_an_occasion_ends_at_a_pause_and_an_undated_photo_is_one_by_itself():
    found = at([100, 1, 0, 24, np.nan, np.nan])
    assert found.of.tolist() == [1, 0, 0, 0, 2, 3]
    assert found.days.tolist() == [2, 0, 0, 1, 3, 4]
    assert found.around(np.array([0, 3])).tolist() == [2, 1, 3, 0]


def test_one_who_shoots_daily_has_an_occasion_a_day():
    assert at(np.arange(60) // 2 * 24 + np.arange(60) % 2).of.tolist() == list(np.arange(60) // 2)


def filled(hours, *columns, kind="place", of=0):
    """Each column marks with `x` the photos that have a tag, which is ruled to be of `kind`."""
    names = ["qa", "qb", "qc"][: len(columns)]
    pictures = [
        ", ".join(np.array(names)[np.equal(marks, "x")]) for marks in zip(*columns, strict=True)
    ]
    made = library(pictures, hours=list(hours), rulings=Rulings(kinds=dict.fromkeys(names, kind)))
    return fill(made, find_kinds(made)).toarray()[:, made.vocabulary.find(names[of])]


def test_a_gap_is_surer_than_the_end_of_the_day_and_that_than_the_next_day():
    found = filled([0, 1, 2, 3, 4, 5, 24, 25, 26], "xx.xx....")
    assert found[2] > SURE > found[5] > found[8]
    assert not found[[0, 1, 3, 4]].any()


def test_what_is_not_filled():
    assert filled(range(10), "xxx.......")[4:].max() < 0.5, "not much of the day"
    assert not filled(range(4), "xxx.", kind="person").any()
    assert not filled([np.nan] * 9, "xxx......").any(), "no dates"
    assert filled(range(4), "xxx.", "...x").max() < 0.6, "it has another place"
    assert filled(range(5), "xxx..", "...x.").max() < 0.6, "the owner had moved on"
    assert filled(range(4), "xxx.", "x..x").max() > 0.5, "one place lies in the other"


def test_a_photo_between_two_places_is_sure_only_of_the_region_around_both():
    found = [filled(range(7), "xxx....", "....xxx", "xxx.xxx", of=tag)[3] for tag in range(3)]
    assert max(found[:2]) < 0.6 and found[2] > SURE


def test_a_long_run_that_a_thorough_owner_left_out_is_not_filled():
    found = filled(np.arange(30) / 30, "xxx.xxx" + "." * 17 + "xxxxxx")
    assert found[3] > SURE and found[7:].max() < 0.5


def test_a_suggestion_is_no_surer_than_its_kind():
    made = library(["Uruguay"] * 4 + [""] + ["Uruguay"] * 4, hours=range(9))
    kinds = find_kinds(made)
    doubted = kinds._replace(probabilities=kinds.probabilities * 0.6)
    assert fill(made, doubted)[4, 0] == pytest.approx(0.6 * fill(made, kinds)[4, 0])


@pytest.mark.parametrize(("visits", "is_sure"), [(1, True), (6, False)])
def test_a_town_that_may_be_home_is_never_sure_but_its_country_is(visits, is_sure):
    hours = [1000 * visit + hour for visit in range(visits) for hour in range(6)]
    pictures = (["Lyon, France"] * 3 + [""] + ["Lyon, France"] * 2) * visits
    made = library(pictures, [(45.76, 4.83)] * len(hours), hours=hours)
    town, country = fill(made, find_kinds(made)).toarray()[3]
    assert (town >= SURE) == is_sure and town > 0.5 and country >= SURE
