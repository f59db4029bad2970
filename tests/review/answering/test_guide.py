"""The guide comes to an end, and what it says on the way is true."""

from contextlib import closing

import pytest

from retag import api
from retag.review.answering import guide
from retag.review.answering.saving import Answer
from retag.review.reviewer import Reviewer
from retag.review.state.tag_state import could_settle
from retag.workdir.work import Work
from tests.helpers import Planted, subjects

PHOTOS = 600


@pytest.fixture
def owner(tmp_path):
    """Gives a reviewer, and a function that answers a round truthfully."""
    features, truth, given = subjects(PHOTOS, noise=3)
    names = [f"p{row:05}.jpg" for row in range(PHOTOS)]
    planted = Planted(tmp_path / "source", names, features, truth, given).save()
    files = {"features": planted.source / "features.npz", "tags": planted.source / "owner.csv"}
    api.run(planted.source, tmp_path / "work", classes=False, **files)

    def confirm(chosen):
        cells = [(item["photo"], item["tag"]) for item in chosen["items"]]
        said = [Answer(p, t, bool(truth[names.index(p), planted.tags.index(t)])) for p, t in cells]
        return reviewer.save(said, least=chosen["least"])

    with closing(Reviewer(Work.reading(tmp_path / "work"))) as reviewer:
        yield reviewer, confirm


def open_changes(reviewer):
    items = (i for tag in reviewer.overview()["tags"] for i in reviewer.suggestions(tag["name"]))
    return {(i["photo"], i["tag"], i["action"]) for i in items if i["present"] is None}


def settled(reviewer):
    return {tag["name"] for tag in reviewer.overview()["tags"] if tag["settled"]}


def test_it_ends_asks_no_settled_tag_again_and_counts_what_changed_on_all_tags(owner):
    reviewer, confirm = owner
    done, elsewhere = set(), 0
    while (chosen := reviewer.round())["purpose"] != "end":
        assert chosen["done"] + chosen["left"] <= guide.SITTING
        asked = {(item["photo"], item["tag"]) for item in chosen["items"]}
        assert not {tag for _, tag in asked} & done
        before, reply, after = open_changes(reviewer), confirm(chosen), open_changes(reviewer)
        changes = {"gained": after - before, "lost": before - after}
        changes |= {"doubted": after - before, "cleared": before - after}
        for name, cells in changes.items():
            action = "add" if name in ("gained", "lost") else "remove"
            count = sum(cell[2] == action and cell[:2] not in asked for cell in cells)
            assert reply[name]["count"] == count
            elsewhere += reply[name]["elsewhere"]
        assert done <= (done := settled(reviewer))
    assert done and elsewhere and not chosen["items"]

    with closing(Reviewer(Work.reading(reviewer.root))) as later:
        assert settled(later) == done and later.round()["purpose"] == "end"
        assert not later.round(min(done))["items"] and later.round(min(done), "teach")["items"]
        while later.round()["done"]:
            later.undo()
        assert not settled(later)


def test_the_owner_may_go_on_past_the_end(owner, monkeypatch):
    reviewer, confirm = owner
    monkeypatch.setattr(guide, "SITTING", 2)
    for _ in range(2):
        confirm(reviewer.round())
    end = reviewer.round()
    assert end["purpose"] == "end" and end["worth"] > guide.LEAST_WORTH
    confirm(reviewer.round(purpose="more"))
    assert reviewer.round()["left"] == 1


def test_small_tags_are_asked_together(owner, monkeypatch):
    reviewer, confirm = owner
    monkeypatch.setattr(guide, "CANDIDATES", 0)
    chosen = reviewer.round()
    assert chosen["purpose"] == "mixed" and len({item["tag"] for item in chosen["items"]}) > 1
    assert len({item["photo"] for item in chosen["items"]}) == guide.ROUND
    confirm(chosen)
    assert reviewer.undo()["photos"] == [item["photo"] for item in chosen["items"]]


def test_a_check_is_offered_only_while_it_can_settle_its_tag():
    assert not could_settle(0, 0, 24) and could_settle(0, 0, 40)
    assert could_settle(36, 30, 500) and not could_settle(36, 26, 500)
