import numpy as np
import pytest

from retag.tags.kinds import find_kinds
from retag.tags.kinds.names import resemblance
from retag.tags.markers import listed_kind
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
        ("Rights|Signed", "group"),
        ("mygoldenshotaward", "award"),
        ("leicam6", "equipment"),
        ("bath", "subject"),
        ("reading", "subject"),
        ("Nashville warbler", "subject"),
        ("People|Clothes|Poncho", "subject"),
    ],
)
def test_kinds_with_a_backbone_that_reads_no_text(name, kind):
    assert listed_kind(name.split("|")[-1]) is None  # or this would test only a lookup
    assert kinds_of([name])[name][0] == kind


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("aurora", "subject"),
        ("Places|General|Beach", "subject"),
        ("to do", "group"),
        ("thief", "person"),
    ],
)
def test_the_lexicon_outweighs_a_namesake_and_a_branch(name, kind):
    assert kinds_of([name])[name][0] == kind


def test_words_that_are_run_together_come_apart():
    assert split_run_together("oldredcar") == ["old", "red", "car"]
    assert split_run_together("machhapuchhre") == ["machhapuchhre"]


def test_an_ordinary_word_is_a_place_where_its_photos_say_so():
    in_bath, in_oslo = (51.38, -2.36), (59.91, 10.75)
    assert kinds_of(["bath"] * 3, [in_bath] * 3)["bath"][0] == "place"
    assert kinds_of(["bath"] * 3, [in_oslo] * 3)["bath"][0] == "subject"
    assert kinds_of(["bend, oregon"] * 3)["bend"][0] == "place"
    assert kinds_of(["bend, norway"] * 3)["bend"][0] == "subject"


def test_classes_are_subjects_but_for_judgements_and_the_owner_has_the_last_word():
    found = kinds_of(["Nikon", "Uruguay", "criminal"], classes=True)
    assert list(found.values()) == [("subject", "class")] * 2 + [("person", "judgement")]
    ruled = Rulings(kinds={"hobo": "subject"})
    assert kinds_of(["hobo"], rulings=ruled)["hobo"] == ("subject", "owner")


def test_the_model_knows_judgements_that_no_list_has(tmp_path):
    world = World(tmp_path)
    world.coin("zorbling", "judgement")
    assert kinds_of(["zorbling"], words=world.words)["zorbling"] == ("person", "judgement")


def outing(world, name, subject, tagged, apart=1 / 3):
    """Returns a library in which `name` is on the photos that `tagged` marks, hours `apart`.

    The marks are `x` for a photo of `subject`, `o` for one of something else, and `.` for a photo
    of something else that lacks the name.
    """
    others = ("bridge", "pizza", "guitar", "horse", "tent", "clock")
    shown = [subject if mark == "x" else others[n % 6] for n, mark in enumerate(tagged + "." * 60)]
    features = [world.photos[world.shoot(1, thing)[0]] for thing in shown]
    pictures = [name * (mark != ".") for mark in tagged] + shown[len(tagged) :]
    hours = [n * apart + 100 * n * (n >= len(tagged)) for n in range(len(shown))]
    return library(pictures, words=world.words, hours=hours, features=features)


@pytest.mark.parametrize(
    ("name", "subject", "tagged", "kind"),
    [
        ("Valencia", "woman", "oooo.ooooo.ooo", "place"),
        ("Valencia", "woman", "xx.x.xx..x.x", "person"),
        ("Valencia", "cat", "xx.x.xx..x.x" * 3, "subject"),
        ("Valencia 2019", "cat", "oooo.ooooo.ooo", "event"),
        ("Events|Fair|Valencia", "cake", "xx.x.xx..x.x" * 3, "subject"),
    ],
)
def test_the_owners_use_outweighs_the_name(tmp_path, name, subject, tagged, kind):
    world = World(tmp_path)
    world.coin("valencia", "place")
    assert find_kinds(outing(world, name, subject, tagged)).kinds[0] == kind


def test_the_name_of_one_thing_is_particular_and_that_of_its_sort_is_not(tmp_path):
    world = World(tmp_path)
    world.coin("zorbkirche", "landmark")
    for name, subject, particular in ("Zorbkirche", "church", True), ("church", "church", False):
        found = find_kinds(outing(world, name, subject, "xx.x.xx..x.x", apart=50))
        assert (found.kinds[0], found.particular[0]) == ("subject", particular)


def test_a_keyword_that_lists_others_is_no_subject():
    found = find_kinds(library(["nature", "birds", "Nature;birding;birds", "tench;Tinca tinca"]))
    assert found.parts == [(), (), ("Nature", "birding", "birds"), ()]
    assert (found.kinds[2], found.grounds[2], found.kinds[3]) == ("group", "list", "subject")


def test_a_name_resembles_the_examples_that_it_is_near_however_few_they_are():
    rng = np.random.default_rng(0)
    centres, kinds = rng.normal(size=(3, 50)), np.repeat([0, 1, 2], [100, 10, 10])
    examples, names = (centres[k] + rng.normal(size=(len(k), 50)) for k in (kinds, [2, 1, 0]))
    odds = np.exp(resemblance(names, examples, kinds))
    assert (odds[[0, 1, 2], [2, 1, 0]] / odds.sum(1) > 0.9).all()


def test_no_tags_have_no_kinds():
    assert kinds_of([""]) == {}


def test_a_code_is_equipment_unless_the_library_is_full_of_codes():
    assert kinds_of(["xt20, dog, cat, horse, tent, tree"])["xt20"][0] == "equipment"
    assert kinds_of(["a320, a380, b747"])["a380"][0] == "subject"
