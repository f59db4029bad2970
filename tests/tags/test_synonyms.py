import numpy as np
import pytest

from retag.system.vectors import unit_rows
from retag.tags.meanings import find_meanings
from retag.tags.rulings import Rulings
from retag.tags.synonyms import Link, group_synonyms, leaders_of
from retag.tags.synonyms.candidates import word_forms
from tests.tags.libraries import library
from tests.world import World


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path)
    for subject in ("bridge", "pizza", "guitar", "horse", "tent", "clock"):
        made.shoot(20, subject)
    return made


def meanings(world, **known):
    tags = [", ".join(tag for name, tag in world.tags if name == photo) for photo in world.photos]
    features = list(world.photos.values())
    return find_meanings(library(tags, words=world.words, features=features, **known))


@pytest.mark.parametrize(
    ("other", "look", "together", "joined"),
    [
        ("egrets", "egret", False, True),
        ("egrets", "another", False, False),
        ("oiseaux", "egret", False, True),
        ("oiseaux", "another", False, False),
        ("bittern", "egret", False, False),
    ],
)
def test_the_owners_use_decides_which_alike_names_are_one(world, other, look, together, joined):
    world.coin("egret"), world.coin(other, like="egret")
    world.shoot(30, "egret", ["egret"], tagged=1)
    world.shoot(25, "egret", [other] + ["egret"] * together, tagged=1, look=look)
    assert meanings(world).leaders.tolist() == [0, 0 if joined else 1]


def test_names_that_are_given_together_stay_apart_where_their_photos_differ(world):
    world.coin("frost"), world.coin("hoar", like="frost")
    world.shoot(30, "frost", ["frost"], tagged=1, look="bare fields")
    world.shoot(15, "hoar", ["frost", "hoar"], tagged=1)
    assert meanings(world).leaders.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("of_one_trip", "together", "joined"), [(15, True, True), (20, False, False)]
)
def test_a_translation_beside_its_word_is_joined_unless_the_photos_differ_clearly(
    world, of_one_trip, together, joined
):
    world.coin("egret"), world.coin("oiseaux", like="egret")
    tags = ["oiseaux"] + ["egret"] * together
    world.shoot(40, "egret", ["egret"], tagged=1)
    world.shoot(of_one_trip, "egret", tags, tagged=1, look="one trip")
    world.shoot(20 - of_one_trip, "egret", tags, tagged=1)
    assert meanings(world).leaders.tolist() == [0, 0 if joined else 1]


def test_a_translation_does_not_join_two_words_of_one_language(world):
    world.coin("oiseaux")
    for name, other in (("egret", "toy"), ("bittern", "lamp")):
        world.words[name] = world.words["oiseaux"] + 0.4 * world.words[other]
    for name in ("egret", "bittern"):
        world.shoot(20, "egret", [name], tagged=1)
        world.shoot(5, "egret", [name, "oiseaux"], tagged=1)
    assert len(set(meanings(world).leaders)) == 2


@pytest.mark.parametrize(("subject", "joined"), [("daisy", True), ("dog", False)])
def test_a_name_that_is_spelled_like_a_word_is_apart_if_its_photos_are_unlike(
    world, subject, joined
):
    world.shoot(12, subject, ["Garden|Daisy"], tagged=1)
    world.shoot(5, "daisy", ["daisy"], tagged=1)
    assert meanings(world).leaders.tolist() == [0, 0 if joined else 1]


def test_two_german_words_that_differ_by_an_accent_are_no_forms_of_one():
    made = library(["Bar, Bär, Baum, Bäume, Brücke, Bruecke"], language="de")
    assert word_forms(made, list(range(6))) == {(2, 3): "number", (4, 5): "spelling"}


def test_classes_are_never_joined(world):
    world.coin("clouds", like="cloud")
    world.shoot(10, "cloud", ["cloud"], tagged=1), world.shoot(5, "cloud", ["clouds"], tagged=1)
    assert meanings(world).leaders.tolist() == [0, 0]
    assert meanings(world, classes=True).leaders.tolist() == [0, 1]


def test_two_words_on_the_very_same_photos_are_one_unless_they_were_pasted_with_many(world):
    world.words["automobile"] = world.words["car"] + 0.6 * world.words["toy"]
    world.words["vessel"] = world.words["boat"] + 0.6 * world.words["lamp"]
    world.shoot(8, "car", ["car", "automobile"], tagged=1)
    world.shoot(8, "boat", ["boat", "vessel", *(f"word{n}" for n in range(30))], tagged=1)
    assert meanings(world).leaders.tolist()[:4] == [0, 0, 2, 3]


def test_a_listed_tag_is_joined_only_by_a_ruling(world):
    world.coin("clouds", like="cloud")
    for name in ("cloud", "clouds", "sky"):
        world.shoot(5, "cloud", [name], tagged=1)
    known = {"listed": True, "rulings": Rulings(same=[("cloud", "sky")])}
    assert meanings(world, **known).leaders.tolist() == [0, 1, 0]


def test_likeness_is_the_mean_of_the_cosine_and_the_correlation_over_photos(world):
    photos = unit_rows(np.float32(list(world.photos.values())))
    made = library(["bridge, pizza, dog"] * len(photos), words=world.words, features=photos)
    names = made.vectors[0].bare
    expected = (unit_rows(names) @ unit_rows(names).T + np.corrcoef(names @ photos.T)) / 2
    np.testing.assert_allclose(made.likeness.between([0, 1, 2], [0, 1, 2]), expected, atol=1e-4)


def test_no_chain_joins_two_different_names_unless_the_owner_does():
    links = {(0, 1): Link(0.99, "model", {}), (0, 2): Link(0.98, "model", {})}
    assert group_synonyms(links | {(1, 2): Link(0.2, "model", {})}, 3).tolist() == [0, 0, 2]
    assert len(set(group_synonyms(links | {(1, 2): Link(0.7, "model", {})}, 3))) == 1
    assert len(set(group_synonyms(links | {(1, 2): Link(1, "stated", {})}, 3))) == 1


def test_an_owners_join_keeps_no_other_name_out_of_the_group():
    links = {(0, 1): Link(1, "stated", {}), (1, 2): Link(0.95, "number", {})}
    assert len(set(group_synonyms(links, 3))) == 1


def test_the_first_merit_that_differs_chooses_the_leader():
    groups, uses = np.array([5, 2, 5, 2]), [1, 4, 3, 4]
    assert leaders_of(groups, uses).tolist() == [2, 1, 2, 1]
    assert leaders_of(groups, uses, [1, 0, 0, 1]).tolist() == [2, 3, 2, 3]
