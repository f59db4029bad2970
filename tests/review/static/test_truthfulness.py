"""A button does what it shows, a key acts on what is in view, and what is found can be reached."""

from selenium.webdriver import Keys

from retag import api
from retag.workdir.history.rulings import Ruling, list_rulings
from tests.helpers import wait_until

TAG = "=clouds()"
LIST = "view=list&tag=%3Dclouds()"
SCENES = [f"scene{number:03}.jpg" for number in range(1, 321)]


def test_yes_under_a_photo_keeps_it_in_the_round_and_cannot_tell_spoils_no_check(page):
    tag = max(page.server.owner.tags(), key=lambda tag: tag["add"])["name"]
    page.open(f"view=teach&tag={tag}&purpose=check")
    photos = page.round()
    page.click("#round .card .yes")
    page.shows("#confirm", "12 yes, 0 no")
    page.press(*[Keys.BACKSPACE, Keys.RIGHT] * 5, "c")
    page.shows("#lesson", "7 of 7 drawn at random")
    assert not set(page.round()) & set(photos)


def test_undo_leaves_another_tabs_ruling_alone(page, library):
    page.open(LIST)
    page.cards()
    page.click("#list-about .kinds button", 1)
    page.shows("#notice", "names a place")
    page.server.owner.rule(Ruling(TAG, "kind", "event"), True)
    page.press("u")
    page.shows("#notice", "Undid")
    assert list_rulings(library[1]) == [Ruling(TAG, "kind", "event")]


def test_the_slider_counts_what_was_learned_since_the_list_was_made(page):
    owner = page.server.owner
    owner.answer("kite", [("scene001.jpg", True)])
    page.open("view=list&list=add&tag=kite")
    page.shows("#suggestions .end", "Nothing to add")
    for tag in (TAG, "trees"):
        have = [item["photo"] for item in owner.suggestions(tag) if item["action"] == "add"]
        owner.answer("kite", [(photo, True) for photo in have[:25]])
        count = owner.summary("kite")["add"]
        page.shows("#lists", f"To add {count}")
        page.all("#threshold")[0].send_keys(Keys.HOME)
        assert count and page.texts("#accept-all") == [f"Add {count}"]
        assert not page.texts("#suggestions .end")


def test_keys_in_photos_answer_only_lines_in_the_window(page):
    for number in range(20):
        page.server.owner.answer(f"tag {number}", [("scene001.jpg", False)])
    page.resize(1400, 420)
    page.open("view=photos&photo=scene001.jpg")
    page.shows("#photo-tags .current")
    page.look_at("#photo img")
    page.script("document.querySelector('#photos aside').scrollTop = 1000")
    page.press("a")
    page.shows("#notice", "not on the screen")
    assert not any(page.saved().values())
    page.press(*"a" * 15)
    assert sum(page.saved().values()) == 15


def test_a_withdrawal_among_many_answers_moves_nothing_and_all_steps_can_be_listed(page):
    owner = page.server.owner
    for tag in (TAG, "trees"):
        owner.answer(tag, [(photo, False) for photo in SCENES[40:]])
    for photo in SCENES[:41]:
        owner.answer("kite", [(photo, False)])
    page.open("view=answers")
    photos = page.cards()
    page.shows("#answered .end", "Show 1 more")
    page.press(Keys.RIGHT, Keys.RIGHT, Keys.BACKSPACE)
    page.shows("#answer-count", "600 answers")
    page.press("a")
    assert page.saved()[photos[2], "kite"] is True and page.cards()[:9] == photos[:9]
    page.shows("#steps .entry", "1 yes")
    assert page.texts("#steps time")[0] and page.texts("#steps img")[0] == photos[2]
    page.click("#steps > button")
    wait_until(lambda: len(page.texts("#steps .entry")) == 45)


def test_find_goes_on_opens_a_photo_and_keeps_the_tags_name_on_going_back(page):
    page.open("view=find&words=scene")
    page.shows("#found-count", "120 of")
    assert not page.texts("#found .card .yes")  # the search phrase is no tag
    page.click("#found .end button")
    page.shows("#found-count", "240 of")
    page.press("t", "Oma", Keys.ESCAPE, Keys.HOME)
    photo = page.cards()[0]
    page.click("#found .current .tools button", 2)
    page.shows("#photo img", photo)
    page.browser.back()
    page.cards()
    page.click("#found .card .yes")
    assert page.saved() == {(photo, "Oma"): True}
    page.click("#found .current .tools button", 1)
    page.shows("#found-count", "most alike")


def test_pictures_load_after_an_outage_and_a_renamed_folder(page, library):
    pictures, work = library
    page.open("view=photos")
    page.shows("#photo-tags > *")
    moved = pictures.rename(pictures.with_name("renamed"))
    page.server.stop()
    page.press(*[Keys.RIGHT] * 12)
    page.shows("#trouble")
    page.server.start()
    api.run(moved, work)
    page.shows("#collection", "renamed")
    wait_until(lambda: page.script("return document.querySelector('#photo img').naturalWidth"))


def test_a_run_that_ends_during_a_save_is_shown(page, library):
    page.open(LIST)
    page.cards()
    page.server.awake.clear()
    page.press("a")
    api.run(None, library[1], confidence=0.9)
    page.server.awake.set()
    page.shows("#notice", "new run")
    page.shows("#lists", f"To add {page.server.owner.summary(TAG)['add']}")
