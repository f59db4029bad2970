"""The guide comes to an end, and what it says on the way is true."""

import pytest

from retag import api
from retag.review import guide
from retag.review.state.tag_state import could_settle
from tests.helpers import Planted, subjects
from tests.review.owner import owner_of

PHOTOS = 600


@pytest.fixture
def guided(tmp_path):
    """Gives an owner, and a function that answers a round truthfully."""
    features, truth, given = subjects(PHOTOS, noise=3)
    names = [f"p{row:05}.jpg" for row in range(PHOTOS)]
    planted = Planted(tmp_path / "source", names, features, truth, given).save()
    files = {"features": planted.source / "features.npz", "tags": planted.source / "owner.csv"}
    api.run(planted.source, tmp_path / "work", classes=False, **files)

    def confirm(chosen):
        cells = [(item["photo"], item["tag"]) for item in chosen["items"]]
        said = [[p, bool(truth[names.index(p), planted.tags.index(t)]), None, t] for p, t in cells]
        return owner.post("answers", answers=said, manner="seen", least=chosen["least"])

    with owner_of(tmp_path / "work") as owner:
        yield owner, confirm


def open_changes(owner):
    items = (i for tag in owner.tags() for i in owner.suggestions(tag["name"]))
    return {(i["photo"], i["tag"], i["action"]) for i in items if i["present"] is None}


def settled(owner):
    return {tag["name"] for tag in owner.tags() if tag["settled"]}


def test_it_ends_asks_no_settled_tag_again_and_counts_what_changed_on_all_tags(guided):
    owner, confirm = guided
    done, elsewhere = set(), 0
    while (chosen := owner.round())["purpose"] != "end":
        assert chosen["done"] + chosen["left"] <= guide.SITTING
        asked = {(item["photo"], item["tag"]) for item in chosen["items"]}
        assert not {tag for _, tag in asked} & done
        before, reply, after = open_changes(owner), confirm(chosen), open_changes(owner)
        changes = {"gained": after - before, "lost": before - after}
        changes |= {"doubted": after - before, "cleared": before - after}
        for name, cells in changes.items():
            action = "add" if name in ("gained", "lost") else "remove"
            count = sum(cell[2] == action and cell[:2] not in asked for cell in cells)
            assert reply[name]["count"] == count
            elsewhere += reply[name]["elsewhere"]
        assert done <= (done := settled(owner))
    assert done and elsewhere and not chosen["items"]

    with owner_of(owner.reviewer.root) as later:
        assert settled(later) == done and later.round()["purpose"] == "end"
        assert not later.round(min(done))["items"] and later.round(min(done), "teach")["items"]
        while later.round()["done"]:
            later.post("undo")
        assert not settled(later)


def test_the_owner_may_go_on_past_the_end(guided, monkeypatch):
    owner, confirm = guided
    monkeypatch.setattr(guide, "SITTING", 2)
    for _ in range(2):
        confirm(owner.round())
    end = owner.round()
    assert end["purpose"] == "end" and end["worth"] > guide.LEAST_WORTH
    confirm(owner.round(purpose="more"))
    assert owner.round()["left"] == 1


def test_small_tags_are_asked_together(guided, monkeypatch):
    owner, confirm = guided
    monkeypatch.setattr(guide, "CANDIDATES", 0)
    chosen = owner.round()
    assert chosen["purpose"] == "mixed" and len({item["tag"] for item in chosen["items"]}) > 1
    assert len({item["photo"] for item in chosen["items"]}) == guide.ROUND
    confirm(chosen)
    assert owner.post("undo")["photos"] == [item["photo"] for item in chosen["items"]]


def test_a_check_is_offered_only_while_it_can_settle_its_tag():
    assert not could_settle(0, 0, 24) and could_settle(0, 0, 40)
    assert could_settle(36, 30, 500) and not could_settle(36, 26, 500)
