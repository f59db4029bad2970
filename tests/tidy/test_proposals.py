import pytest

from retag import api
from retag.errors import RetagError
from retag.pipeline.knowledge import embeddings
from retag.pipeline.knowledge.tags import read_meanings
from retag.types import KINDS
from retag.workdir.work import Work
from tests.helpers import write_rows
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
        assert all(row.kind in KINDS and (row.reason or row.action == "keep") for row in proposals)
        api.tidy_keywords(world.work, [row[:3] for row in proposals], dry_run=True)
        return {row.keyword: f"{row.action} {row.into}" for row in proposals if row.into}

    return propose


def tag(world, subject, uses):
    for keywords, count in uses.items():
        world.shoot(count, subject, keywords.split(", "), tagged=1)


def merges(plan):
    return {keyword: change[6:] for keyword, change in plan.items() if change.startswith("merge")}


def test_forms_of_a_word_go_into_the_commonest_unless_that_is_a_typo(world, plan):
    world.coin("cliffs", like="cliff")
    world.coin("harbor", like="harbour")
    world.coin("dof", like="field")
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
    world.words["rainy"] = world.words["rain"] + 0.9 * world.words["umbrella"]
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


def test_a_word_within_a_name_is_not_corrected(world, plan):
    tag(world, "umbrella", {"Chapel of Umbrellla the Meek": 2, "umbrellla lane": 2})
    assert not any(change.startswith("rename") for change in plan().values())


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


def test_the_classes_of_a_data_set_and_the_keywords_of_a_list_are_never_merged(
    world, plan, tmp_path
):
    world.coin("cliffs", like="cliff")
    tag(world, "cliff", {"cliff": 2, "cliffs": 5, "sea cliff": 3, "sea_cliff": 1})
    (listed := tmp_path / "list.txt").write_text("cliff\ncliffs\n")
    assert merges(plan(hierarchy=listed)) == {"sea_cliff": "sea cliff"}
    assert plan("--classes") == {}
    with pytest.raises(RetagError, match="cannot be split"):
        api.tidy_keywords(world.work, [("sea cliff", "split", "sea; cliff")])


def test_a_list_of_keywords_is_offered_for_splitting(world, plan):
    tag(world, "bird", {"bird": 3, "tree": 2})
    world.shoot(2, "bird", ["bird, tree, birding"], tagged=1)
    assert plan()["bird, tree, birding"] == "split bird; tree; birding"


def test_only_what_surely_is_of_a_category_is_filed_under_it(world, plan):
    world.coin("2019", "date")
    tag(world, "dog", {"dog": 3, "dog, 2019": 1})
    tag(world, "plant", {"plants": 2})
    for subject in ("rose", "fence", "village", "forest"):
        tag(world, subject, {subject: 2})
    tag(world, "guitar", {"apple": 12})  # a record label
    assert plan() == {
        "pizza": "move Food and drink",
        "dog": "move Animals",
        "rose": "move plants",
        "2019": "move Dates",
    }


def test_the_owners_own_branches_come_first(world, plan):
    tag(world, "dog", {"Pets|dog": 2, "dog": 5, "Pets|puppy": 2})
    tag(world, "cat", {"Pets|cat": 2})
    tag(world, "heron", {"heron": 2})
    tag(world, "tree", {"Nature|Plants|tree": 2})
    tag(world, "rose", {"rose": 2})
    assert plan() == {
        "dog": "merge Pets|dog",
        "rose": "move Nature|Plants",
        "pizza": "move Food and drink",
    }


def test_the_plan_is_worked_through_in_several_sittings(world, plan):
    for subject in ("dog", "cat", "horse", "heron", "rose", "car"):
        tag(world, subject, {subject: 2})
    first, saved = plan(), ("dog", "cat", "horse")
    api.tidy_keywords(world.work, [(name, "move", "Animals") for name in saved])
    assert "heron" in first
    assert plan() == {name: change for name, change in first.items() if name not in saved}


@pytest.mark.parametrize("is_proposed", [True, False])
def test_a_parent_that_retag_proposed_is_no_evidence(world, plan, tmp_path, is_proposed):
    tag(world, "dog", {"dog": 6})
    tag(world, "animal", {"animal": 6})
    assert plan()["dog"] == "move animal"
    if is_proposed:
        rows = [("keyword", "action", "into"), ("dog", "move", "animal")]
        api.apply_tidy_plan(world.work, write_rows(tmp_path / "plan.csv", rows))
    else:
        api.tidy_keywords(world.work, [("dog", "move", "animal")])
    api.tidy_keywords(world.work, [("dog", "rename", "puppy")])
    api.run(None, world.work)
    assert read_meanings(Work.reading(world.work)).parents.shape[1] == (not is_proposed)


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
    for name in ("france", "lyon", "marseille", "portugal", "chicago"):
        world.coin(name, "place")
    tag(world, "street", {"locations, France, Lyon": 6, "locations, France, Marseille": 5})
    tag(world, "beach", {"locations, Portugal": 6, "locations, Portugal, beach": 2})
    tag(world, "street", {"locations, France, Chicago": 1})
    proposed = plan()
    assert "France" not in proposed.get("Chicago", "")
    assert proposed["France"] == proposed["Portugal"] == "move locations"
    assert proposed["Lyon"] == proposed["Marseille"] == "move locations|France"
    assert "beach" not in proposed


def test_a_plan_applies_where_keywords_and_their_duplicates_name_the_branches(
    world, plan, tmp_path
):
    (listed := tmp_path / "list.txt").write_text("Animals\n\tdog\nTrees\n")
    for word in ("animal", "tree"):
        world.coin(f"{word}s", like=word)
        tag(world, word, {word: 3, f"{word}s": 1, f"{word.title()}s": 1})
    tag(world, "dog", {"dog": 2})
    for proposed in (plan(), plan(hierarchy=listed)):
        assert proposed["Animals"] == "merge animal"
        changes = [(name, *change.split(" ", 1)) for name, change in proposed.items()]
        assert api.tidy_keywords(world.work, changes, dry_run=True).changes["dog"] == "animal|dog"
