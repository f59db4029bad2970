"""Each view, used as a person would."""

import json
from urllib.parse import quote

import pytest
from selenium.webdriver import Keys

from retag.review.routes import reasons
from retag.review.state.tag_state import TagState
from retag.workdir.history.rulings import Ruling, list_rulings
from retag.workdir.history.verdicts import read_verdicts
from tests.helpers import wait_until

TAG = "=clouds()"
LIST = "view=list&tag=%3Dclouds()"


def test_a_round_is_marked_confirmed_and_undone(page):
    page.open("view=teach&tag=trees")
    photos = page.round()
    [tag] = page.texts("#question em")
    page.press(*"a" * 12)
    page.click("#round .card img", 11)
    page.press(Keys.HOME, "r", Keys.BACKSPACE)
    page.shows("#confirm", "9 yes, 2 no")
    assert not page.saved()
    page.press("c", "c")
    page.shows("#lesson h2", f"Learned “{tag}”")
    marks = {photo: photo not in (photos[0], photos[11]) for photo in photos if photo != photos[1]}
    assert page.saved() == {(photo, tag): yes for photo, yes in marks.items()}

    page.press("u")
    wait_until(lambda: page.texts("#round .card img") == photos)
    page.shows("#confirm", "9 yes, 2 no")
    assert not page.saved()


def test_a_check_settles_a_tag_and_the_rest_is_accepted_without_teaching(page, library):
    owner = page.server.owner
    tag = max(owner.tags(), key=lambda tag: tag["add"])
    page.open(f"view=teach&tag={quote(tag['name'])}&purpose=check")
    for asked, where in ((12, "#lesson"), (24, "#round")):
        page.round()
        page.shows("#question", "Check")
        page.press("c")
        page.shows(where, f"{asked} of {asked} drawn at random")
    page.shows("#round .settled", "and 100% right")
    assert not page.texts("#round .card") + page.texts("#confirm")  # a round would unsettle it

    page.open(f"view=teach&tag={quote(tag['name'])}&purpose=teach")
    page.round()
    page.click("#round .card img")
    assert not page.all("#lesson .accept-rest")[0].is_enabled()
    page.open(f"view=teach&tag={quote(tag['name'])}")
    page.click("#round .accept-rest")
    page.shows("#notice", f"Accepted {tag['add'] - 24} suggestions")
    wait_until(lambda: len(page.saved()) == tag["add"] > 24)
    assert not read_verdicts(library[1], teaching=True)
    page.shows("#round .settled", "No suggestion is left")


def test_rulings_take_one_click_and_are_taken_back(page, library):
    page.open(LIST)
    page.cards()
    page.click("#list-about .never")
    page.shows("#suggestions .end", "never suggested")
    page.press("u")
    page.cards()
    assert not list_rulings(library[1])

    page.click("#list-about .kinds button", 1)
    page.shows("#list-about .kinds [aria-pressed=true]", "place")
    page.all("#list-about .same input")[0].send_keys("<b>stars</b>", Keys.ENTER)
    wanted = [Ruling("<b>stars</b>", "same", TAG), Ruling(TAG, "kind", "place")]
    wait_until(lambda: list_rulings(library[1]) == wanted)
    page.press(Keys.ESCAPE, "8")
    page.shows("#rulings", "“<b>stars</b>” means the same")
    page.press("4")
    page.click("#list-about .member")  # one's own join is taken back, and leaves no other ruling
    wait_until(lambda: list_rulings(library[1]) == wanted[1:])
    page.press("u", "8")
    page.shows("#rulings", "means the same")
    page.click("#rulings button")
    wait_until(lambda: list_rulings(library[1]) == wanted[1:])


def test_answers_survive_a_reload_and_reach_the_export(page, retag, library, tmp_path):
    page.open(LIST)
    photos = page.cards()
    page.shows("#why .alike img")
    page.press("a", "r")
    page.click("#suggestions .card .yes", 2)
    page.shows("#progress", "3 answered")
    page.browser.refresh()
    page.shows("#lists", "Answered 3")
    page.press("u")  # the tab's steps outlive the reload
    page.shows("#lists", "Answered 2")

    retag("export", "--work", library[1], "--jsonl", tmp_path / "o.jsonl", "--changes", "reviewed")
    rows = map(json.loads, (tmp_path / "o.jsonl").read_text().splitlines())
    tags = {row["photo"]: row["tags"] for row in rows}
    assert [TAG in tags[photo] for photo in photos[:3]] == [True, False, False]


def test_photos_like_one_become_a_new_tag_by_keyboard_alone(page):
    page.open("view=photos&photo=scene007.jpg")
    page.shows("#photo img", "scene007.jpg")
    page.press("m")
    found = page.cards()
    assert found[0] == "scene007.jpg"
    page.press("t", "Mein Motiv", Keys.ENTER)
    page.shows("#question em", "Mein Motiv")
    assert page.round() == found[:12]
    page.press("c")
    page.shows("#tags .name", "Mein Motiv")
    assert page.saved() == {(photo, "Mein Motiv"): True for photo in found[:12]}


def test_a_tag_is_typed_on_a_photo_then_found_and_corrected(page):
    page.open("view=photos")
    page.shows("#photo img", "scene001.jpg")
    page.press(Keys.RIGHT, "t", "<i>Oma</i>", Keys.ENTER)
    page.shows("#photo-tags .present b", "<i>Oma</i>")
    page.press(Keys.ESCAPE, "8")
    page.shows("#answer-count", "1 answer")
    page.press("/", "nothing")
    page.shows("#answered .end", "No answer matches")
    page.press(Keys.ESCAPE, "/", "oma 002", Keys.ESCAPE)
    wait_until(lambda: page.cards() == ["scene002.jpg"])
    page.press("r")
    assert page.saved() == {("scene002.jpg", "<i>Oma</i>"): False}
    page.shows("#steps .entry", "1 no")
    page.click("#steps button")
    page.shows("#steps button", "Bring back")
    assert page.saved() == {("scene002.jpg", "<i>Oma</i>"): True}


VIEWS = {
    "view=start": "#findings .finding",
    "view=suspects": "#choices button",
    "view=keywords": ".proposal",
    "view=teach": "#round .card",
    LIST: "#suggestions .card",
    "view=find&words=scene00": "#found .card",
    "view=photos": "#photo-tags > *",
    "view=answers": "#steps",
    "view=export": "#keyword-rows td",
}


CUT_OFF = """const texts = "h1, .name, .caption > *, #choices button, .scroller";
    return [...document.querySelectorAll(texts)]
    .filter((e) => e.checkVisibility() && e.scrollWidth > e.clientWidth + 1 && e.clientWidth)
    .map((e) => e.textContent)"""


def test_every_control_has_a_name_and_no_view_cuts_anything_off(page):
    page.server.owner.answer("Schwarzschnabelsturmtaucherkolonie" * 2, [("scene001.jpg", True)])
    for address, ready in VIEWS.items():
        page.resize(1400, 900)
        page.open(address)
        page.shows(ready)
        nodes = page.browser.execute_cdp_cmd("Accessibility.getFullAXTree", {})["nodes"]
        roles = {"button", "link", "textbox", "searchbox", "combobox", "slider", "radio", "image"}
        controls = [node for node in nodes if node.get("role", {}).get("value") in roles]
        assert controls and all(node["name"]["value"] for node in controls), address
        for width in (1280, 390):
            page.resize(width, 800)
            assert page.script("return document.documentElement.scrollWidth") == width, address
            assert not page.script(CUT_OFF), address


@pytest.mark.parametrize("width", [390, 850])
def test_the_reasons_can_be_opened_in_a_narrow_window(page, width):
    page.resize(width, 800)
    page.open(LIST)
    page.cards()
    assert not page.texts("#why")
    page.click("#list .opens-right")
    page.shows("#why h2", "Looks like these")


def test_the_part_where_a_tag_was_seen_is_framed(page, monkeypatch):
    monkeypatch.setattr(TagState, "reason", "name")
    monkeypatch.setattr(reasons, "_where_seen", lambda *_: [0.5, 0.25, 1, 0.75])
    shares = """const [photo, mark] = [...arguments].map((e) => e.getBoundingClientRect());
        return [(mark.x - photo.x) / photo.width, (mark.bottom - photo.y) / photo.height]"""
    for address, panel in ((LIST, "#why"), ("view=suspects&queue=missing", "#suspect")):
        page.open(address)
        page.shows(f"{panel} .window")
        parts = page.all(f"{panel} .frame :is(img, .window)")
        assert page.script(shares, *parts) == pytest.approx([0.5, 0.75], abs=0.01)
