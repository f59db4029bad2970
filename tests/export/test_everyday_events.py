"""Backups, renamed keywords, edits inside photos, previews and a second work folder."""

import shutil
from collections import Counter

import pytest

from retag import api
from retag.types import PreviewOutdated
from tests.drawn import contents
from tests.export import owner
from tests.export.conftest import EVERY_ADDITION


def uses(summary):
    return {tag.tag: tag.uses for tag in summary.tags}


@pytest.mark.parametrize("copy", [shutil.copy2, shutil.copy], ids=["with times", "without"])
def test_a_restored_backup_erases_no_rejection(small, tmp_path, copy):
    small.export()
    backup = shutil.copytree(small.pictures, tmp_path / "backup")
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", delete=["sky"])
    small.run()
    shutil.copytree(backup, small.pictures, copy_function=copy, dirs_exist_ok=True)
    assert uses(small.run()) == {"sky": 3, "dog": 2, "sea": 2}
    assert small.answers() == {("a/0.jpg", "sky"): False}
    assert small.export().changed == {"a/0.jpg.xmp": "-sky"}


@pytest.mark.parametrize("program", ["digiKam", "Lightroom", "a text editor"])
def test_a_keyword_that_is_renamed_throughout_keeps_its_authors_and_answers(small, program):
    small.answer("a/2.jpg", "sky", False)
    small.answer("b/3.jpg", "sea", True)
    small.answer("b/4.jpg", "sea", True)
    small.export()
    for sidecar in map(small.sidecar, small.given.keys() - {"a/2.jpg"}):
        if program in owner.PROGRAMS:
            owner.edit(sidecar, program, add=["Himmel"], delete=["sky"])
        else:
            sidecar.write_text(sidecar.read_text().replace(">sky<", ">Himmel<"))
    assert uses(small.run())["Himmel"] == 3
    assert small.answers() == {
        ("a/2.jpg", "Himmel"): False,
        ("b/3.jpg", "sea"): True,
        ("b/4.jpg", "sea"): True,
    }
    api.retract(small.work)
    assert small.held("a/0.jpg") == {"sea"} and "Himmel" in small.held("a/1.jpg")


def test_a_guess_that_is_corrected_on_some_photos_is_no_renaming(small):
    small.export()
    for name in ("a/0.jpg", "a/2.jpg"):
        owner.edit(small.sidecar(name), "digiKam", add=["ceiling"], delete=["sky"])
    small.run()
    assert small.answers() == {("a/0.jpg", "sky"): False, ("a/2.jpg", "sky"): False}


def test_edits_inside_a_photo_are_seen_through_retags_sidecar(small):
    small.export()
    owner.edit(small.pictures / "a/1.jpg", "digiKam", add=["Grandma"], delete=["sea"])
    small.run()
    assert small.actions("a/1.jpg").keys() == {"sky", "dog", "Grandma"}
    small.export()
    assert small.held("a/1.jpg") == {"sky", "dog", "Grandma"}
    owner.edit(small.sidecar("a/1.jpg"), "digiKam", delete=["Grandma"])
    small.run()
    assert "Grandma" not in small.actions("a/1.jpg")


@pytest.mark.parametrize("mode", ["--xmp", "--embed", "--retract", "--undo"])
def test_a_dry_run_changes_no_file(small, retag, mode):
    def stamps():
        return {path: path.stat().st_mtime_ns for path in small.work.parent.rglob("*")}

    small.export()
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", delete=["sky"])
    small.answer("a/1.jpg", "sea", False)
    before = stamps(), contents(small.work.parent)
    status = mode in ("--xmp", "--embed")  # they leave the edited sidecar alone
    assert (
        "a/1.jpg" in retag("export", "--work", small.work, mode, "--dry-run", status=status).stdout
    )
    assert (stamps(), contents(small.work.parent)) == before


def test_only_what_a_preview_showed_is_done(small):
    small.answer("a/1.jpg", "sky", False)
    small.answer("a/0.jpg", "sky", True)
    preview = small.export(dry_run=True)
    assert +Counter(preview.counts) == {"accepted": 1, "unreviewed": 7, "removal": 1}
    assert ("a/1.jpg", "sky", "removal", "") in preview.keywords
    small.answer("b/4.jpg", "sea", False)
    with pytest.raises(PreviewOutdated):
        small.export(token=preview.token)
    assert not any(small.pictures.rglob("*.xmp"))
    assert len(small.export(token=small.export(dry_run=True).token).changed) == 5

    preview = api.undo_export(small.work, dry_run=True)
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", label="red")
    with pytest.raises(PreviewOutdated):
        api.undo_export(small.work, token=preview.token)
    assert not api.undo_export(
        small.work, token=api.undo_export(small.work, dry_run=True).token
    ).refused


def test_two_work_folders_do_not_undo_each_other(small, tmp_path):
    other = shutil.copytree(small.work, tmp_path / "other")
    small.export()
    after = small.files()
    api.run(None, other, top=1, jobs=1)
    outcome = api.export_xmp(other, changes="additions", branch="theirs")
    assert small.files() == after and "Another work folder" in outcome.notes[-1]

    api.retract(other, tags=["dog"])
    outcome = small.export()
    assert not outcome.changed and "another work folder" in outcome.notes[-1]
    assert not small.answers() and len(small.export(lost="write").changed) == 3


def test_only_limits_every_kind_of_export(small, retag, tmp_path):
    export = "export", "--work", small.work
    retag(*export, "--xmp", "--csv", tmp_path / "t.csv", "--only", "b", *EVERY_ADDITION)
    assert {path.parent.name for path in small.pictures.rglob("*.xmp")} == {"b"}
    assert "a/0.jpg" not in (tmp_path / "t.csv").read_text()
    small.export()
    retag(*export, "--retract", "--only", small.pictures / "a")
    assert small.held("a/0.jpg") == {"sea"} and len(small.held("b/4.jpg")) == 3
    assert "--only needs a folder" in retag(*export, "--xmp", "--only", "..", status=2).stderr


def test_update_takes_new_photos_to_their_keywords_and_is_silent_without_any(small, retag):
    update = "update", "--work", small.work, "--xmp", "--jobs", 1, *EVERY_ADDITION
    retag(*update)
    (small.pictures / "c").mkdir()
    owner.write(
        shutil.copy(small.pictures / "a/2.jpg", small.pictures / "c/new.jpg"), owner.packet()
    )
    assert "written" in retag(*update).stderr and small.held("c/new.jpg")
    assert retag(*update).output == ""


def test_by_default_only_accepted_and_sure_changes_are_written(small, monkeypatch):
    from retag.export import desired

    def planted(work):
        for row in final_rows(work):
            yield row._replace(confidence=0.9 if row.photo == "b/4.jpg" else 0.899)

    final_rows = desired.final_rows
    monkeypatch.setattr(desired, "final_rows", planted)
    small.answer("a/0.jpg", "sky", True)
    assert list(api.export_xmp(small.work).changed) == ["a/0.jpg.xmp"]  # no probabilities here
    monkeypatch.setattr(desired, "plan", type("Plan", (), {"rule": lambda _: "likely"}))
    outcome = api.export_xmp(small.work)
    assert list(outcome.changed) == ["b/4.jpg.xmp"] and outcome.unsure == 5
