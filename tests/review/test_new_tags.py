"""Answers on tags that the scorer left alone or never saw, with a model that reads their names."""

import numpy as np
import pytest

from retag import api
from retag.system.vectors import unit_rows
from retag.system.windows import encode_windows, window_masks
from retag.workdir.artifacts.features import Features
from retag.workdir.history.rulings import Ruling
from tests.helpers import read_scores, read_table
from tests.review.owner import Refused, owner_of
from tests.world import World


@pytest.fixture
def world(tmp_path, meanings, retag):
    world = World(tmp_path)
    for word in ("dog", "cat", "tent", "tram", "thief"):
        world.coin(word)
    world.coin("iceland", "place")
    world.coin("d40", "equipment")
    world.coin("minka", "person")
    world.coin("people")
    meanings(world.words)
    world.dogs, world.cats = world.shoot(30, "dog", ["dog"]), world.shoot(30, "cat")
    world.tents = world.shoot(30, "tent", ["tent"])
    world.people = world.shoot(12, "people")
    world.tags += [
        (p, tag) for p in world.tents[:2] + world.dogs[:1] for tag in ("iceland", "d40", "tram")
    ]
    retag("run", *world.save(), "--work", world.work, "--min-uses", 5)
    return world


@pytest.fixture
def owner(world):
    with owner_of(world.work) as owner:
        yield owner


def test_answers_neither_doubt_nor_spread_what_is_no_subject(world, owner):
    for tag in ("iceland", "d40", "tram"):
        kept = owner.answer(tag, [(world.tents[0], True)])["summary"]
        assert (kept["add"], kept["remove"], kept["visible"]) == (0, 0, False)
    for tag in ("iceland", "d40", "thief"):
        typed = owner.answer(tag, [(photo, True) for photo in world.cats[:12]])["summary"]
        assert (typed["add"], typed["remove"]) == (0, 0) and typed["kind"] != "subject", tag
    taught = owner.answer("tram", [(photo, True) for photo in world.cats[:12]])["summary"]
    assert taught["add"] and not taught["remove"]
    with pytest.raises(Refused, match=r"400 .*too rare"):
        owner.rule(Ruling("tent", "same", "tram"), True)
    with pytest.raises(Refused, match=r"400 .*judges a person"):
        owner.rule(Ruling("thief", "kind", "subject"), True)

    shown = {item["photo"] for item in owner.suggestions("tram") if item["action"] == "add"}
    api.run(None, world.work)
    assert world.changed("tram") == shown and world.changed("thief") == set(world.cats[:12])


def test_a_new_name_of_a_person_is_learned_only_from_alike_photos_without_people(world, owner):
    for photos in (world.people[:6], world.cats[:2] + world.dogs[:2] + world.tents[:2]):
        reply = owner.answer("Minka", [(photo, True) for photo in photos])
        assert (reply["summary"]["kind"], reply["summary"]["add"]) == ("person", 0)
        owner.post("undo", step=reply["step"])
    owner.answer("Minka", [(photo, True) for photo in world.cats[:12]])
    shown = {item["photo"] for item in owner.suggestions("Minka")}
    api.run(None, world.work)
    assert set(world.cats[:12]) < world.changed("Minka") == shown <= set(world.cats)


def test_a_new_tag_is_one_tag_under_any_spelling_and_changes_no_other(world, owner, retag):
    scores = read_scores(world.work)[2]
    owner.post("undo", step=owner.answer("CAT", [(world.cats[0], True)])["step"])
    owner.answer("Animals|cat", [(photo, True) for photo in world.cats[:6]])
    owner.answer("cat", [(world.cats[0], False), (world.cats[6], False)])
    assert [tag["name"] for tag in owner.tags()] == ["dog", "tent", "cat"]
    shown = {item["photo"] for item in owner.suggestions("cat") if item["present"] is not False}
    api.run(None, world.work)
    rows = [row for row in read_table(world.work) if "cat" in row["tag"].lower()]
    assert {(row["photo"], row["path"]) for row in rows} == {(p, "Animals|cat") for p in shown}
    assert len(shown) > 15 and shown.isdisjoint(world.cats[0:7:6])
    assert (read_scores(world.work)[2][:, :2] == scores).all()

    world.photos, world.tags = {}, []
    cats, _ = world.shoot(10, "cat"), world.shoot(10, "dog")
    retag("predict", *world.save("new"), "--work", world.work, "--out", world.root / "out")
    assert set(cats) >= world.changed("cat", work=world.root / "out") != set()


def test_find_puts_rare_keywords_and_file_names_first(world, owner):
    page = owner.client
    for words, photos in {"d40": world.tents[:2] + world.dogs[:1], "0031": world.cats[1:2]}.items():
        found = page.get("/api/search", query_string={"words": words}).json
        assert {item["photo"] for item in found["items"][: found["named"]]} == set(photos)


def test_a_tag_is_seen_in_the_window_that_fits_its_name(world, owner, monkeypatch):
    wholes = unit_rows(np.float32(list(world.photos.values())))
    windows, with_dog = wholes[:, None].repeat(len(window_masks(14)), 1), 20
    windows[with_dog, window_masks(14)[:, 13]] += world.words["dog"]  # the top right corner
    monkeypatch.setattr(Features, "windows", lambda _: encode_windows(windows, wholes))
    page = owner.client

    def where(photo):
        return page.get("/api/why", query_string={"photo": photo, "tag": "dog"}).json["where"]

    assert where(world.dogs[with_dog]) == [0.714, 0, 1, 0.286] and where(world.dogs[0]) is None
