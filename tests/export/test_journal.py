"""Drives vanish, programs write at the same moment, and commands are cut off."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from itertools import count

import numpy as np
import pytest

from retag import api
from retag.errors import RetagError
from tests.drawn import contents, photo
from tests.export import owner
from tests.export.conftest import EVERY_ADDITION
from tests.export.faults import before_each_write, cut_off


def nothing_to_undo(small):
    with pytest.raises(RetagError, match="no export to undo"):
        api.undo_export(small.work)
    return True


@pytest.mark.parametrize("victim", ["a/0.jpg", "b/4.jpg"])
def test_a_keyword_that_is_added_while_an_export_runs_survives(small, victim):
    """The first file is edited as its successor is flushed, the last long before its turn."""
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea"])
    small.run()
    edits = [lambda: owner.edit(small.sidecar(victim), "digiKam", add=["mine"])]
    with before_each_write(lambda write: write == "fsync" and edits and edits.pop()()):
        outcome = small.export()
    assert list(outcome.refused) == [f"{victim}.xmp"] and len(outcome.changed) == 4
    api.undo_export(small.work)
    assert "mine" in small.held(victim) and nothing_to_undo(small)


@pytest.mark.parametrize("gone", ["", "b"])
@pytest.mark.parametrize("leaves_a_mount_point", [False, True])
def test_undo_waits_for_a_drive_that_is_away(small, retag, gone, leaves_a_mount_point):
    before, away = small.files(), small.work.with_name("away")
    small.export()
    (small.pictures / gone).rename(away)
    if leaves_a_mount_point:
        (small.pictures / gone).mkdir()
    for _ in range(2):
        assert (
            "retag run` reads"
            not in retag("export", "--work", small.work, "--undo", status=1).stderr
        )
    away.rename(small.pictures / gone)
    retag("export", "--work", small.work, "--undo")
    assert small.files() == before and nothing_to_undo(small)


def test_undo_does_not_take_a_backup_for_the_folder_that_is_away(small):
    small.export()
    backup = contents(shutil.copytree(small.pictures / "b", small.pictures / "backup"))
    (small.pictures / "b").rename(small.work / "away")
    assert len(api.undo_export(small.work).refused) == 2
    assert contents(small.pictures / "backup") == backup


@pytest.mark.parametrize("runs", [False, True])
def test_undo_follows_a_renamed_folder(small, runs):
    before = small.files()
    small.export()
    (small.pictures / "b").rename(small.pictures / "c")
    if runs:
        small.run()
    assert not api.undo_export(small.work).refused
    (small.pictures / "c").rename(small.pictures / "b")
    assert small.files() == before


def test_undo_waits_for_the_other_folder_or_gives_up_on_it(small, retag, tmp_path):
    before, out = small.files(), tmp_path / "out"
    small.export(changes="additions", to=out)
    out.rename(tmp_path / "away")
    assert str(out) in retag("export", "--work", small.work, "--undo", status=1).stderr
    (tmp_path / "away").rename(out)
    retag("export", "--work", small.work, "--undo")
    assert not any(out.iterdir())

    small.export()
    small.export(to=out, branch="ours")
    shutil.rmtree(out)
    assert "Gave up on 5" in retag("export", "--work", small.work, "--undo", "--give-up").stderr
    retag("export", "--work", small.work, "--undo")
    assert small.files() == before


def test_undo_takes_its_changes_out_of_sidecars_that_were_edited_since(small):
    small.answer("a/1.jpg", "sky", False)
    small.answer("a/1.jpg", "dog", True)
    small.export()
    for name in small.given:
        owner.edit(small.sidecar(name), "darktable", add=["mine"], label="red")
    assert len(api.undo_export(small.work).changed) == 5
    for name, tags in small.given.items():
        assert small.held(name) == {tag.rpartition("|")[2] for tag in tags} | {"mine"}
        assert owner.label(small.sidecar(name)) == "red"
    small.run()
    assert small.answers() == {("a/1.jpg", "sky"): False, ("a/1.jpg", "dog"): True}


def test_an_export_cut_at_any_write_and_its_rerun_are_one_export(small, monkeypatch):
    monkeypatch.setattr("retag.sync.writing.BATCH", 2)
    before = small.files()
    small.export()
    after = small.files()
    api.undo_export(small.work)
    for at in count():
        was_cut = cut_off(small.export, at)
        assert not small.export().refused and small.files() == after
        api.undo_export(small.work)
        assert small.files() == before and nothing_to_undo(small)
        if not was_cut:
            break
    assert at > 10


@pytest.mark.parametrize("then", ["undo", "export"])
def test_an_undo_cut_at_any_write_is_completed_or_overtaken(small, then):
    small.answer("a/0.jpg", "sky", True)
    small.export(changes="reviewed")
    first = small.files()
    small.export()
    second = small.files()
    small.run()
    for at in count():
        if not cut_off(lambda: api.undo_export(small.work), at):
            break
        if then == "undo":
            assert not api.undo_export(small.work).refused and small.files() == first
        assert not small.export().refused and small.files() == second
        while then == "export" and small.files() != first:
            api.undo_export(small.work)
        small.export()
    assert at > 5 and small.files() == first


def test_an_export_that_failed_on_a_folder_goes_on_later(small, retag):
    """Root may write anywhere, so the folder's refusal is played."""

    def refuse(path, *arguments):
        if path.parent.name == "b":
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))
        return write_bytes(path, *arguments)

    small.export()
    first, write_bytes = small.files(), type(small.work).write_bytes
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(small.work), "write_bytes", refuse)
        told = retag(
            "export", "--work", small.work, "--xmp", *EVERY_ADDITION, "--branch", "ours", status=1
        ).stderr
    assert "Read-only file system" in told and "reads it again" not in told
    assert (
        "2 sidecars written"
        in retag("export", "--work", small.work, "--xmp", *EVERY_ADDITION).stderr
    )
    api.undo_export(small.work)
    assert small.files() == first


@pytest.mark.skipif(os.geteuid() != 0, reason="only root may give a file away")
def test_root_leaves_sidecars_with_their_owners(small):
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea"])
    os.chown(small.sidecar("a/0.jpg"), 1001, 1002)
    os.chown(small.pictures / "a/1.jpg", 1003, 1004)
    small.run()

    def owned_by(name):
        return small.sidecar(name).stat().st_uid, small.sidecar(name).stat().st_gid

    small.export()
    assert owned_by("a/0.jpg") == (1001, 1002) and owned_by("a/1.jpg") == (1003, 1004)
    api.undo_export(small.work)
    assert owned_by("a/0.jpg") == (1001, 1002)


def test_a_folder_whose_name_is_not_utf8_takes_an_export(small, retag, tmp_path):
    out = tmp_path / os.fsdecode(b"caf\xe9")
    retag("export", "--work", small.work, "--xmp", *EVERY_ADDITION, "--to", out)
    assert len(contents(out)) == 5
    retag("export", "--work", small.work, "--retract", "--to", out)
    assert small.held("a/0.jpg", out) == {"sea"}
    for _ in range(2):
        retag("export", "--work", small.work, "--undo")
    assert not contents(out)


def test_a_data_set_with_features_is_exported_to_another_folder(retag, tmp_path):
    """Its photos need not exist, and a name that leads out of the folder is not followed."""
    source, out = tmp_path / "set", tmp_path / "deep/out"
    (source / "mirflickr/meta/tags").mkdir(parents=True)
    names = ["mirflickr/im1.jpg", "mirflickr/im2.jpg", "../im3.jpg"]
    for number in (1, 2, 3):
        (source / f"mirflickr/meta/tags/tags{number}.txt").write_text(f"tag{number}\n")
    photo(source / names[0])
    np.savez(tmp_path / "f.npz", photos=names, features=np.eye(3, dtype=np.float32))
    api.run(source, tmp_path / "work", features=tmp_path / "f.npz", method="owner", min_uses=1)
    outcome = api.export_xmp(tmp_path / "work", to=out)
    assert list(outcome.refused) == ["../im3.jpg"]
    assert sorted(contents(out.parent)) == [f"out/{name}.xmp" for name in names[:2]]
    assert owner.entries(out / "mirflickr/im2.jpg.xmp", "flat") == ["tag2"]


def test_a_journal_from_a_newer_release_is_refused(small):
    small.export()
    with closing(sqlite3.connect(small.work / "history.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(RetagError, match="newer retag"):
        api.undo_export(small.work)
