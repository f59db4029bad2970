import csv
import subprocess

import pytest

from retag import api
from retag.workdir.history.verdicts import Verdict
from tests.drawn import contents, exiftool_fields, needs_exiftool, packet
from tests.export.conftest import EVERY_ADDITION
from tests.helpers import read_scores, read_table, record_verdicts


def pairs(work, *actions):
    return {(row["photo"], row["tag"]) for row in read_table(work) if row["action"] in actions}


def keywords(paths):
    """As ExifTool reads them, by the name of the photo."""
    return {
        (path.name.removesuffix(".xmp"), tag)
        for path, fields in zip(paths, exiftool_fields(*paths), strict=True)
        for tag in fields.get("Subject", [])
    }


@needs_exiftool
def test_sidecars_add_once_and_undo_restores_every_byte(retag, library):
    pictures, work = library
    photo, _ = min(pairs(work, "add"))
    (pictures / f"{photo}.xmp").write_bytes(packet(attributes='xmp:Rating="4"', flat=["mine"]))
    retag("run", "--work", work)
    before = contents(pictures)
    assert photo in retag("export", "--work", work, "--xmp", *EVERY_ADDITION, "--dry-run").stdout
    assert contents(pictures) == before

    retag("export", "--work", work, "--xmp", *EVERY_ADDITION)
    changed = {photo for photo, _ in pairs(work, "add")}
    expected = {pair for pair in pairs(work, "add", "keep", "remove") if pair[0] in changed}
    assert keywords(sorted(pictures.glob("*.xmp"))) == expected
    assert exiftool_fields(pictures / f"{photo}.xmp")[0]["Rating"] == "4"
    after = contents(pictures)
    assert all(after[name] == before[name] for name in before if name.endswith(".jpg"))

    retag("export", "--work", work, "--xmp", *EVERY_ADDITION)
    assert contents(pictures) == after
    retag("export", "--work", work, "--undo")
    assert contents(pictures) == before


def test_retag_does_not_learn_from_what_it_wrote(retag, library, tmp_path):
    pictures, work = library
    retag("export", "--work", work, "--xmp", *EVERY_ADDITION)
    retag("run", pictures, "--work", tmp_path / "anew", "--backbone", "sift")
    assert pairs(work, "add") <= pairs(tmp_path / "anew", "keep")
    assert (read_scores(tmp_path / "anew")[2] == read_scores(work)[2]).all()


@needs_exiftool
def test_only_reviewed_changes_under_another_folder(retag, library, tmp_path):
    (pictures, work), out = library, tmp_path / "out"
    added, removed = min(pairs(work, "add")), max(pairs(work, "keep"))
    verdicts = [Verdict(added[0], "", added[1], True), Verdict(removed[0], "", removed[1], False)]
    record_verdicts(work, verdicts)
    retag("export", "--work", work, "--xmp", "--changes", "reviewed", "--to", out)
    owners = {pair for pair in pairs(work, "keep", "remove") if pair[0] in (added[0], removed[0])}
    assert keywords(sorted(out.iterdir())) == (owners | {added}) - {removed}
    assert not any(pictures.glob("*.xmp"))


def test_a_sidecar_that_appeared_since_the_run_is_left_alone(retag, library):
    pictures, work = library
    sidecar = pictures / f"{min(pairs(work, 'add'))[0]}.xmp"
    sidecar.write_bytes(packet(flat=["new"]))
    assert (
        sidecar.name in retag("export", "--work", work, "--xmp", *EVERY_ADDITION, status=1).stderr
    )
    assert sidecar.read_bytes() == packet(flat=["new"])


@needs_exiftool
def test_exiftool_embeds_the_changes(retag, library, tmp_path):
    pictures, work = library
    told = retag(
        "export", "--work", work, "--exiftool", tmp_path / "changes.args", *EVERY_ADDITION
    ).stderr
    subprocess.run(told.splitlines()[-1].split(": ")[1], shell=True, check=True)
    assert keywords(sorted(pictures.glob("*.jpg"))) == pairs(work, "add", "keep", "remove")


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_table_comes_back_unchanged(retag, library, tmp_path, kind):
    (_, work), table = library, tmp_path / f"tags.{kind}"
    retag("export", "--work", work, f"--{kind}", table, "--changes", "all")
    expected = pairs(work, "add", "keep")
    api.run(None, work, tags=table)
    assert pairs(work, "keep", "remove") == expected


def test_no_cell_is_a_formula(retag, library, tmp_path):
    retag("export", "--work", library[1], "--csv", tmp_path / "sheet.csv")
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as lines:
        cells = [cell for row in csv.reader(lines) for cell in row if "=clouds()" in cell]
    assert cells
    assert not any(cell.startswith("=") for cell in cells)
