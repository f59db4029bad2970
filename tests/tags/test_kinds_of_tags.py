import pytest

from retag.tags.kinds import find_kinds
from retag.tags.rulings import Rulings
from retag.tags.spelling import split_run_together
from tests.tags.libraries import library
from tests.world import World


def kinds_of(*arguments, **known):
    made = library(*arguments, **known)
    found = find_kinds(made)
    pairs = zip(found.kinds, found.grounds, strict=True)
    return dict(zip(made.vocabulary.names, pairs, strict=True))


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Uruguay", "place"),
        ("buenosaires", "place"),
        ("Frankreich", "place"),
        ("locations", "group"),
        ("trips", "group"),
        ("needs retouching", "group"),
        ("Rights|Signed", "group"),
        ("mygoldenshotaward", "award"),
        ("allaboutmycity", "group"),
        ("leicam6", "equipment"),
        ("thief", "person"),
        ("bath", "subject"),
        ("aurora", "subject"),
        ("Nashville warbler", "subject"),
        ("People|Clothes|Dress", "subject"),
        ("Places|General|Beach", "subject"),
    ],
)
def test_kinds_with_a_backbone_that_reads_no_text(name, kind):
    assert kinds_of([name])[name][0] == kind


def test_words_that_are_run_together_come_apart():
    assert split_run_together("oldredcar") == ["old", "red", "car"]
    assert split_run_together("machhapuchhre") == ["machhapuchhre"]


def test_an_ordinary_word_is_a_place_where_its_photos_say_so():
    in_bath, in_oslo = (51.38, -2.36), (59.91, 10.75)
    assert kinds_of(["bath"] * 3, [in_bath] * 3)["bath"] == ("place", "position")
    assert kinds_of(["bath"] * 3, [in_oslo] * 3)["bath"][0] == "subject"
    assert kinds_of(["bend, oregon"] * 3)["bend"] == ("place", "position")
    assert kinds_of(["bend, norway"] * 3)["bend"][0] == "subject"


def test_a_flattened_parent_is_for_filing_and_a_broad_subject_is_not():
    pictures = ["dog", "cat", "horse"] * 5
    assert kinds_of([f"{own}, misc" for own in pictures])["misc"] == ("group", "filing")
    assert kinds_of([f"{own}, animal" for own in pictures])["animal"][0] == "subject"


def test_classes_are_subjects_but_for_judgements_and_the_owner_has_the_last_word():
    found = kinds_of(["Nikon", "Uruguay", "criminal"], classes=True)
    assert list(found.values()) == [("subject", "class")] * 2 + [("person", "judgement")]
    ruled = Rulings(kinds={"hobo": "subject"})
    assert kinds_of(["hobo"], rulings=ruled)["hobo"] == ("subject", "owner")


def test_the_model_knows_judgements_that_no_list_has(tmp_path):
    world = World(tmp_path)
    world.coin("zorbling", "judgement")
    assert kinds_of(["zorbling"], words=world.words)["zorbling"] == ("person", "judgement")


def test_a_name_in_a_list_of_subjects_is_one_of_them(tmp_path):
    world, dishes = World(tmp_path), [f"zz{letter}" for letter in "abcdefghijklmnopqrstuvwx"]
    for dish in dishes:
        world.coin(dish)
    world.coin("madeleine", "person")
    listed, mixed = [*dishes, "madeleine"], [*dishes, "zza, madeleine"]
    assert kinds_of(listed, words=world.words)["madeleine"] == ("subject", "guess")
    assert kinds_of(mixed, words=world.words)["madeleine"][0] == "person"


def test_no_tags_have_no_kinds():
    assert kinds_of([""]) == {}


def test_a_code_is_equipment_unless_the_library_is_full_of_codes():
    assert kinds_of(["xt20, dog, cat, horse, tent, tree"])["xt20"] == ("equipment", "guess")
    assert kinds_of(["a320, a380, b747"])["a380"][0] == "subject"
