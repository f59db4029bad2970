"""An export and its undoing touch no file, picture or keyword but those that they mean."""

import json
import os
from datetime import datetime

import numpy as np
import pytest
from PIL import Image

from retag import api
from retag.errors import UsageError
from retag.keywords import Keyword, Role
from retag.photos.metadata.reading import read_keywords
from tests.drawn import exif, packet, photo
from tests.export import owner
from tests.export.writing import Edit, export, keywords

WRITERS = pytest.mark.parametrize("write", [api.export_xmp, api.export_embedded])


def file_of(small, name):
    return small.sidecar(name) if small.sidecar(name).exists() else small.pictures / name


def paths(small, name):
    found = read_keywords(small.pictures / name, *{file_of(small, name)} - {small.pictures / name})
    return {"|".join(keyword.path) for keyword in found}


@WRITERS
def test_undo_writes_nothing_into_another_picture(small, write):
    small.answer("a/1.jpg", "sky", False)
    write(small.work, changes="reviewed")
    file, exported = file_of(small, "a/1.jpg"), small.files()
    photo(small.pictures / "a/1.jpg", flat=["boat"])
    owner.write(file, packet(flat=["boat"]))
    small.run()
    before = small.files()
    assert "another picture" in str(api.undo_export(small.work).refused)
    assert small.files() == before
    for name, content in exported.items():
        (small.pictures / name).write_bytes(content)
    assert not api.undo_export(small.work).refused and "sky" in paths(small, "a/1.jpg")


def test_a_retraction_takes_nothing_from_another_picture(small):
    api.export_embedded(small.work, changes="additions")
    photo(small.pictures / "a/0.jpg", flat=["sea", "sky"])
    assert list(api.retract(small.work).refused) == ["a/0.jpg"]
    assert paths(small, "a/0.jpg") == {"sea", "sky"}


@WRITERS
def test_a_link_within_the_library_is_no_conflict(small, write):
    (small.pictures / "a/!best.jpg").symlink_to("../b/4.jpg")
    if write is api.export_xmp:
        owner.edit(small.sidecar("b/4.jpg"), "digiKam", add=["sky"])
        small.sidecar("a/!best.jpg").symlink_to("../b/4.jpg.xmp")
    small.run()
    before = small.files()
    assert not write(small.work, changes="additions").refused
    assert paths(small, "a/!best.jpg") == {"sea", "sky", "Animals|dog"}
    small.run()
    assert not write(small.work, changes="additions").changed
    assert not api.undo_export(small.work).refused
    assert small.files() == before and (small.pictures / "a/!best.jpg").is_symlink()
    small.run()
    assert not small.answers() and not small.export(dry_run=True).notes


def test_a_read_only_photo_is_left_alone_by_an_export_and_by_its_undoing(small):
    (small.pictures / "a/0.jpg").chmod(0o444)
    outcome = api.export_embedded(small.work, changes="additions")
    assert outcome.refused == {"a/0.jpg": "it is read-only"}
    (small.pictures / "a/1.jpg").chmod(0o444)
    assert api.undo_export(small.work).refused == {"a/1.jpg": "it is read-only"}
    assert (paths(small, "a/0.jpg"), len(paths(small, "a/1.jpg"))) == ({"sea"}, 3)


def test_an_edit_after_an_undoing_is_not_taken_for_a_backup(small):
    dated = {"exif": exif(datetime(2020, 5, 17)), "xmp": packet(flat=["sea"])}
    Image.open(path := small.pictures / "a/0.jpg").copy().save(path, **dated)
    small.run()
    small.export()
    api.export_embedded(small.work, changes="additions")
    api.undo_export(small.work)
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", delete=["sky"])
    small.run()
    assert small.answers() == {("a/0.jpg", "sky"): False}


def test_undo_gives_a_sidecar_its_old_time(small):
    owner.edit(sidecar := small.sidecar("a/0.jpg"), "digiKam", add=["sea"])
    os.utime(sidecar, (10**9, 10**9))
    small.run()
    small.export()
    assert sidecar.stat().st_mtime > 10**9
    api.undo_export(small.work)
    assert sidecar.stat().st_mtime == 10**9


@WRITERS
@pytest.mark.parametrize("runs", [False, True])
@pytest.mark.parametrize(
    ("change", "wanted"),
    [
        (("sky", "delete"), {"sea", "sky"}),
        (("sky", "rename", "heaven"), {"sea", "sky", "heaven"}),
        (("sky", "merge", "sea"), {"sea", "sky"}),
    ],
    ids=["delete", "rename", "merge"],
)
def test_a_tidied_keyword_that_is_given_again_stays(small, write, runs, change, wanted):
    api.tidy_keywords(small.work, [change])
    write(small.work, changes="reviewed")
    if runs:
        small.run()
    owner.edit(file_of(small, "a/1.jpg"), "digiKam", add=["sky"])
    small.run()
    assert not write(small.work, changes="reviewed").changed
    assert paths(small, "a/1.jpg") == wanted and "sky" not in paths(small, "b/4.jpg")
    api.tidy_keywords(small.work, [("sky", "delete")])
    write(small.work, changes="reviewed")
    assert paths(small, "a/1.jpg") == wanted - {"sky"}


def test_a_renamed_keyword_that_is_accepted_again_stands_beside_its_new_name(small):
    api.tidy_keywords(small.work, [("sky", "rename", "heaven")])
    small.export(changes="reviewed")
    small.answer("b/4.jpg", "sky", True)
    small.export(changes="reviewed")
    assert paths(small, "b/4.jpg") == {"sky", "heaven"}


def test_a_keyword_that_is_moved_back_stays_there(small):
    api.tidy_keywords(small.work, [("dog", "move", "Pets")])
    small.export(changes="reviewed")
    owner.edit(small.sidecar("a/2.jpg"), "digiKam", add=["Animals|dog"], delete=["dog"])
    small.run()
    small.export(changes="reviewed")
    assert paths(small, "a/2.jpg") == {"Animals|dog"} and "Pets|dog" in paths(small, "b/3.jpg")


def test_renames_and_moves_are_their_own_kinds_of_change(small, retag):
    api.tidy_keywords(small.work, [("dog", "move", "Pets"), ("sky", "merge", "sea")])
    assert api.pending_export(small.work, changes="reviewed") == (4, 0, 0, 0, 5)
    told = retag("export", "--work", small.work, "--xmp", "--changes", "reviewed", "--dry-run")
    assert "a/2.jpg.xmp: Animals|dog -> Pets|dog\n" in told.stdout
    assert "renames 3 keywords" in told.stderr and "moves 2 keywords" in told.stderr
    for outcome in (small.export(changes="reviewed"), api.undo_export(small.work)):
        assert {kind: n for kind, n in outcome.counts.items() if n} == {"rename": 3, "move": 2}
    assert ("a/2.jpg", "Animals|dog", "move", "Pets|dog") in outcome.keywords


def test_a_guess_that_is_also_a_parent_is_taken_back_whole(tmp_path):
    root, town = tmp_path / "photos", Keyword("town", role=Role.MACHINE)
    photo(root / "a.jpg", flat=["fence"], lightroom=["town|fence"])
    export(root, {"a.jpg": Edit((town,))})
    assert town in keywords(root)["a.jpg"]
    export(root, {"a.jpg": Edit()})
    assert owner.entries(root / "a.jpg.xmp", "flat") == ["fence"]
    assert keywords(root)["a.jpg"] == {Keyword("fence", ("town",))}


@pytest.mark.parametrize("typed", ["Anna", "anna", "People|Anna"])
def test_a_person_keeps_their_place(small, typed):
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea", "People|Anna"])
    small.run()
    small.answer("b/4.jpg", typed, True)
    small.export(changes="reviewed")
    assert paths(small, "b/4.jpg") == {"sky", "People|Anna"}
    small.answer("b/4.jpg", typed, None)
    small.export(changes="reviewed")
    assert paths(small, "b/4.jpg") == {"sky"} and "People|Anna" in paths(small, "a/0.jpg")


def test_a_slash_makes_no_level_in_digikams_field(tmp_path):
    root, grain = tmp_path / "photos", Keyword("1/3 grain", ("Film",))
    photo(root / "a.jpg", flat=["B/W"], digikam=["B/W"])
    export(root, {"a.jpg": Edit((grain,))})
    assert owner.entries(root / "a.jpg.xmp", "digikam") == ["B\\W", "Film/1\\3 grain"]
    assert keywords(root)["a.jpg"] == {Keyword("B/W"), grain}
    export(root, {"a.jpg": Edit((grain,), (Keyword("B/W"),))})
    assert owner.entries(root / "a.jpg.xmp", "digikam") == ["Film/1\\3 grain"]


@pytest.mark.parametrize("victim", ["set/annotations/instances.json", "set/0.jpg.json", "link"])
def test_no_output_replaces_a_file_that_the_run_reads(tmp_path, victim):
    labels = tmp_path / "set/annotations/instances.json"
    labels.parent.mkdir(parents=True)
    Image.new("RGB", (8, 8)).save(tmp_path / "set/0.jpg")
    (tmp_path / "set/0.jpg.json").write_text('{"photoTakenTime": {"timestamp": "1"}}')
    box = {"id": 1, "image_id": 0, "category_id": 1, "bbox": [1, 2, 3, 4]}
    named = {"images": [{"id": 0, "file_name": "0.jpg"}], "categories": [{"id": 1, "name": "cat"}]}
    labels.write_text(json.dumps(named | {"annotations": [box]}))
    (tmp_path / "link").hardlink_to(labels)
    np.savez(features := tmp_path / "f.npz", photos=["0.jpg"], features=np.ones((1, 2)))
    work = tmp_path / "work"
    api.run(
        tmp_path / "set", work, tags=tmp_path / "set", features=features, method="owner", jobs=1
    )
    with pytest.raises(UsageError, match="does not write"):
        api.export_tables(work, jsonl=tmp_path / victim)


def test_a_table_that_the_owner_has_edited_is_kept(small, tmp_path):
    table = tmp_path / "tags.csv"
    for changes in ("reviewed", "all"):
        api.export_tables(small.work, csv=table, changes=changes)
    assert list(tmp_path.glob("*.csv")) == [table]
    table.write_bytes(edited := table.read_bytes() + b"checked by Anna\n")
    api.export_tables(small.work, csv=table)
    assert (tmp_path / "tags.old1.csv").read_bytes() == edited != table.read_bytes()
