"""The views of the whole library: Start, Suspects, Keywords and Export."""

import os
import threading

import numpy as np
import pytest
from selenium.webdriver import Keys

from retag import api
from retag.workdir.history.tidy_steps import read_declined, read_steps
from tests import drawn
from tests.drawn import contents
from tests.helpers import subjects, wait_until, write_rows

TAG = "=clouds()"
LIST = "view=list&tag=%3Dclouds()"


def suspect(page):
    """The photo of the suspect and the tags in its question, once a person has had a look."""
    page.look_at("#suspect img")
    return page.texts("#suspect img")[0], page.texts("#suspect-question b")


def test_the_first_view_counts_what_was_found_and_leads_to_the_suspects(page):
    additions = sum(tag["add"] for tag in page.server.owner.tags())
    page.open()
    page.shows("#findings h2", f"{additions:,} tags could be added")
    page.shows("#findings h2", "of your tags look wrong")
    page.click("#next-step button")
    photo, (given, *_) = suspect(page)
    page.hold("r")
    assert page.saved()[photo, given] is False and len({p for p, _ in page.saved()}) == 1
    page.press("u")
    page.shows("#suspect img", photo)
    assert suspect(page)[0] == photo
    page.press("a")
    assert page.saved()[photo, given] is True
    skipped = suspect(page)
    page.press("j")
    assert suspect(page) != skipped and (skipped[0], skipped[1][0]) not in page.saved()


def test_a_swap_takes_one_key_and_a_rejected_rival_offers_the_next(page, tmp_path):
    features, truth, _ = subjects(90, noise=0.5, seed=1)
    names, classes = [f"p{row}.jpg" for row in range(90)], [f"c{tag}" for tag in truth.argmax(1)]
    classes[0], classes[6] = "c3", "c4"
    for name in names:
        drawn.photo(tmp_path / "set" / name)
    np.savez(tmp_path / "f.npz", photos=names, features=features)
    table = write_rows(tmp_path / "t.csv", [("photo", "label"), *zip(names, classes, strict=True)])
    api.run(tmp_path / "set", tmp_path / "classes", tags=table, features=tmp_path / "f.npz")
    page.server.stop()
    page.server.work = tmp_path / "classes"
    page.server.start()

    page.open("view=suspects")
    first, (given, rival) = suspect(page)
    page.press("s")
    assert page.saved() == {(first, given): False, (first, rival): True}
    second, (given, rival) = suspect(page)
    page.press("r")
    page.shows("#suspect-question", "Then")
    photo, [next_rival] = suspect(page)
    assert {first, second} == {"p0.jpg", "p6.jpg"} and photo == second
    page.press("a")
    said = {tag: present for (photo, tag), present in page.saved().items() if photo == second}
    assert said == {given: False, rival: False, next_rival: True}

    page.press("9")
    page.click("#changes [value=reviewed]")
    page.shows("#write", "Write 90 sidecars")
    page.click("#files summary")  # which get their class from the table
    wait_until(lambda: len(page.texts("#files tr")) == 88)


def test_proposals_are_accepted_and_refused_and_any_keyword_is_renamed(page, library):
    pictures, work = library
    for number, word in enumerate(["tree", "Trees"]):
        drawn.photo(pictures / f"more{number}.jpg", flat=[word])
    api.run(None, work)
    page.open("view=keywords")
    page.shows(".proposal", "merge into trees")
    accepted, refused = page.texts(".proposal > p > b")[:2]
    assert page.texts(".proposal img")
    page.press("a", "r", "/", "clouds", Keys.ESCAPE, "e")
    wait_until(lambda: page.script("return document.activeElement.matches('.proposal input')"))
    page.press("<i>Wolken</i>", Keys.ENTER)
    page.shows("#apply", "Make 2 changes, refuse 1")
    assert not read_steps(work)
    page.press("c")
    page.shows("#notice", "Saved 2 changes")
    assert read_steps(work)[0].keywords == {accepted: "trees", TAG: "<i>Wolken</i>"}
    assert {keyword for keyword, _ in read_declined(work)} == {refused.lower()}
    page.press("4")
    page.shows("#tags .name", "<i>Wolken</i>")

    page.stop_polling()
    api.tidy_keywords(work, [("trees", "rename", "Bäume")])
    page.press("u")
    page.shows("#refusal", "changed again since")
    assert len(read_steps(work)) == 2


def test_a_keyword_is_split_and_a_rename_onto_another_is_called_a_merge(page, library):
    pictures, work = library
    for number, word in enumerate(["sun and sand", "Shore", "coast"]):
        drawn.photo(pictures / f"more{number}.jpg", flat=[word])
    api.run(None, work)
    page.open("view=keywords")
    page.shows("#keyword-lists", "All keywords")

    def change(keyword, action, into):
        page.press("/", keyword, Keys.ESCAPE, "e")
        wait_until(lambda: page.script("return document.activeElement.matches('.proposal input')"))
        page.script(f"document.querySelector('.proposal select').value = '{action}'")
        page.press(into, Keys.ENTER)

    change("coast", "rename", "shore")
    page.shows(".proposal .change", "merge into Shore")
    change("sun and sand", "split", "sun; sand")
    page.press("c")
    page.shows("#tidy-note", "Saved 2 changes to keywords, on 2 photos")
    assert read_steps(work)[0].splits == {"sun and sand": ["sun", "sand"]}


def test_an_export_shows_its_counts_and_is_written_retracted_and_undone(page, library):
    before = contents(library[0])
    page.open(LIST)
    photo = page.cards()[0]
    page.press("a", "9")
    page.shows("#export-state", "Not exported yet")
    page.click("#changes [value=additions]")
    count = sum(tag["add"] for tag in page.server.owner.tags())
    page.shows("#write", f"with {count:,} unreviewed keywords")
    page.click("#kinds [value=accepted]")
    assert page.texts("#keyword-rows td") == [photo, f"+ {TAG}", "accepted"]

    page.browser.refresh()
    page.shows("#write", f"with {count:,} unreviewed keywords")
    assert contents(library[0]) == before
    page.click("#write")
    page.shows("#export-state", "Wrote")
    assert TAG in (library[0] / f"{photo}.xmp").read_text() and not page.texts("#unexported")
    page.click("#retract")
    page.shows("#kinds", f"−{count:,} keywords")
    page.click("#unwrite")
    page.shows("#write", "Put back")
    page.click("#write")
    page.shows("#export-state", "Put back")
    assert contents(library[0]) == before and page.texts("#unexported")


@pytest.mark.parametrize(
    ("clicked", "chosen"), [("reviewed", ["reviewed", "sidecars"]), ("embed", ["sure", "embed"])]
)
def test_an_export_choice_that_is_made_before_the_server_answers_is_kept(page, clicked, chosen):
    page.server.owner.answer("kite", [("scene001.jpg", True)])
    page.open()
    page.shows("#findings h2")
    page.server.awake.clear()
    page.press("9")
    page.click(f"#export [value={clicked}]")
    page.server.awake.set()
    page.shows("#write", "Write")
    assert [choice.get_attribute("value") for choice in page.all("#export :checked")] == chosen


def test_an_export_button_does_what_it_shows_or_nothing(page, library):
    owner = page.server.owner

    def export_elsewhere(photo):
        owner.answer("kite", [(photo, True)])
        owner.export("embed", "reviewed")

    export_elsewhere("scene001.jpg")
    page.open("view=export")
    page.shows("#export-state", "Everything is exported")
    owner.answer("kite", [("scene002.jpg", True)])
    page.shows("#write", "Write 1 file")
    page.click("#unwrite")
    page.shows("#write", "Put back 1 file")
    page.stop_polling()
    export_elsewhere("scene003.jpg")
    written = contents(library[0])
    page.click("#write")
    page.shows("#export-state", "That did not work")
    assert contents(library[0]) == written


def test_an_export_that_was_cut_off_says_how_far_it_got(page, library, monkeypatch):
    page.open("view=export")
    page.shows("#write", "Write")

    one_at_a_time = threading.Lock()  # an export renames on several threads

    def replace_one_sidecar(old, new, replace=os.replace):
        with one_at_a_time:
            if str(new).endswith(".xmp") and len(list(library[0].glob("[!.]*.xmp"))) == 1:
                raise RuntimeError("the power went")
            replace(old, new)

    monkeypatch.setattr(os, "replace", replace_one_sidecar)
    page.click("#write")
    page.shows("#cut-off", "it wrote 1 file")
