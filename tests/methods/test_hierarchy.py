import numpy as np
import pytest

from retag.methods.decisions.hierarchy import Hierarchy, choose_additions

PATHS = [
    "weather|cloud",
    "weather|cloud|cirrus",
    "weather|cloud|cumulus",
    "weather|cloud|cumulus|fractus",
    "weather|cloud|cumulus|humilis",
    "weather|rain",
    "season|spring",
    "water|spring",
]
NAMES = [path.rpartition("|")[2] for path in PATHS]


def added(chances, has=(), used=(), barred=()):
    """The additions to one photo. `weather` is a category, and so no tag."""
    hierarchy = Hierarchy([tuple(path.split("|")) for path in PATHS], ~np.isin(NAMES, used))
    probabilities = np.array([[chances.get(name, 0.0) for name in NAMES]])
    given = np.isin(NAMES, has)[None]
    [chosen] = choose_additions(
        probabilities, ~given & ~np.isin(NAMES, barred), given, hierarchy, 0.6
    )
    return {name: chance for name, chance in zip(NAMES, chosen, strict=True) if chance}


def test_a_sure_sibling_is_added_alone():
    # The odds are 19 and 1, and those that neither is there are 1.
    chances = {"cloud": 0.9, "cirrus": 0.95, "cumulus": 0.5}
    assert added(chances) == {"cirrus": pytest.approx(19 / 21)}


def test_the_nearest_parent_that_is_sure_is_added_where_no_sibling_is():
    assert added({"cirrus": 0.9, "cumulus": 0.9}) == {"cloud": pytest.approx(0.9)}
    assert set(added({"fractus": 0.9, "humilis": 0.9})) == {"cumulus"}
    assert set(added({"fractus": 0.9, "humilis": 0.9, "cirrus": 0.9})) == {"cloud"}
    assert added({"cirrus": 0.5, "cumulus": 0.5}) == {}
    assert added({"cirrus": 0.9, "cumulus": 0.9}, barred=["cloud"]) == {}


def test_a_photo_gets_neither_a_rival_nor_a_parent_of_what_it_has():
    assert added({"cloud": 0.9, "cumulus": 0.9}, has=["cirrus"]) == {}


def test_tags_with_examples_do_not_compete():
    chances = {"cirrus": 0.9, "cumulus": 0.9}
    assert added(chances, used=["cirrus", "cumulus"]) == chances


def test_siblings_under_a_category_compete_and_the_category_is_never_added():
    assert added({"cloud": 0.9, "rain": 0.9}) == {}
    assert set(added({"cloud": 0.9, "rain": 0.5})) == {"cloud"}


def test_a_name_that_stands_in_two_places_is_not_guessed():
    assert added({"spring": 0.9}) == {}
