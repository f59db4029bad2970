"""The second month: what the owner, and their programs, do to the keywords that retag wrote."""

import json
import subprocess

import pytest

from retag import api
from retag.errors import UsageError
from retag.workdir.artifacts.labels import Labels
from tests import catalogs
from tests.drawn import exiftool_fields, needs_exiftool, packet
from tests.export import owner
from tests.export.conftest import EVERY_ADDITION
from tests.helpers import read_table

ALL = {"sea", "sky", "dog"}
DELETERS = ["digiKam", "Lightroom", "Immich", ("flat",), ("lightroom",)]


def table(small, changes="additions"):
    api.export_tables(small.work, jsonl=small.work / "out.jsonl", changes=changes)
    rows = map(json.loads, (small.work / "out.jsonl").read_text().splitlines())
    return {row["photo"]: set(row["tags"]) for row in rows}


def embed(small, write=api.export_exiftool, **options):
    """Have ExifTool apply an export."""
    path = small.work / "changes.args"
    write(small.work, path, **options)
    command = ["exiftool", "-config", f"{path}.config", "-@", path]
    subprocess.run(command, cwd=small.pictures, check=True, capture_output=True)


def catalogue(small, program, has_read=(), deleted=()):
    """Run on a catalogue that holds the owner's keywords, and the sidecars of `has_read`."""
    for old in (small.work.parent / "catalogue").glob("*"):
        old.unlink()
    items = []
    for name, tags in small.given.items():
        tags = owner.entries(small.sidecar(name), "written") if name in has_read else tags
        kept = (tag for tag in tags if (name, tag.rpartition("|")[2]) not in deleted)
        items.append(catalogs.Item(name, tuple(kept)))
        if program == "darktable" and not small.sidecar(name).exists():  # it writes them on import
            owner.edit(small.sidecar(name), program, add=tags)
    path = catalogs.WRITERS[program](small.work.parent / "catalogue", items, str(small.pictures))
    small.run(catalog=path)


@pytest.mark.parametrize("accepted", [False, True])
@pytest.mark.parametrize("program", DELETERS, ids=str)
@pytest.mark.parametrize("tag", ["sky", "dog"])
def test_a_deletion_from_any_field_teaches_and_stays(small, program, tag, accepted):
    if accepted:
        small.answer("a/0.jpg", tag, True)
    small.export()
    owner.edit(small.sidecar("a/0.jpg"), program, delete=[tag])
    small.run()
    assert small.answers() == {("a/0.jpg", tag): False}
    with Labels(small.work / "labels.h5") as labels:
        assert labels.verdicts()[0, labels.tags().index(tag)] == -1
    assert tag not in small.actions("a/0.jpg")
    assert list(small.export().changed) == ["a/0.jpg.xmp"]
    assert small.held("a/0.jpg") == table(small)["a/0.jpg"] == ALL - {tag}


def test_no_format_brings_a_deletion_back_even_before_a_run(small, tmp_path):
    small.export()
    owner.edit(small.sidecar("a/0.jpg"), "Immich", delete=["sky"])
    assert table(small)["a/0.jpg"] == ALL - {"sky"}
    small.run()
    listed = api.export_exiftool(small.work, tmp_path / "changes.args", changes="additions")
    assert listed.changed["a/0.jpg"] == "+Animals|dog"


def test_another_work_folder_learns_a_deletion_from_the_marks(small, tmp_path):
    small.export()
    owner.edit(small.sidecar("a/0.jpg"), "Lightroom", delete=["sky"])
    small.run()
    small.export()
    small.work = tmp_path / "anew"
    api.stage("extract", small.work, source=small.pictures, backbone="sift", min_uses=1)
    assert small.answers() == {("a/0.jpg", "sky"): False}


def test_a_program_that_drops_a_whole_field_deletes_nothing(small):
    small.export()
    text = small.sidecar("a/0.jpg").read_text()
    start, end = text.index("<digiKam:TagsList"), text.index("</digiKam:TagsList>")
    small.sidecar("a/0.jpg").write_text(text[:start] + text[end:].partition(">")[2])
    small.run()
    assert not small.answers() and small.actions("a/0.jpg").keys() == ALL


@pytest.mark.parametrize("program", ["digiKam", "Lightroom", "Immich"])
def test_a_deletion_outlasts_a_retraction_that_empties_its_field(small, program):
    small.export()
    owner.edit(small.sidecar("a/1.jpg"), program, delete=["sea", "sky"])
    api.retract(small.work)
    small.run()
    assert small.answers() == {("a/1.jpg", "sea"): False, ("a/1.jpg", "sky"): False}


def test_edits_before_and_after_a_renaming_count_together(small):
    small.export()
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", delete=["sky"])
    small.run()
    (small.pictures / "a").rename(small.pictures / "c")
    owner.edit(small.sidecar("c/0.jpg"), "digiKam", delete=["dog"])
    api.retract(small.work, tags=["sea"])
    owner.edit(small.sidecar("c/0.jpg"), "digiKam", add=["Animals|dog"])
    small.run()
    assert small.answers() == {("c/0.jpg", "sky"): False}


def test_a_later_answer_or_edit_overrides_a_deletion(small):
    small.export()
    for photo in ("a/0.jpg", "a/2.jpg"):
        owner.edit(small.sidecar(photo), "Lightroom", delete=["sky"])
    small.run()
    small.export()
    small.answer("a/0.jpg", "sky", True)
    owner.edit(small.sidecar("a/2.jpg"), "Lightroom", add=["sky"])
    small.run()
    small.export()
    assert small.answers() == {("a/0.jpg", "sky"): True}
    api.retract(small.work)
    assert small.held("a/0.jpg") == {"sea", "sky"} and small.held("a/2.jpg") == {"dog", "sky"}


@pytest.mark.parametrize("lost", ["write", "reject"])
def test_an_overwrite_is_reported_and_the_owner_decides(small, retag, lost):
    small.export()
    owner.overwrite(small.sidecar("a/0.jpg"))
    overwritten = small.sidecar("a/0.jpg").read_bytes()
    for command in (["run"], ["export", "--xmp", *EVERY_ADDITION]):
        told = retag(*command, "--work", small.work).stderr
        assert "2 went missing" in told and "--lost write" in told
    assert not small.answers() and small.sidecar("a/0.jpg").read_bytes() == overwritten
    assert table(small)["a/0.jpg"] == {"sea"}

    retag("export", "--xmp", *EVERY_ADDITION, "--lost", lost, "--work", small.work)
    assert len(small.answers()) == (0 if lost == "write" else 2)
    assert small.held("a/0.jpg") == (ALL if lost == "write" else {"sea"})
    assert owner.leaves(small.sidecar("a/0.jpg"), "flat") == small.held("a/0.jpg")
    assert "missing" not in retag("run", "--work", small.work).stderr


def test_a_keyword_that_darktable_kept_shows_that_it_had_read_the_other(small):
    small.export()
    owner.edit(small.sidecar("a/0.jpg"), "darktable", delete=["sky"])
    small.run()
    assert small.answers() == {("a/0.jpg", "sky"): False}


def test_a_keyword_of_an_earlier_export_shows_nothing(small):
    small.answer("a/0.jpg", "dog", True)
    small.export(changes="reviewed")
    small.export()
    owner.overwrite(small.sidecar("a/0.jpg"))
    small.run()
    assert small.answers() == {("a/0.jpg", "dog"): True}


def test_darktable_rejects_no_keyword_that_it_never_read_in_another_sidecar(small):
    lightrooms = small.pictures / "a/1.xmp"
    lightrooms.write_bytes(packet(flat=["sea", "sky", "mine"]))
    owner.edit(small.sidecar("a/1.jpg"), "darktable")
    small.run(min_uses=2)
    small.export()
    owner.edit(small.sidecar("a/1.jpg"), "darktable", delete=["dog", "mine"])
    small.run()
    small.export()
    assert not small.answers() and "mine" in owner.leaves(lightrooms, "flat")


def test_another_source_of_keywords_is_no_edit(small):
    catalogue(small, "darktable")
    small.answer("a/1.jpg", "sea", True)
    small.export()
    catalogue(small, "darktable", small.given)
    catalogue(small, "Lightroom", deleted={("a/1.jpg", "sea")})
    assert small.answers() == {("a/1.jpg", "sea"): True}


def test_a_catalogue_that_never_read_the_export_shows_an_overwrite(small):
    catalogue(small, "darktable")
    small.export()
    owner.overwrite(small.sidecar("a/1.jpg"))
    catalogue(small, "darktable")
    assert small.export().changed == {"a/1.jpg.xmp": "+Animals|dog"} and not small.answers()


def test_a_catalogue_that_read_the_folder_shows_a_deletion(small):
    catalogue(small, "darktable")
    small.export()
    owner.edit(small.sidecar("a/1.jpg"), "darktable", delete=["dog"])
    catalogue(small, "darktable", small.given, {("a/1.jpg", "dog")})
    assert small.answers() == {("a/1.jpg", "dog"): False}


def test_an_overwrite_from_before_the_folder_was_read_is_no_deletion(small):
    catalogue(small, "darktable")
    small.export()
    owner.overwrite(small.sidecar("a/1.jpg"))
    read = small.given.keys() - {"a/1.jpg"}
    for photo in read:
        owner.edit(small.sidecar(photo), "darktable")
    catalogue(small, "darktable", read)
    assert not small.answers()


@pytest.mark.parametrize("branch", ["", "retag"])
@pytest.mark.parametrize("program", ["darktable", "digiKam"])
def test_a_deletion_in_the_catalogue_alone_is_a_rejection(small, program, branch):
    catalogue(small, program)
    small.export(branch=branch)
    catalogue(small, program, small.given)
    assert [tag.uses for tag in api.summary(small.work).tags] == [3, 2, 2]
    assert not small.export().changed

    catalogue(small, program, small.given, {("a/1.jpg", "dog")})
    assert small.answers() == {("a/1.jpg", "dog"): False}
    assert small.export().changed == {"a/1.jpg.xmp": "-Animals|dog"}


def test_what_is_no_longer_suggested_is_taken_back(small, tmp_path):
    small.answer("a/2.jpg", "sea", True)
    small.export()
    (tmp_path / "deny.txt").write_text("sea")
    small.run(deny=tmp_path / "deny.txt")
    assert small.actions("b/4.jpg") == {"sky": "keep", "dog": "keep", "sea": "remove"}
    assert small.export().changed == {"b/3.jpg.xmp": "-sea", "b/4.jpg.xmp": "-sea"}
    assert table(small) == {photo: small.held(photo) for photo in small.given}


def test_a_higher_confidence_takes_back_the_less_sure(library):
    pictures, work = library
    api.export_xmp(work, changes="additions")
    sure = {
        (r["photo"], r["tag"]): r["confidence"] for r in read_table(work) if r["action"] == "add"
    }
    middle = sorted(map(float, sure.values()))[len(sure) // 2]

    def ours():
        files = pictures.glob("*.xmp")
        return {(f.stem, tag) for f in files for tag in owner.entries(f, "unconfirmed")}

    api.retract(work, below=middle)
    assert ours() == {pair for pair, value in sure.items() if float(value) >= middle} < sure.keys()
    api.undo_export(work)
    assert ours() == sure.keys()
    api.run(None, work, confidence=0.95)
    api.export_xmp(work, changes="additions")
    kept = {(r["photo"], r["tag"]) for r in read_table(work) if r["action"] != "remove"}
    assert ours() == kept & sure.keys() < sure.keys()


def test_keywords_are_retracted_whatever_happened_to_the_sidecars(small, retag):
    small.export()
    small.answer("a/2.jpg", "sea", True)
    owner.edit(small.sidecar("a/0.jpg"), "darktable", add=["Animals"], label="red")
    owner.overwrite(small.sidecar("a/1.jpg"))
    small.sidecar("b/4.jpg").write_bytes(packet(flat=["sky", "sea", "dog", "mine"]))  # no marks
    (small.pictures / "b").rename(small.pictures / "c")

    told = retag("export", "--work", small.work, "--retract", "--tag", "SEA", "--tag", "cat").stderr
    assert (
        "2 sidecars written" in told
        and "takes back 2 unconfirmed" in told
        and "is named cat" in told
    )
    assert small.held("c/4.jpg") == {"sky", "dog", "mine"}
    retag("export", "--work", small.work, "--retract")
    assert small.held("a/0.jpg") == {"sea", "Animals"} and small.held("a/1.jpg") == {"sea", "sky"}
    assert small.held("a/2.jpg") == {"dog", "sea"} and small.held("c/4.jpg") == {"sky", "mine"}
    small.run()
    assert small.answers() == {("a/2.jpg", "sea"): True}


def test_a_retracted_keyword_that_darktable_writes_back_is_still_ours(small):
    small.export()
    api.retract(small.work)
    owner.edit(small.sidecar("a/0.jpg"), "darktable", add=["sky"])
    assert [tag.uses for tag in small.run().tags] == [3, 2, 2]
    assert api.retract(small.work).changed == {"a/0.jpg.xmp": "-sky"}


@pytest.mark.parametrize("runs", [False, True])
@pytest.mark.parametrize("elsewhere", [False, True])
def test_a_withdrawn_answer_leaves_the_sidecar(small, tmp_path, elsewhere, runs):
    to = tmp_path / "out" if elsewhere else None
    for said, held in (((True, False), {"sea", "dog"}), ((None, None), {"sea", "sky"})):
        small.answer("a/1.jpg", "dog", said[0])
        small.answer("a/1.jpg", "sky", said[1])
        if runs:
            small.run()
        small.export(changes="reviewed", to=to)
        assert small.held("a/1.jpg", to) == table(small, changes="reviewed")["a/1.jpg"] == held


def test_an_edit_of_a_copy_survives_every_later_export(small, tmp_path):
    small.export(to=tmp_path)
    owner.edit(tmp_path / "a/0.jpg.xmp", "Lightroom", add=["mine"], delete=["sky"])
    for present in (True, False):
        small.answer("a/0.jpg", "dog", present)
        small.export(to=tmp_path)
    assert small.held("a/0.jpg", tmp_path) == {"sea", "mine"}
    assert small.answers()["a/0.jpg", "sky"] is False


def test_a_branch_holds_the_unconfirmed_keywords_alone(small, retag):
    told = retag(
        "export", "--work", small.work, "--xmp", *EVERY_ADDITION, "--branch", "Guessed"
    ).stderr
    assert "Nobody reviewed 8 of the changes" in told
    sidecar = small.sidecar("a/0.jpg")
    assert set(owner.entries(sidecar, "digikam")) == {"sea", "Guessed/sky", "Guessed/Animals/dog"}
    owner.edit(sidecar, ("flat",), add=["Guessed", "Animals"])  # as darktable repeats parents
    assert [tag.tag for tag in small.run().tags] == ["sky", "dog", "sea"]
    assert not small.export().changed

    small.answer("a/0.jpg", "dog", True)
    owner.edit(small.sidecar("a/2.jpg"), "digiKam", add=["sky"])  # moved out of the branch
    small.run()
    small.export()
    assert set(owner.entries(sidecar, "lightroom")) == {"sea", "Guessed|sky", "Animals|dog"}
    small.export(branch="")
    assert not any(b"Guessed" in content for content in small.files().values())
    api.retract(small.work)
    assert small.held("a/2.jpg") == {"dog", "sky"}


@pytest.mark.parametrize("branch", ["a|b", "Animals", "SEA", "People"])
def test_a_branch_needs_a_name_of_its_own(small, branch):
    with pytest.raises(UsageError, match="--branch"):
        small.export(branch=branch)


def test_what_is_pending_is_known_without_the_files(small):
    small.answer("a/1.jpg", "sky", False)
    small.answer("a/0.jpg", "sky", True)
    pending, outcome = api.pending_export(small.work, changes="additions"), small.export()
    assert pending == (5, 8, 1, 7, 0) == (len(outcome.changed), 8, 1, outcome.unreviewed, 0)
    assert api.pending_export(small.work, changes="additions") == (0, 0, 0, 0, 0)
    small.run()
    assert api.pending_export(small.work, changes="additions") == (0, 0, 0, 0, 0)
    api.undo_export(small.work)
    assert api.pending_export(small.work, changes="additions") == pending


@needs_exiftool
def test_photos_that_exiftool_changed_stay_in_step(small):
    def inside(photo):
        return set(exiftool_fields(small.pictures / photo)[0]["Subject"])

    small.answer("a/2.jpg", "sea", True)
    embed(small, changes="additions")
    deletion = ["exiftool", "-XMP-digiKam:TagsList-=sky", "-overwrite_original", "a/0.jpg"]
    subprocess.run(deletion, cwd=small.pictures, check=True, capture_output=True)
    small.answer("a/2.jpg", "sea", None)
    small.run()
    assert small.answers() == {("a/0.jpg", "sky"): False}
    embed(small, changes="reviewed")
    assert inside("a/0.jpg") == {"sea", "dog"} and inside("a/2.jpg") == {"dog", "sky"}
    embed(small, lambda work, path: api.retract(work, exiftool=path))
    assert inside("a/0.jpg") == {"sea"} and inside("b/4.jpg") == {"sky"}
    small.run()
    assert small.answers() == {("a/0.jpg", "sky"): False}
