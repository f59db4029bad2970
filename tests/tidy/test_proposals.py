import pytest

from retag import api
from retag.pipeline.knowledge import embeddings
from retag.types import KINDS
from tests.models import Scripted
from tests.world import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    for subject in ("pizza", "guitar", "tennis"):
        world.shoot(12, subject, [subject], tagged=1)
    return world


@pytest.fixture
def plan(world, retag, monkeypatch):
    """Gives the changes that are proposed, as `{keyword: "action into"}`. They must apply."""

    def propose(form="--no-classes", **options):
        model = Scripted(world.words)
        monkeypatch.setattr(embeddings, "load_backbone", lambda *_: model)
        retag("extract", *world.save(), form, "--work", world.work)
        proposals = api.propose_tidying(world.work, **options)
        assert all(own.kind in KINDS and (own.reason or own.action == "keep") for own in proposals)
        api.tidy_keywords(world.work, [own.change for own in proposals], dry_run=True)
        return {own.keyword: f"{own.action} {own.into}" for own in proposals if own.into}

    return propose


def tag(world, subject, uses):
    for keywords, count in uses.items():
        world.shoot(count, subject, keywords.split(", "), tagged=1)


def merges(plan):
    return {keyword: own[6:] for keyword, own in plan.items() if own.startswith("merge")}


def test_forms_of_a_word_go_into_the_commonest_unless_that_is_a_typo(world, plan):
    world.coin("cliffs", like="cliff")
    world.coin("harbor", like="harbour")
    tag(world, "cliff", {"cliff": 2, "cliffs": 5, "Cliffs": 1, "ｃｌｉｆｆｓ": 1})
    tag(world, "harbour", {"harbour": 3, "harbor": 1})
    tag(world, "waterfall", {"waterfall": 1, "watrefall": 4})
    tag(world, "moon", {"night shot": 1, "nightshot": 3, "depth of field, dof": 4})
    assert merges(plan()) == {
        "cliff": "cliffs",
        "Cliffs": "cliffs",
        "ｃｌｉｆｆｓ": "cliffs",
        "harbor": "harbour",
        "watrefall": "waterfall",
        "night shot": "nightshot",
        "dof": "depth of field",
    }


def test_words_that_only_look_alike_or_are_related_stay_apart(world, plan):
    world.coin("rainy", like="rain")
    for word in ("spring", "springs"):
        world.coin(word)
        tag(world, word, {word: 3})
    tag(world, "lake", {"loch": 6, "lock": 1})
    tag(world, "cow", {"cow": 5, "calf, cow": 1})
    world.words["calf"] = world.words["cow"] + 0.6 * world.words["baby"]
    tag(world, "rain", {"rain": 4, "rainy": 1})
    tag(world, "bridge", {"bridge": 8, "People|Anna": 2, "People|Annas": 1})
    tag(world, "cat", {"Cats|jaguar": 2, "Cars|jaguar": 2, "jaguar": 1})
    assert merges(plan()) == {}


def test_a_typo_needs_its_photos_to_agree(world, plan):
    tag(world, "castle", {"castle": 8, "castel": 1})
    tag(world, "guitar", {"castlx": 6})
    tag(world, "umbrella", {"Umbrellla": 2})
    proposed = plan()
    assert "castlx" not in merges(proposed)
    assert proposed["Umbrellla"] == "rename Umbrella"


def test_a_translation_and_a_ruling_are_merged(world, plan, retag):
    world.coin("hund", like="dog")
    tag(world, "dog", {"dog": 6, "Hund": 2})
    tag(world, "sea", {"sea": 6, "the blue": 5})
    assert merges(plan()) == {"Hund": "dog"}
    api.rule(world.work, "sea", "the blue", same=True)
    assert merges(plan()) == {"Hund": "dog", "the blue": "sea"}


def test_a_towns_local_name_is_merged_although_the_gazetteer_has_it_for_a_district(world, plan):
    world.coin("florence", "place")
    world.coin("firenze", like="florence")
    tag(world, "bridge", {"Florence": 3, "Florence, Firenze": 3})
    assert merges(plan()) == {"Firenze": "Florence"}


def test_a_data_sets_classes_are_merged_only_if_they_are_spelled_alike(world, plan):
    world.coin("cliffs", like="cliff")
    tag(world, "cliff", {"cliff": 2, "cliffs": 5, "sea cliff": 3, "sea_cliff": 1})
    assert plan("--classes") == {"sea_cliff": "merge sea cliff"}


def test_flat_keywords_are_filed_under_plain_branches(world, plan):
    tag(world, "dog", {"dog, 50mm": 3})
    tag(world, "plant", {"plants": 2})
    tag(world, "rose", {"rose, 2019": 2})
    proposed = plan()
    assert proposed["pizza"] == "move Food and drink"
    assert (proposed["dog"], proposed["50mm"]) == ("move Animals", "move Equipment")
    assert (proposed["rose"], proposed["2019"]) == ("move plants", "move Dates")
    assert "plants" not in proposed


def test_the_owners_hierarchy_comes_first_and_no_branch_is_invented(world, plan):
    world.words["poodle"] = world.words["dog"] + 0.7 * world.words["toy"]
    tag(world, "dog", {"Tiere|dog": 2, "dog": 5, "poodle": 1})
    tag(world, "horse", {"Tiere|horse": 2, "Places|France|Lyon": 2, "Germany": 1})
    assert plan() == {"dog": "merge Tiere|dog", "poodle": "move Tiere", "Germany": "move Places"}


def test_a_list_gives_paths_and_names(world, plan, tmp_path):
    (listed := tmp_path / "list.txt").write_text(
        "[Food]\n\tpizza\n[Music]\n\tGuitar\nNature\n\tSea\n\t\t{Ocean}\n\tCloud\n"
    )
    tag(world, "sea", {"ocean": 2, "clouds": 1, "nature": 1, "foods": 1})
    assert plan(hierarchy=listed) == {
        "pizza": "move Food",
        "nature": "rename Nature",
        "guitar": "rename Music|Guitar",
        "ocean": "rename Nature|Sea",
        "clouds": "rename Nature|Cloud",
    }


def test_parents_that_an_export_flattened_are_recovered(world, plan):
    tag(world, "street", {"locations, France, Lyon": 6, "locations, France, Marseille": 5})
    tag(world, "beach", {"locations, Portugal": 6, "locations, Portugal, beach": 2})
    tag(world, "street", {"locations, France, Chicago": 1})
    proposed = plan()
    assert proposed["Chicago"] == "move locations"
    assert proposed["France"] == proposed["Portugal"] == "move locations"
    assert proposed["Lyon"] == proposed["Marseille"] == "move locations|France"
    assert "locations" not in proposed["beach"]


def test_a_plan_applies_where_keywords_and_their_duplicates_name_the_branches(
    world, plan, tmp_path
):
    (listed := tmp_path / "list.txt").write_text("Animals\n\tdog\nTrees\n")
    for word in ("animal", "tree"):
        world.coin(f"{word}s", like=word)
        tag(world, word, {word: 3, f"{word}s": 1, f"{word.title()}s": 1})
    tag(world, "dog", {"dog": 2})
    for proposed in (plan(), plan(hierarchy=listed)):
        assert (proposed["dog"], proposed["Animals"]) == ("move animal", "merge animal")
