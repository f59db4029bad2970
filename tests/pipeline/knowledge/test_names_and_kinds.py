"""Whole runs on a scripted image-text model."""

import json

import numpy as np
import pytest

from retag import api
from retag.tags.markers import judges_people, listed_kind
from retag.workdir.history.verdicts import Verdict
from tests.helpers import read_scores, read_table, record_verdicts
from tests.review.owner import owner_of
from tests.world import World


@pytest.fixture
def world(tmp_path):
    made = World(tmp_path)
    for subject in ("bridge", "pizza", "guitar", "horse", "tent", "clock"):
        made.shoot(40, subject)
    return made


@pytest.fixture
def run(world, retag, meanings):
    def again(*options):
        meanings(world.words)
        return retag("run", *world.save(), "--work", world.work, *options)

    return again


def standing(world, tag):
    return next(found for found in api.summary(world.work).descriptions if found.tag == tag)


def nearly(found, wanted):
    return len(found & set(wanted)) >= 0.8 * max(len(found), len(wanted))


def test_a_listed_tag_is_added_by_its_name_alone(world, run):
    dogs = world.shoot(40, "dog")
    (world.root / "list.txt").write_text("Pets|dog\nzebra\n")
    result = run("--vocabulary", world.root / "list.txt", "--verbose")
    assert nearly(world.changed("dog"), dogs)
    assert len(world.changed("zebra")) < 8
    assert {row["path"] for row in read_table(world.work) if row["tag"] == "dog"} == {"Pets|dog"}
    assert "(learned from its name alone): dog, zebra" in result.stderr


def test_a_library_with_no_keywords_is_offered_the_starter_subjects(world, run):
    assert "--starter" in run().stderr
    assert "--starter" not in run("--starter").stderr
    for subject in ("bridge", "tent", "clock", "horse"):
        assert nearly(world.changed(subject), [p for p, s in world.shows.items() if s == subject])
    assert world.changed("animal") >= world.changed("horse")
    paths = {row["path"] for row in read_table(world.work) if row["tag"] == "bridge"}
    assert [path.endswith("|bridge") for path in paths] == [True]


def test_the_starter_subjects_are_refused_where_no_name_can_be_read(retag, sample_work):
    result = retag("run", "--work", sample_work, "--starter", status=2)
    assert "needs a backbone that reads text" in result.stderr


@pytest.mark.parametrize("kind", ["place", "equipment", "date", "group"])
def test_what_is_no_subject_is_not_spread_until_the_owner_says_it_is_one(world, run, retag, kind):
    world.coin("xanadu", kind)
    world.shoot(20, "bridge", ["Uruguay"])  # or the tags would be taken for a data set's labels
    alike = world.shoot(60, "xanadu", ["Xanadu"])
    assert "Xanadu" in run().stdout
    assert standing(world, "Xanadu").kind == kind
    assert not world.changed("Xanadu")
    retag("tags", "xanadu", "--kind", "subject", "--work", world.work)
    run()
    assert nearly(world.changed("Xanadu"), alike[30:])
    retag("tags", "xanadu", "--forget", "--work", world.work)
    run()
    assert not world.changed("Xanadu")


def test_a_branch_is_known_by_its_name_or_by_the_names_under_it(world, run):
    for town in ("qa", "qb", "qc"):
        world.coin(town, "place")
        world.shoot(10, town, [f"Stedsnavn|{town}"])
    for subject in ("bridge", "pizza", "guitar", "horse", "tent", "clock"):
        world.shoot(6, subject, ["Stedsnavn|qd"])
    world.shoot(40, "rose", ["Familie|Rose"])
    run()
    assert standing(world, "Stedsnavn|qd").kind == "place"
    assert "Familie|Rose" not in {found.tag for found in api.summary(world.work).descriptions}
    assert not world.changed("Stedsnavn|qd") | world.changed("Familie|Rose")


def test_a_persons_name_is_taught_by_photos_of_a_pet_and_not_by_photos_of_people(world, run):
    world.coin("wuffi", "person"), world.coin("annika", "person")
    wuffi = world.shoot(40, "dog", ["Wuffi"], look="that dog")
    world.shoot(40, "dog")
    world.shoot(40, "woman", ["Annika"])
    run()
    assert nearly(world.changed("Wuffi"), wuffi[20:])
    assert standing(world, "Annika").kind == "person"
    assert not world.changed("Annika")


def test_jargon_is_learned_from_its_examples(world, run):
    taught = world.shoot(40, "barn", ["zq"])
    run()
    assert nearly(world.changed("zq"), taught[20:])


def test_a_name_is_not_followed_where_the_owner_means_something_else(world, run):
    for subject in ("bridge", "pizza", "guitar", "horse", "tent", "clock"):
        world.shoot(2, subject, ["daisy"], tagged=1)
    world.shoot(40, "daisy")
    run()
    assert not world.changed("daisy") | world.changed("daisy", "remove")
    assert "do not show what its name says" in standing(world, "daisy").reason


def test_of_synonyms_a_photo_gets_the_most_used_and_none_if_it_has_one(world, run, retag):
    world.coin("clouds", like="cloud"), world.coin("nubes", like="cloud")
    for tag, uses in (("cloud", 6), ("clouds", 12), ("nubes", 5)):
        world.shoot(uses, "cloud", [tag], tagged=1)
    untagged = world.shoot(30, "cloud")
    assert "clouds = cloud = nubes" in run("--verbose").stderr
    assert nearly(world.changed("clouds"), untagged)
    assert not world.changed("cloud") | world.changed("nubes")
    photos, tags, scores = read_scores(world.work)
    assert np.median(scores[np.isin(photos, untagged), tags.index("nubes")]) > 0.5
    retag("tags", "nubes", "--apart", "--work", world.work)
    assert "clouds = cloud\n" in run("--verbose").stderr
    _, tags, scores = read_scores(world.work)
    assert (scores[:, tags.index("nubes")] != scores[:, tags.index("clouds")]).any()


def test_a_tag_speaks_for_the_one_that_it_is_filed_under(world, run):
    world.shoot(30, "tool", ["tool"])
    by_branch = world.shoot(10, "sofa", ["tool|lathe"], tagged=1)
    run()
    assert world.changed("tool") >= set(by_branch)


@pytest.mark.parametrize("tag", ["needs retouching", "locations", "zorbling", "Rights|Signed"])
def test_filing_words_and_judgements_stay_where_the_owner_put_them(world, run, tag):
    assert not listed_kind(tag.split("|")[-1]) and not judges_people(tag, None)
    world.coin("zorbling", "judgement")
    world.shoot(60, "man", [tag], look="lookalike")
    world.shoot(40, "dog", ["dog"])
    run()
    assert world.changed("dog")
    assert not world.changed(tag) | world.changed(tag, "remove")


def test_never_silences_a_tag_with_no_new_solve(world, run, retag):
    world.shoot(40, "dog", ["dog"])
    run()
    assert world.changed("dog")
    retag("tags", "dog", "--never", "--work", world.work)
    assert "scores" not in run().artifacts
    assert not world.changed("dog")
    [row] = json.loads(retag("tags", "DOG", "--work", world.work, "--json").stdout)
    assert (row["uses"], row["reason"]) == (20, "you want no suggestions of it")
    assert (
        "did you mean 'dog'"
        in retag("tags", "dogg", "--never", "--work", world.work, status=1).stderr
    )


def test_new_photos_are_tagged_as_the_old_ones_were(world, run, retag):
    world.shoot(40, "dog", ["dog"])
    run()
    world.photos, world.tags = {}, []
    dogs, _ = world.shoot(20, "dog"), world.shoot(20, "tent")
    retag("predict", *world.save("new"), "--work", world.work, "--out", world.root / "out")
    assert nearly(world.changed("dog", work=world.root / "out"), dogs)


def test_a_review_believes_of_a_new_tag_what_the_next_run_does(world, run):
    dogs = world.shoot(40, "dog")
    world.shoot(20, "cat", ["cat"])
    run()
    record_verdicts(world.work, [Verdict(dogs[0], "", "dog", True)])
    with owner_of(world.work) as owner:
        shown = {item["photo"] for item in owner.suggestions("dog")}
    run()
    assert world.changed("dog") == shown
    assert nearly(world.changed("dog"), dogs)


def test_rank_takes_any_words_or_a_photo(world, run, retag):
    dogs = world.shoot(40, "dog")
    run()

    def best(*query):
        lines = retag("rank", *query, "--work", world.work, "--top", 10).stdout.splitlines()
        return [line.split("\t")[0] for line in lines]

    assert set(best("sleepy", "dog")) < set(dogs)
    assert best(dogs[3])[0] == dogs[3]
    assert best(world.root / "source" / dogs[3]) == best(dogs[3])
    assert set(best(dogs[3])) < set(dogs)
    assert "no photo x.jpg" in retag("rank", "x.jpg", "--work", world.work, status=1).stderr


@pytest.mark.parametrize("option", ["--vocabulary", "--allow", "--deny"])
def test_entries_that_match_no_tag_are_named(world, run, option):
    world.shoot(20, "dog", ["dog"])
    (world.root / "list.txt").write_text("DOG\ndgo\n")
    assert (
        f"{option}: no photo has the tag 'dgo', so" in run(option, world.root / "list.txt").stderr
    )
