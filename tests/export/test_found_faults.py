"""Each fault that the random sequences have found, in its fewest steps."""

import shutil
from itertools import count

import pytest

from retag import api
from retag.workdir.artifacts.features import Features
from retag.workdir.history.verdicts import Verdict
from tests import catalogs
from tests.export import owner
from tests.export.faults import before_each_write, cut_off
from tests.helpers import record_verdicts


@pytest.fixture
def reread(small):
    """Has digiKam read the files, and returns its catalogue."""
    numbers = count()

    def write():
        files = {n: small.sidecar(n) if small.sidecar(n).exists() else None for n in small.given}
        items = [
            catalogs.Item(n, tuple(owner.entries(file or small.pictures / n, "lightroom")))
            for n, file in files.items()
        ]
        folder = small.work.parent / f"catalogue {next(numbers)}"
        return catalogs.write_digikam(folder, items, str(small.pictures))

    small.run(catalog=write())
    return write


def reject_by_picture(small, name, tag):
    """As the review page does, so that the answer follows a renaming."""
    with Features(small.work / "features.h5") as features:
        record_verdicts(small.work, [Verdict(name, features.digests()[name], tag, False)])


def test_a_keyword_that_undo_gave_back_to_the_catalogue_stays_rejected(small, reread):
    small.answer("a/1.jpg", "sky", False)
    small.export()
    small.run(catalog=reread())
    api.undo_export(small.work)
    small.run(catalog=reread())
    assert small.answers() == {("a/1.jpg", "sky"): False}


def test_a_rejected_keyword_that_the_owner_gives_again_in_digikam_is_theirs(small, reread):
    small.answer("a/1.jpg", "sky", False)
    small.export()
    small.run(catalog=reread())
    owner.edit(small.sidecar("a/1.jpg"), "digiKam", add=["sky"])
    small.export()
    small.run(catalog=reread())
    small.export()
    assert not small.answers() and "sky" in small.held("a/1.jpg")


def test_a_keyword_that_is_given_again_after_an_export_was_cut_off_stays(small):
    small.answer("a/0.jpg", "sea", False)
    assert next(
        at for at in count() if cut_off(small.export, at) and small.sidecar("a/0.jpg").exists()
    )
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea"])
    small.export()
    assert "sea" in small.held("a/0.jpg") and not small.answers()


def test_a_run_that_is_cut_off_takes_no_retraction_for_a_deletion(small, reread):
    small.export()
    small.run(catalog=reread())
    api.retract(small.work)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("retag.pipeline.stages.scan.write_collection", None)
        small.run(catalog=reread())
    small.run()
    assert not small.answers()


def test_a_backup_that_reaches_the_catalogue_rejects_nothing(small, reread, tmp_path):
    small.answer("a/1.jpg", "dog", True)
    api.export_embedded(small.work)
    backup = shutil.copytree(small.pictures, tmp_path / "backup")
    small.answer("a/0.jpg", "sky", True)
    api.export_embedded(small.work)
    owner.edit(small.pictures / "a/1.jpg", "digiKam", add=["mine"])
    small.run(catalog=reread())
    shutil.copytree(backup, small.pictures, dirs_exist_ok=True)
    small.run()
    small.run(catalog=reread())
    assert small.answers() == {("a/0.jpg", "sky"): True, ("a/1.jpg", "dog"): True}


def test_a_keyword_whose_removal_was_undone_is_renamed_with_the_others(small, reread):
    small.answer("a/1.jpg", "sea", False)
    api.export_embedded(small.work)
    api.undo_export(small.work)
    for name in ("a/0.jpg", "a/1.jpg"):
        owner.edit(small.pictures / name, "digiKam", add=["Meer"], delete=["sea"])
    small.run(catalog=reread())
    assert small.answers() == {("a/1.jpg", "Meer"): False}


def test_a_sidecar_that_appears_while_an_export_relearns_is_left_alone(small, monkeypatch):
    def edit(work):
        owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["mine"])

    monkeypatch.setattr("retag.pipeline.relearning.catch_up", edit)
    assert list(small.export().refused) == ["a/0.jpg.xmp"] and small.held("a/0.jpg") == {"mine"}


def test_a_guess_that_another_folder_retracted_and_the_owner_gave_stays(small, tmp_path):
    other = shutil.copytree(small.work, tmp_path / "other")
    small.export()
    api.run(None, other, jobs=1)
    api.retract(other)
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sky"])
    small.run()
    api.retract(small.work)
    assert small.held("a/0.jpg") == {"sea", "sky"}


def test_an_edit_counts_after_a_run_was_cut_off_while_it_followed_a_renaming(small):
    reject_by_picture(small, "a/0.jpg", "sky")
    api.export_embedded(small.work, changes="additions")
    renamed = (small.pictures / "a/0.jpg").rename(small.pictures / "a/new.jpg")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("retag.pipeline.stages.extract.write_extracted", None)
        small.run()
    owner.edit(renamed, "digiKam", add=["sky"])
    small.run()
    assert not small.answers()


def test_another_folders_guess_that_is_deleted_in_digikam_is_rejected(small, reread, tmp_path):
    api.export_xmp(shutil.copytree(small.work, tmp_path / "other"), changes="additions")
    small.run(catalog=reread())
    owner.edit(small.sidecar("a/1.jpg"), "digiKam", delete=["dog"])
    small.run(catalog=reread())
    assert small.answers() == {("a/1.jpg", "dog"): False}


def test_a_rejected_keyword_in_digikams_first_sidecar_is_the_owners(small, reread):
    small.answer("a/0.jpg", "sky", False)
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea", "sky"])
    small.export()
    assert "sky" in small.held("a/0.jpg") and not small.answers()


def test_a_guess_can_be_deleted_from_a_sidecar_after_its_embedding_was_undone(small, reread):
    small.export()
    api.export_embedded(small.work, changes="additions")
    api.undo_export(small.work)
    small.run(catalog=reread())
    owner.edit(small.sidecar("a/1.jpg"), "digiKam", delete=["dog"])
    small.run(catalog=reread())
    assert small.answers() == {("a/1.jpg", "dog"): False}


def test_a_rejected_keyword_that_is_given_to_a_photo_before_its_renaming_is_the_owners(small):
    reject_by_picture(small, "a/0.jpg", "sky")
    owner.edit(small.pictures / "a/0.jpg", "digiKam", add=["sky"])
    (small.pictures / "a/0.jpg").rename(small.pictures / "a/new.jpg")
    small.run()
    assert not small.answers()


def test_a_deletion_of_another_folders_guess_outlasts_a_run_without_the_drive(
    small, reread, tmp_path
):
    api.export_xmp(shutil.copytree(small.work, tmp_path / "other"), changes="additions")
    small.run(catalog=reread())
    owner.edit(small.sidecar("b/4.jpg"), "digiKam", delete=["dog"])
    path = reread()
    small.export()
    (small.pictures / "b").rename(tmp_path / "away")
    small.run(catalog=path)
    (tmp_path / "away").rename(small.pictures / "b")
    small.run()
    assert small.answers() == {("b/4.jpg", "dog"): False}


def test_a_sidecar_that_was_made_from_the_photo_before_embedding_rejects_nothing(small):
    api.export_embedded(small.work, changes="additions")
    owner.edit(small.sidecar("a/0.jpg"), "Lightroom", add=["sea", "dog"])
    small.run()
    assert not small.answers()


def test_a_keyword_in_a_sidecar_that_appears_while_its_photo_is_written_is_the_owners(small):
    def edit(write):
        if write == "fsync" and not small.sidecar("a/0.jpg").exists():
            owner.edit(small.sidecar("a/0.jpg"), "Lightroom", add=["sea", "dog"])

    with before_each_write(edit):
        assert list(api.export_embedded(small.work, changes="additions").refused) == ["a/0.jpg"]
    api.retract(small.work)
    assert small.held("a/0.jpg") == {"sea", "dog"}


def test_a_keyword_that_left_the_catalogue_since_the_run_is_not_copied_to_a_file(small, reread):
    path = reread()
    catalogs.execute(
        path, "INSERT INTO Tags VALUES (99, 0, 'ex'); INSERT INTO ImageTags VALUES (1, 99)"
    )
    small.run(catalog=path)
    catalogs.execute(path, "DELETE FROM ImageTags WHERE tagid = 99")
    assert "ex" not in small.export().changed["a/0.jpg.xmp"]
