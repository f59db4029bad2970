"""Places suggested and flagged with the real gazetteer, and no model."""

import csv

import numpy as np
import pytest

from retag.tags.filling import fill
from retag.tags.kinds import find_kinds
from retag.tags.places.gazetteer import load_gazetteer
from retag.tags.places.positions import Surroundings
from tests.tags.libraries import library

LYON, MARSEILLE, KYOTO, NOWHERE = (45.76, 4.83), (43.3, 5.38), (35.01, 135.77), (np.nan, np.nan)
KEHL, CAMBRIDGE, CAMBRIDGE_MA = (48.574, 7.803), (52.2, 0.12), (42.37, -71.11)


def day(number, position, *pictures):
    return [(24 * 10 * number + hour, position, words) for hour, words in enumerate(pictures)]


def changes(photos):
    """The suggestions and the flags, each a set of a photo's number and a tag."""
    hours, positions, pictures = map(list, zip(*photos, strict=True))
    made = library(pictures, positions, hours=hours)
    cells, given = fill(made, find_kinds(made)).toarray(), made.given.toarray() > 0
    return [
        {(row, made.vocabulary.names[tag]) for row, tag in np.argwhere(found).tolist()}
        for found in (cells > 0.5, given & (cells > 0) & (cells < 0.5))
    ]


def test_the_owners_places_are_suggested_on_other_trips_where_the_position_fits():
    photos = day(1, LYON, "") + day(2, MARSEILLE, "") + day(0, LYON, *["Lyon, France"] * 9)
    assert changes(photos + day(3, KYOTO, "")) == [
        {(0, "Lyon"), (0, "France"), (1, "France")},
        set(),
    ]


def test_a_border_gives_no_suggestion_and_no_alarm():
    photos = day(0, LYON, "France", "France", "France") + day(1, KEHL, "") + day(2, KEHL, "France")
    assert changes(photos) == [set(), set()]


@pytest.mark.parametrize("position", [KYOTO, NOWHERE])
def test_a_place_from_another_trip_is_flagged_by_position_or_by_the_day(position):
    photos = day(0, position, "Kyoto", "Kyoto, Marseille", "Kyoto")
    assert changes(photos + day(1, MARSEILLE, *["Marseille"] * 3)) == [set(), {(1, "Marseille")}]


def test_namesakes_and_flights_raise_no_alarm():
    photos = day(0, CAMBRIDGE, *["Cambridge"] * 4) + day(1, CAMBRIDGE_MA, "Cambridge")
    flight = [(1000, KYOTO, "Marseille"), (1002, MARSEILLE, "")]
    assert changes(photos + flight)[1] == set()


def test_a_neighbouring_country_is_flagged_only_well_beyond_its_border():
    home = day(0, LYON, "France", "France", "France")
    assert changes(home + day(1, (50.11, 8.68), "France"))[1] == {(3, "France")}  # Frankfurt
    assert changes(home + day(1, (48.0, 7.85), "France"))[1] == set()  # Freiburg


def test_a_desert_is_in_its_country_however_far_its_towns_are():
    assert changes(day(0, (-24.5, 126.0), "Australia") + day(1, (23.5, 0.5), "Algeria"))[1] == set()


def test_without_positions_a_country_lies_where_the_trips_other_places_do():
    south = day(0, NOWHERE, "Spain, Sevilla", "Spain, Sevilla", "Spain", "Spain, France", "Spain")
    assert changes(south)[1] == {(3, "France")}
    north = day(0, NOWHERE, "Spain, Bilbao", "Spain, Bilbao", "Spain", "Spain, France", "Spain")
    assert changes(north)[1] == set()


def addresses(*positions):
    points = library([""] * len(positions), list(positions)).occasions.points
    return Surroundings(points).addresses()


def test_the_address_of_a_position():
    [(address, rows)] = addresses(MARSEILLE, NOWHERE, (0, -30)).items()
    assert (address[0], address[-1].split()[0], len(address), rows) == (
        "France",
        "Marseille",
        3,
        [0],
    )


@pytest.mark.parametrize(
    ("position", "country"),
    [
        (KEHL, "Germany"),
        ((46.6013, 10.4229), "Switzerland"),  # the nearest town is in Italy
        ((48.957, -113.892), "United States"),
        ((21.0, 105.8), "Vietnam"),  # in the time zone of Bangkok
        ((-11.66, 27.48), "Democratic Republic of the Congo"),
        ((-4.78, 11.86), "Republic of the Congo"),
    ],
)
def test_a_position_is_in_the_country_whose_borders_hold_it(position, country):
    assert [address[0] for address in addresses(position)] == [country]


def test_building_the_gazetteer_leaves_the_limit_on_a_tables_cells():
    load_gazetteer()
    assert csv.field_size_limit() == 2**17


def test_places_are_found_by_their_other_names_unless_those_are_words():
    find = load_gazetteer().find
    for name, other in ("Łódź", "Lodz"), ("Munich", "München"), ("United States", "USA"):
        assert find(name)[0] == find(other)[0]
    assert find("Russia")[0].population > 1e8 and find("Seoul")[0] not in find("soul")
