"""The real darktable and digiKam, as an owner uses them. `make programs` runs these."""

import os
import subprocess
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from retag.commands import cli
from retag.workdir.artifacts.collection import Collection
from retag.workdir.history.verdicts import Verdict, read_verdicts
from tests.drawn import exif, exiftool_fields, packet, photo
from tests.export import owner
from tests.export.conftest import EVERY_ADDITION
from tests.helpers import read_table, record_verdicts
from tests.programs.darktable import Darktable
from tests.programs.desktop import Desktop
from tests.programs.digikam import Digikam

HERON, SEA = "Birds|heron", "Water|sea"
GIVEN = {"a1.jpg": HERON, "a2.jpg": HERON, "b1.jpg": SEA, "b2.jpg": SEA}
MISSING = {"a3.jpg": HERON, "a4.jpg": HERON, "b3.jpg": SEA}
NAMES = sorted(GIVEN | MISSING)


def with_programs(*kinds):
    asked = os.environ.get("RETAG_TEST_PROGRAMS", "").split()
    marks = {k: pytest.mark.skipif(k.command not in asked, reason="`make programs`") for k in kinds}
    cases = [pytest.param(kind, marks=mark, id=kind.name) for kind, mark in marks.items()]
    return pytest.mark.parametrize("program", cases, indirect=True)


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """Not in pytest's own folder, which no other user may enter."""
    with TemporaryDirectory() as home:
        made = Desktop(Path(home), tmp_path / "screen.png")
        monkeypatch.setenv("HOME", home)
        for minute, name in enumerate(NAMES):
            taken = exif(datetime(2021, 6, 5, 12, minute), (-12.5, 7.25), Make="Acme", Model="Z1")
            photo(made.pictures / name, exif=taken if name < "b" else b"")
        yield made


@pytest.fixture
def uses_sidecars():
    return True


@pytest.fixture
def program(request, desktop, uses_sidecars):
    """The owner has tagged some of the photos in it, and rated and edited another."""
    made = request.param(desktop, uses_sidecars)
    with made.opened():
        for name, path in GIVEN.items():
            made.tag(name, path)
        made.tag("a1.jpg", "People|Ada")
        made.rate("a3.jpg", 4)
        made.edit("a3.jpg")
    return made


@pytest.fixture
def run(retag, desktop, tmp_path):
    """Runs retag with features by which the photos of one letter look alike."""
    features = np.array([[name[0] == "a", name[0] == "b"] for name in NAMES], np.float32)
    np.savez(tmp_path / "features.npz", photos=NAMES, features=features)
    method = "--method", "tagvote", "--votes", 2, "--top", 1, "--min-uses", 2

    def run_in(work, *options):
        inputs = desktop.pictures, "--features", tmp_path / "features.npz"
        return retag("run", *inputs, *method, "--work", work, *options)

    return run_in


def rows(work):
    """Less the flat repeats of parents, which darktable writes into sidecars."""
    kept = (row for row in read_table(work) if row["tag"] not in ("Birds", "Water", "People"))
    return sorted(kept, key=lambda row: (row["photo"], row["tag"]))


def tags(work, action):
    return {(row["photo"], row["path"]) for row in rows(work) if row["action"] == action}


def rejections(work):
    return [(v.photo, v.tag) for v in read_verdicts(work) if not v.present]


@pytest.mark.parametrize("source", ["catalogue", "sidecars"])
@with_programs(Darktable, Digikam)
def test_the_round_trip(retag, run, program, source, tmp_path):
    before, edits = program.catalog.read_bytes(), program.edits("a3.jpg")
    run(tmp_path / "catalogue", "--catalog", program.catalog)
    run(tmp_path / "sidecars")
    assert program.catalog.read_bytes() == before
    assert rows(tmp_path / "catalogue") == rows(tmp_path / "sidecars")
    work = tmp_path / source
    assert tags(work, "keep") == {*GIVEN.items(), ("a1.jpg", "People|Ada")}
    assert tags(work, "add") == set(MISSING.items())
    with Collection(work / "collection.h5") as collection:
        np.testing.assert_equal(collection.times() % 3600, [0, 60, 120, 180] + [np.nan] * 3)
        np.testing.assert_allclose(collection.positions()[:4], [(-12.5, 7.25)] * 4)

    told = retag("export", "--work", work, "--xmp", *EVERY_ADDITION).stderr
    program.follow(told)
    assert {name: program.keywords(name) - {"People|Ada"} for name in NAMES} == {
        name: {path} for name, path in (GIVEN | MISSING).items()
    }
    assert program.rating("a3.jpg") == 4
    assert edits and program.edits("a3.jpg") == edits

    with program.opened():
        program.untag("a4.jpg", HERON)
    run(work)
    # Without its catalogue, darktable's deleting looks like its overwriting, so the owner says.
    lost = ["--lost", "reject"] * ((program.name, source) == ("darktable", "sidecars"))
    retag("export", "--work", work, "--xmp", "--jsonl", tmp_path / "tags.jsonl", *lost)
    assert rejections(work) == [("a4.jpg", "heron")]
    assert '"a4.jpg", "tags": []' in (tmp_path / "tags.jsonl").read_text()
    with program.opened():
        program.reread()
    assert (program.keywords("a3.jpg"), program.keywords("a4.jpg")) == ({HERON}, set())


@pytest.fixture
def export_and_follow(run, program, tmp_path):
    """Exports, and does what is printed until nothing is left. Returns whether files waited."""

    def follow(state, *options):
        work, before, has_waited = tmp_path / "work", state(), False
        run(work)
        for _ in range(5):
            result = CliRunner().invoke(cli, ["export", "--work", str(work), *options])
            print(result.output)
            program.follow(result.stderr)
            if "--lost write" in result.stderr:
                options += ("--lost", "write")
            elif "with --catalog" in result.stderr:
                run(work, "--catalog", program.catalog)
            elif "Then run and export again" in result.stderr:
                has_waited = True
                run(work)
            else:
                assert result.exit_code == 0
                return has_waited
            assert state() == before
        raise AssertionError("the steps lead nowhere")

    return follow


@pytest.mark.parametrize("uses_sidecars", [False], ids=["database only"])
@pytest.mark.parametrize("case", ["catalogue given", "found, stale files", "not found", "embedded"])
@with_programs(Darktable, Digikam)
def test_the_printed_steps_lose_nothing(
    run, export_and_follow, program, desktop, case, tmp_path, monkeypatch
):
    def state():
        shown = {name: (program.keywords(name), program.edits(name)) for name in NAMES}
        return shown, program.rating("a3.jpg")

    def with_heron(*names):
        return before[0] | {name: ({HERON}, before[0][name][1]) for name in names}, 4

    work, before, how = tmp_path / "work", state(), "--embed" if case == "embedded" else "--xmp"
    assert not any(desktop.pictures.glob("*.xmp")) and before[0]["a3.jpg"][1] and before[1] == 4
    if case == "found, stale files":  # as a camera rates a photo
        owner.write(desktop.pictures / "a3.jpg", packet(attributes='xmp:Rating="1"'))
    elif case == "not found":
        monkeypatch.setattr("retag.sync.programs.catalogs_near", lambda root: [])
    run(work, *["--catalog", program.catalog] * (case in ("catalogue given", "embedded")))
    record_verdicts(work, [Verdict(name, "", HERON, True) for name in ("a3.jpg", "a4.jpg")])
    has_waited = export_and_follow(state, how)
    assert has_waited == (program.name == "darktable" or case == "found, stale files")
    assert state() == with_heron("a3.jpg", "a4.jpg")

    record_verdicts(work, [Verdict("a4.jpg", "", "heron", False)])
    export_and_follow(state, how)
    assert state() == with_heron("a3.jpg")


@pytest.mark.parametrize("uses_sidecars", [False], ids=["database only"])
@with_programs(Digikam)
def test_digikam_keeps_a_photos_texts_and_a_films_tags(
    run, export_and_follow, program, desktop, tmp_path
):
    def state():
        return program.keywords("a1.jpg"), program.keywords("film.mp4"), program.texts("a4.jpg")

    texts = {"IPTC:City": "Oslo", "IPTC:Headline": "Pier", "EXIF:UserComment": "Faded"}
    fields = [f"-{name}={text}" for name, text in texts.items()]
    subprocess.run(["exiftool", "-overwrite_original", *fields, desktop.pictures / "a4.jpg"])
    film = cv2.VideoWriter(
        desktop.pictures / "film.mp4", cv2.VideoWriter.fourcc(*"mp4v"), 1, (64, 64)
    )
    film.write(np.zeros((64, 64, 3), np.uint8))
    film.release()
    with program.opened():
        program.reread()
        program.tag("film.mp4", SEA)
    work, before = tmp_path / "work", state()
    assert before[1] == {SEA} and before[2] >= set(texts.values())
    run(work, "--catalog", program.catalog)
    record_verdicts(work, [Verdict("a4.jpg", "", HERON, True)])
    assert not export_and_follow(state, "--xmp")
    assert state() == before and program.keywords("a4.jpg") == {HERON}
    record_verdicts(work, [Verdict("a4.jpg", "", "heron", False)])
    assert export_and_follow(state, "--xmp")
    assert state() == before and not program.keywords("a4.jpg")


@with_programs(Darktable)
def test_what_darktable_overwrote_is_written_again_and_reaches_duplicates(
    retag, run, program, desktop, tmp_path
):
    with program.opened():
        program.duplicate("a4.jpg")
    run(tmp_path / "work", "--catalog", program.catalog)
    retag("export", "--work", tmp_path / "work", "--xmp", *EVERY_ADDITION)
    with program.opened():
        program.rate("a4.jpg", 2)
    assert "HierarchicalSubject" not in exiftool_fields(desktop.pictures / "a4.jpg.xmp")[0]

    run(tmp_path / "work")
    retag("export", "--work", tmp_path / "work", "--xmp", *EVERY_ADDITION)
    with program.opened():
        program.reread()
    assert program.keywords("a4.jpg") == program.keywords("a4.jpg", version=1) == {HERON}
    assert program.rating("a4.jpg") == 2 and rejections(tmp_path / "work") == []


@with_programs(Darktable, Digikam)
def test_a_keyword_that_retag_takes_back_leaves_the_program(retag, run, program, tmp_path):
    run(tmp_path / "work", "--catalog", program.catalog)
    for options, expected in [(["--xmp", *EVERY_ADDITION], {HERON}), (["--retract"], set())]:
        retag("export", "--work", tmp_path / "work", *options)
        with program.opened():
            program.reread()
        assert (program.keywords("a2.jpg"), program.keywords("a3.jpg")) == ({HERON}, expected)


@with_programs(Digikam)
def test_digikams_catalogue_is_read_while_it_is_open_and_without_its_trash(
    retag, program, desktop, tmp_path
):
    with program.opened():
        program.trash("b2.jpg")
        result = retag(
            "extract", desktop.pictures, "--catalog", program.catalog, "--work", tmp_path
        )
        program.tag("b3.jpg", SEA)
    assert "holds 6 of the photos" in result.stderr and "match no photo" not in result.stderr
