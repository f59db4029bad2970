"""What the page learns is what a run and an export then give."""

import json

import numpy as np
import pytest

from retag import api
from retag.workdir.history.rulings import Ruling
from tests import drawn
from tests.helpers import Planted, read_table, subjects
from tests.review.owner import owner_of

PHOTOS = 600


@pytest.fixture(params=["by looks", "by names"])
def planted(request, tmp_path, meanings):
    """The owner's tag0 is true of two kinds of picture, and was given only to the first."""
    features, truth, given = subjects(PHOTOS, noise=1.5)
    names = [f"p{row:05}.jpg" for row in range(PHOTOS)]
    given[:, 5], truth[:, 0] = False, truth[:, 0] | truth[:, 5]
    planted = Planted(tmp_path / "source", names, features, truth, given).save()
    if request.param == "by names":
        looks = {tag: features[kind::6].mean(0) for kind, tag in enumerate(planted.tags)}
        meanings(looks | {"kite": looks["tag5"]})
        np.savez(planted.source / "features.npz", photos=names, features=features, backbone="a/b")
    files = {"features": planted.source / "features.npz", "tags": planted.source / "owner.csv"}
    api.run(planted.source, tmp_path / "work", **files)
    return planted


@pytest.fixture
def owner(planted, tmp_path):
    with owner_of(tmp_path / "work") as owner:
        yield owner


def waiting(owner, tag):
    items = owner.suggestions(tag)
    return {i["photo"] for i in items if i["action"] == "add" and i["present"] is None}


def answer_round(owner, planted, tag, column, purpose="teach"):
    photos = [item["photo"] for item in owner.round(tag, purpose)["items"]]
    said = [(photo, bool(planted.truth[planted.names.index(photo), column])) for photo in photos]
    return owner.answer(tag, said, "check" if purpose == "check" else "seen")


def teach_kites(owner, planted):
    owner.answer("kite", [(photo, True) for photo in planted.names[5:70:6]])
    for _ in range(3):
        answer_round(owner, planted, "kite", 5)


def test_a_few_rounds_teach_a_new_tag(owner, planted):
    teach_kites(owner, planted)
    found, kites = waiting(owner, "kite"), set(planted.names[5::6])
    assert len(found & kites) > 50 and len(found & kites) / len(found) > 0.9


def test_an_export_writes_what_the_page_has_learned(owner, planted, tmp_path):
    before = waiting(owner, "tag0")
    learned = owner.answer("tag0", [(photo, True) for photo in planted.names[5:70:6]])
    assert (
        learned["gained"]["count"] - learned["gained"]["elsewhere"]
        == len(waiting(owner, "tag0") - before)
        > 20
    )
    teach_kites(owner, planted)
    answer_round(owner, planted, "tag1", 1, "check")
    owner.answer("tag2", [(photo, True) for photo in waiting(owner, "tag2")], "bulk")
    shown = {
        (item["photo"], tag["name"])
        for tag in owner.tags()
        for item in owner.suggestions(tag["name"])
        if item["action"] == "add" and item["present"] is not False
    }
    api.export_tables(tmp_path / "work", jsonl=tmp_path / "out.jsonl", changes="additions")
    rows = map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())
    owners = {(planted.names[row], planted.tags[tag]) for row, tag in np.argwhere(planted.given)}
    assert {(row["photo"], tag) for row in rows for tag in row["tags"]} - owners == shown


def test_a_check_leaves_the_suggestions_alone_and_ends_when_they_change(owner, planted):
    before = waiting(owner, "tag1")
    answer_round(owner, planted, "tag1", 1, "check")
    assert owner.round("tag1")["purpose"] == "check"
    check = answer_round(owner, planted, "tag1", 1, "check")["summary"]["check"]
    assert check["settled"] and len(before - waiting(owner, "tag1")) == check["asked"] == 24
    assert owner.round(skip=[tag for tag in planted.tags if tag != "tag1"])["purpose"] == "end"
    assert answer_round(owner, planted, "tag1", 1)["summary"]["check"] is None


def test_a_check_with_many_wrong_ones_settles_nothing(owner):
    for _ in range(2):
        photos = [item["photo"] for item in owner.round("tag1", "check")["items"]]
        reply = owner.answer("tag1", [(p, at > 3) for at, p in enumerate(photos)], "check")
    assert not reply["summary"]["check"]["settled"]
    assert owner.round("tag1")["purpose"] == "teach"


@pytest.mark.parametrize("ruling", [Ruling("tag1", "never"), Ruling("tag1", "kind", "place")])
def test_a_ruling_holds_at_once_and_in_the_table(owner, tmp_path, ruling):
    before = waiting(owner, "tag1")
    owner.rule(ruling, True)
    assert before and not waiting(owner, "tag1")
    owner.reviewer.close()
    actions = {row["action"] for row in read_table(tmp_path / "work") if row["tag"] == "tag1"}
    assert actions == {"keep"}
    owner.rule(ruling, False)
    owner.reviewer.close()
    assert waiting(owner, "tag1") == before


def test_answers_decide_tags_that_are_never_learned(tmp_path):
    photos = drawn.library(tmp_path / "photos")
    drawn.photo(photos / "odd.jpg", flat=["blurry", "rare"])
    (tmp_path / "deny.txt").write_text("private\nblurry\n")
    api.run(photos, tmp_path / "work", deny=tmp_path / "deny.txt")
    with owner_of(tmp_path / "work") as owner:
        owner.answer("Blurry", [("odd.jpg", False)])
        typed = owner.answer("private", [(f"scene00{n}.jpg", True) for n in range(1, 10)])
        assert typed["summary"]["barred"] and not typed["summary"]["add"]
        assert owner.export("sidecars", "reviewed")["files"] == 10
    assert "private" in (photos / "scene001.jpg.xmp").read_text()
    api.run(None, tmp_path / "work")
    kept = [row["tag"] for row in read_table(tmp_path / "work") if row["photo"] == "odd.jpg"]
    assert "rare" in kept and "blurry" not in kept


def test_a_method_that_gives_no_chances_is_reviewed_without_learning(sample_work):
    api.run(None, sample_work, method="tagvote", rule="top")
    with owner_of(sample_work) as owner:
        chosen = owner.round()
        tag, photos = chosen["summary"]["name"], {item["photo"] for item in chosen["items"]}
        before = waiting(owner, tag)
        owner.answer(tag, [(photo, False) for photo in photos])
        assert len(photos) == 12 and waiting(owner, tag) == before - photos
