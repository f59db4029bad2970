"""No answer is lost or invented, whatever keys, tabs and servers do."""

import time

import pytest
from selenium.webdriver import ActionChains, Keys

from retag import api
from retag.workdir.history.verdicts import read_log
from tests.helpers import wait_until

TAG = "=clouds()"
LIST = "view=list&tag=%3Dclouds()"


def test_a_held_key_acts_once_and_an_undo_can_be_redone(page):
    page.open(LIST)
    photos = page.cards()
    page.hold("a")
    assert list(page.saved()) == [(photos[0], TAG)]
    page.press("a", "a")
    page.hold("u")
    page.shows("#notice", "Undid")
    assert len(page.saved()) == 2
    page.press("u", shift=True)
    page.shows("#notice", "Brought back")
    assert len(page.saved()) == 3


def test_a_stale_tab_overwrites_nothing_and_its_undo_takes_no_other_answer(page):
    page.open(LIST)
    photos = page.cards()
    page.press("a")
    page.all("#threshold")[0].send_keys(Keys.HOME)
    page.shows("#lists", "Answered 1")
    page.stop_polling()
    page.server.owner.answer(TAG, [(photos[1], False)])
    page.click("#accept-all")
    page.shows("#refusal", "Not saved")
    page.shows("#suggestions .absent img", photos[1])
    page.press("u")
    page.shows("#notice", "nothing to undo")
    assert page.saved() == {(photos[0], TAG): True, (photos[1], TAG): False}


def test_each_tab_undoes_its_own_steps_and_shows_the_others(page):
    page.open(LIST)
    photos = page.cards()
    page.press("a")
    page.saved()
    first = page.browser.current_window_handle
    page.browser.switch_to.new_window("tab")
    page.open(LIST)
    other = page.cards()[0]
    page.press("u", "r")
    assert len(page.saved()) == 2
    page.browser.close()
    page.browser.switch_to.window(first)
    page.shows("#lists", "Answered 2")
    page.press("u")
    assert page.saved() == {(other, TAG): False} and other != photos[0]


def test_what_a_new_run_withdrew_is_not_accepted(page, library):
    page.open(LIST)
    before = page.cards()
    page.stop_polling()
    page.all("#threshold")[0].send_keys(Keys.HOME)
    api.run(None, library[1], confidence=0.95)
    page.click("#accept-all")
    page.shows("#refusal", "no longer suggested")
    page.shows("#notice", "new run")
    wait_until(lambda: len(page.texts("#suggestions .card")) < len(before))
    assert not page.saved()


def test_an_answer_waits_visibly_for_a_server_that_is_down(page):
    page.open(LIST)
    photos = page.cards()
    page.press("a")
    page.saved()
    page.press(" ")
    wait_until(lambda: page.script("return document.querySelector('#zoom img').naturalWidth"))
    page.server.stop()
    page.press("r")
    page.shows("#trouble", "Not saved yet: 1 change")
    page.press("u")
    time.sleep(1)
    on_top = """const banner = document.getElementById("trouble");
        const box = banner.getBoundingClientRect();
        banner.style.pointerEvents = "auto";
        return document.elementFromPoint(box.x + 20, box.y + 10) === banner"""
    assert page.script(on_top) and not page.texts("#suggestions .absent")
    page.press(Keys.ESCAPE)
    page.click("#tags a:not([aria-current])")
    page.server.start()
    assert page.saved() == {(photos[0], TAG): True, (photos[1], TAG): False}
    page.cards()
    assert page.texts("#tag") != [TAG] and not page.texts("#trouble")


def test_an_answer_does_not_look_saved_while_the_server_is_suspended(page):
    page.open(LIST)
    photo = page.cards()[0]
    page.server.awake.clear()
    page.press("a")
    page.shows("#trouble", "Not saved yet")
    assert page.texts("#suggestions .pending img") == [photo]
    assert not page.texts("#suggestions .present")
    page.server.awake.set()
    page.shows("#suggestions .present img", photo)


def test_a_key_meant_for_another_place_answers_nothing(page):
    page.open(LIST)
    page.cards()
    page.server.awake.clear()
    page.press("j")
    time.sleep(0.4)
    page.press("a")
    page.server.awake.set()
    page.cards()
    page.press("/", "clouds", Keys.ENTER, Keys.ENTER)
    page.shows("#tag", TAG)
    page.cards()
    page.press(Keys.ENTER)
    page.click("#why .alike button")
    page.shows("#zoom img")
    page.press("a", "r", Keys.ESCAPE)
    page.resize(1400, 400)
    wait_until(lambda: not page.texts("#zoom img"))
    page.script(
        "const list = document.getElementById('suggestions');"
        "list.append(Object.assign(document.createElement('div'), {style: 'height: 2000px'}));"
        "list.scrollTop = 1500"
    )
    page.press("a")
    page.shows("#notice", "not on the screen")
    assert not page.saved()


def test_neither_a_double_click_nor_a_key_past_the_end_changes_an_answer(page, library):
    page.open("view=find&words=scene00&tag=kite")
    photos = page.cards()
    ActionChains(page.browser, duration=0).double_click(page.all(".card .yes")[0]).perform()
    page.press(*[Keys.DOWN] * len(photos))
    wait_until(lambda: page.script("return document.querySelector('.current img').naturalWidth"))
    page.press("a", "r", "r")
    assert page.saved() == {(photos[0], "kite"): True, (photos[-1], "kite"): True}
    assert len(read_log(library[1])) == 2


def test_a_round_is_not_confirmed_for_photos_that_were_not_shown(page, library):
    page.resize(1400, 330)
    page.open("view=teach")
    photos = page.cards(0.85)
    page.press("c")
    page.shows("#notice", "not on the screen")
    assert not page.saved()

    (library[0] / photos[3]).unlink()
    page.resize(1400, 900)
    page.browser.refresh()
    page.shows("#round img", f"{photos[3]} cannot be shown: ")
    page.press("c")
    wait_until(lambda: {photo for photo, _ in page.saved()} == set(photos) - {photos[3]})


def test_undoing_an_answer_in_bulk_leaves_the_cursor_where_it_was(page):
    page.open(LIST)
    photos = page.cards()
    page.press(Keys.RIGHT)
    page.all("#threshold")[0].send_keys(Keys.HOME)
    page.click("#reject-all")
    assert len(page.saved()) >= len(photos)
    page.press("u")
    page.shows("#lists", "Answered 0")
    assert page.texts("#suggestions .current img") == [photos[1]]


def test_on_a_removal_r_removes_and_the_reasons_are_against_the_tag(page):
    owner = page.server.owner
    tag = max(owner.tags(), key=lambda tag: tag["remove"])["name"]
    page.open(f"view=list&list=remove&tag={tag.replace('+', '%2B')}")
    photo = page.cards()[0]
    page.shows("#why h2", "Looks like these without")
    page.press("r")
    assert page.saved() == {(photo, tag): False}


@pytest.mark.parametrize(("view", "box"), [(LIST, "search"), ("view=suspects", "words")])
def test_letters_after_a_slash_reach_the_box_while_an_earlier_key_waits(page, view, box):
    page.open(view)
    page.look_at("section:not([hidden]) img")
    wait = "import('/static/parts/dom.js').then((dom) => void dom.whenReady(() => false, () => {}))"
    page.script(f"return {wait}")
    page.press("/", "a starx", Keys.BACKSPACE, "s")
    wait_until(lambda: page.script(f"return document.getElementById('{box}').value") == "a stars")
    assert not page.saved()


def test_the_search_puts_a_beginning_first_and_knows_tags_outside_the_vocabulary(page):
    page.server.owner.answer("streetart", [(f"scene0{n}.jpg", True) for n in range(10, 40)])
    page.open(LIST)
    page.cards()
    page.press("/", "tre")
    assert page.texts("#tags .name") == ["trees", "streetart"]
    page.press(Keys.ESCAPE, "/", "kite", Keys.ENTER)
    page.shows("#found .end", "kite")
