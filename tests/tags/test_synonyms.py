import numpy as np
import pytest

from retag.tags.kinds import find_kinds
from retag.tags.meanings import find_meanings
from tests.tags.libraries import library
from tests.world import World


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path)
    for subject in ("bridge", "pizza", "guitar", "horse", "tent", "clock"):
        made.shoot(20, subject)
    return made


def meanings(world, **known):
    tags = [", ".join(tag for own, tag in world.tags if own == photo) for photo in world.photos]
    made = library(tags, words=world.words, **known)
    return find_meanings(made, find_kinds(made), np.float32(list(world.photos.values())))


@pytest.mark.parametrize(
    ("other", "look", "together", "joined"),
    [
        ("egrets", "egret", False, True),
        ("egrets", "another", False, False),
        ("oiseaux", "egret", False, True),
        ("oiseaux", "another", False, False),
        ("bittern", "egret", False, False),
        ("bittern", "egret", True, True),
    ],
)
def test_the_owners_use_decides_which_alike_names_are_one(world, other, look, together, joined):
    world.coin("egret"), world.coin(other, like="egret")
    world.shoot(20, "egret", ["egret"], tagged=1)
    world.shoot(15, "egret", [other] + ["egret"] * together, tagged=1, look=look)
    assert meanings(world).leaders.tolist() == [0, 0 if joined else 1]


def test_names_that_are_given_together_stay_apart_where_their_photos_differ(world):
    world.coin("frost"), world.coin("hoar", like="frost")
    world.shoot(30, "frost", ["frost"], tagged=1, look="bare fields")
    world.shoot(15, "hoar", ["frost", "hoar"], tagged=1)
    assert meanings(world).leaders.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("of_one_trip", "together", "joined"), [(15, True, True), (15, False, False), (20, True, False)]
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
    world.coin("egret"), world.coin("bittern", like="egret"), world.coin("oiseaux", like="egret")
    for name in ("egret", "bittern"):
        world.shoot(20, "egret", [name], tagged=1)
        world.shoot(5, "egret", [name, "oiseaux"], tagged=1)
    assert len(set(meanings(world).leaders)) == 2


def test_classes_are_never_joined(world):
    world.coin("clouds", like="cloud")
    world.shoot(10, "cloud", ["cloud"], tagged=1), world.shoot(5, "cloud", ["clouds"], tagged=1)
    assert meanings(world).leaders.tolist() == [0, 0]
    assert meanings(world, classes=True).leaders.tolist() == [0, 1]


def test_a_translation_of_girl_excludes_boy(world):
    world.coin("mädchen", like="girl")
    for tag in ("boy", "dog", "mädchen"):
        world.shoot(10, tag, [tag])
    assert meanings(world).exclusive.tolist() == [[0], [2]]
