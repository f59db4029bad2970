"""The guide from its first round to the export, and keys that are quick or follow the mouse."""

import csv
from datetime import datetime

from selenium.webdriver import Keys

from retag import api
from tests import drawn
from tests.helpers import SAMPLE, wait_until

TAG = "=clouds()"
LIST = "view=list&tag=%3Dclouds()"


def test_the_guide_settles_a_tag_within_eight_rounds_and_ends_within_forty(page):
    named = {"clouds": TAG, "stars": "<b>stars</b>"}
    with (SAMPLE / "truth.csv").open(newline="") as lines:
        rows = list(csv.reader(lines))[1:]
    truth = {(p.split("/")[-1], named.get(t, t)) for p, tags in rows for t in tags.split(", ")}
    page.open("view=teach")
    page.shows("#journey", "rounds left")
    settled_after = []
    for done in range(41):
        wait_until(lambda: page.texts("#round .card") or page.texts("#round .end .primary"))
        if page.texts("#question") == ["You are done"]:
            break
        page.cards(0)
        wait_until(lambda: page.script("return [...document.images].every((e) => e.complete)"))
        cards = [card.get_attribute("aria-label") for card in page.all("#round .card")]
        cells = [(card.split(". ")[0], card.split("“")[1].split("”")[0]) for card in cards]
        page.press(*("a" if cell in truth else "r" for cell in cells), "c")
        wait_until(lambda: all(cell in page.saved() for cell in cells))  # noqa: B023
        assert all(page.saved()[cell] == (cell in truth) for cell in cells[::4])
        settled_after += [done + 1] * ("settled" in page.texts("#tags small"))
    assert settled_after[0] <= 8 and done < 40
    page.click("#round .end .primary")
    page.shows("#write", "Write")


def test_every_screen_the_report_and_the_commands_give_the_same_counts(page, retag, library):
    page.server.owner.answer(TAG, [("scene001.jpg", False), ("scene002.jpg", True)])
    assert api.export_xmp(library[1]).unreviewed  # what is exported is no longer to add
    printed = retag("run", "--work", library[1]).stdout
    summary = api.summary(library[1])
    added, removed = f"{summary.added:,}", f"{summary.removed:,}"
    assert summary.added and summary.removed
    assert f"{added} tags to add and {removed} to remove" in printed
    opening = retag("suspects", "--work", library[1]).stdout.splitlines()[0]
    assert f" {added} " in opening and f" {removed} " in opening
    report = api.report(library[1]).read_text()
    assert f'"add">{added}</dd>' in report and f'"remove">{removed}</dd>' in report
    page.open()
    page.shows("#findings h2", f"{added} tags could be added")
    page.shows("#findings h2", f"{removed} of your tags look wrong")
    page.click("#findings a")
    page.shows("#suspect-count", f"{removed} likely")
    page.press("4")
    page.shows("#progress", f"{added} to add, {removed} to remove")
    page.press("9")
    page.click("#changes [value=all]")
    page.shows("#kinds [value=unreviewed]", f"+{added} ")


def test_a_reload_keeps_a_rounds_marks(page):
    page.open("view=teach")
    photos = page.round()
    page.press(*"rrrrraaaaaa", Keys.BACKSPACE)
    page.shows("#confirm", "6 yes, 5 no")
    page.browser.refresh()
    page.shows("#confirm", "6 yes, 5 no")
    assert page.round() == photos


def test_quick_keys_count_in_the_large_view_and_backspace_goes_back(page):
    page.open(LIST)
    photos = page.cards()
    page.press(" ", "a", "r", "a", Keys.BACKSPACE)
    wait_until(lambda: page.saved() == {(photos[0], TAG): True, (photos[1], TAG): False})
    page.press(Keys.ESCAPE, "6")
    page.shows("#photo-tags .current")
    page.press(Keys.RIGHT, "a")
    wait_until(lambda: "scene002.jpg" in {photo for photo, _ in page.saved()})


def test_a_filed_keyword_is_one_thing_and_keys_follow_the_mouse(page, library):
    drawn.photo(
        library[0] / "0.jpg", flat=["beach", "dog", "sea"], exif=drawn.exif(datetime(2020, 7, 1))
    )
    api.run(None, library[1])
    page.open("view=photos&photo=0.jpg")
    page.shows("#photo-date", "2020")
    page.shows("#photo-tags b", "dog")
    page.press("t", "Animals|dog", Keys.ENTER, Keys.ESCAPE)
    page.shows("#photo-tags .current.present b", "dog")
    page.press("r")
    wait_until(lambda: page.saved() == {("0.jpg", "dog"): False})
    page.click("#photo-tags b", page.texts("#photo-tags b").index("beach"))
    page.press("a", "t", " | ", Keys.ENTER)
    wait_until(lambda: page.saved().get(("0.jpg", "beach")))
    assert not page.script("return document.getElementById('one-more').validity.valid")

    page.server.owner.answer("Toys|kite", [("scene001.jpg", True)])
    page.open("view=answers")
    page.shows("#answer-count", "3 answers")
    page.cards()
    page.press("r")
    wait_until(lambda: page.saved()["scene001.jpg", "Toys|kite"] is False)
    page.shows("#steps .entry", "1 no for “Toys|kite”")
    assert len(page.texts("#answered .card")) == 3


def test_find_drops_the_name_for_other_words_and_keeps_it_for_likeness(page):
    name = "return document.getElementById('new-tag').value"
    page.open("view=find&words=scene00&tag=Oma")
    page.cards()
    page.press("a")
    page.shows("#found .present")
    assert page.script("return document.querySelector('#known-tags [value=Oma]')")
    page.press("m")
    page.shows("#found-count", "most alike")
    assert page.script(name) == "Oma"
    page.press("/", "scene01", Keys.ENTER)
    page.shows("#found-count", "10 photos")
    assert page.script(name) == "" and not page.texts("#found .card .yes")
