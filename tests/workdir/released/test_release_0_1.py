"""A work folder that release 0.1 really wrote, with answers and exports, opens whole."""

import json
import shutil

import pytest

from retag import api
from retag.errors import RetagError
from retag.workdir.history.verdicts import read_verdicts
from tests.drawn import contents
from tests.helpers import made, read_scores, read_table


@pytest.fixture
def released(unpack):
    return unpack("0.1")


def answers(work):
    return {(verdict.photo, verdict.tag, verdict.present) for verdict in read_verdicts(work)}


def given(work):
    return {tuple(answer) for answer in json.loads((work.parent / "answers.json").read_text())}


def actions(work):
    return {(row["photo"], row["tag"]): row["action"] for row in read_table(work)}


def sidecars(folder):
    return {name: content for name, content in contents(folder).items() if name.endswith(".xmp")}


def test_it_answers_questions_without_a_run(released, retag):
    _, work = released
    photos, tags, scores = read_scores(work)
    assert api.rank(tags[0], work, top=1)[0].photo == photos[scores[:, 0].argmax()]
    assert api.summary(work).photos == 24
    assert answers(work) == given(work) and len(given(work)) == 3
    retag("status", "--work", work)
    retag("report", "--work", work)
    retag("export", "--work", work, "--csv", work.parent / "table.csv")


def test_a_run_keeps_its_features_answers_and_keywords(released, retag, monkeypatch):
    pictures, work = released
    before = actions(work)
    (pictures / "autumn/scene004.jpg").touch()
    monkeypatch.setattr("retag.pipeline.stages.extract.describe_photos", None)
    assert "features" in made(retag("run", "--work", work))
    assert answers(work) == given(work)
    assert {pair for pair, action in before.items() if action != "add"} <= actions(work).keys()
    assert not made(retag("run", "--work", work))


def test_its_exports_are_undone_byte_for_byte(released):
    pictures, work = released
    assert len(api.undo_export(work).changed) >= 20
    assert not any(b"Unconfirmed" in content for content in sidecars(pictures).values())
    assert len(api.undo_export(work).changed) == 2
    assert sidecars(pictures) == sidecars(work.parent / "before")
    with pytest.raises(RetagError, match="no export to undo"):
        api.undo_export(work)


def test_a_new_export_stacks_on_its_exports(released):
    pictures, work = released
    before = sidecars(pictures)
    outcome = api.export_xmp(work, changes="all")
    assert outcome.changed and not outcome.refused
    api.undo_export(work)
    assert sidecars(pictures) == before
    api.undo_export(work)
    api.undo_export(work)
    assert sidecars(pictures) == sidecars(work.parent / "before")


def test_it_follows_the_photos_to_another_place(released):
    pictures, work = released
    moved = shutil.move(pictures, pictures.with_name("elsewhere"))
    api.run(moved, work)
    assert answers(work) == given(work)
    assert not api.undo_export(work).refused
