"""A work folder that release 0.2 really wrote opens whole. `write_0_2.py` says what is in it."""

import json

import pytest

from retag import api
from retag.errors import RetagError
from tests.drawn import contents
from tests.export import owner
from tests.export.conftest import Small
from tests.export.faults import run_here


@pytest.fixture
def released(unpack, monkeypatch):
    run_here(monkeypatch)
    return Small(*unpack("0.2"))


def test_a_preview_leaves_it_in_its_format(released):
    before = contents(released.work.parent)
    assert released.export(dry_run=True).changed == {"a/0.jpg.xmp": "-sky"}
    assert contents(released.work.parent) == before


def test_its_answers_guesses_and_doubts_are_kept(released, retag):
    given = json.loads((released.work.parent / "answers.json").read_text())
    assert "2 went missing" in retag("run", "--work", released.work).stderr
    assert (
        released.answers() == {(photo, tag): said for photo, tag, said in given} and len(given) == 3
    )
    released.answer("a/1.jpg", "sky", None)
    released.answer("a/1.jpg", "dog", None)
    released.export(changes="reviewed")
    assert released.held("a/1.jpg") == {"sea", "sky"}
    assert "Guessed|sea" in owner.entries(released.pictures / "b/3.xmp", "lightroom")
    api.retract(released.work)
    assert released.held("a/0.jpg") == {"sea", "mine"} and released.held("a/2.jpg") == {"dog"}


def test_its_exports_are_undone_after_a_renaming(released):
    released.run()
    (released.pictures / "b").rename(released.pictures / "c")
    for _ in range(2):
        assert not api.undo_export(released.work).refused
    with pytest.raises(RetagError, match="no export to undo"):
        api.undo_export(released.work)
    original = released.work.parent / "before/b/3.xmp"
    assert (released.pictures / "c/3.xmp").read_bytes() == original.read_bytes()
    assert not released.sidecar("a/1.jpg").exists()
    assert owner.leaves(released.sidecar("a/0.jpg"), "flat") == {"sea", "mine"}


def test_an_edit_inside_a_photo_is_seen_through_its_sidecar(released):
    owner.edit(released.pictures / "a/1.jpg", "digiKam", add=["Grandma"])
    released.run()
    assert released.actions("a/1.jpg").keys() == {"sea", "dog", "Grandma"}
    released.export()
    assert released.held("a/1.jpg") == {"sea", "dog", "Grandma"}
