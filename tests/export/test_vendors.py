"""A removed keyword leaves every field, and a new sidecar hides nothing."""

import shutil
import subprocess

import pytest
from PIL import Image

from retag import api
from retag.keywords import Keyword, Role
from retag.sync.exiftool import config_path
from retag.workdir.history.verdicts import Verdict
from tests.drawn import contents, exiftool_fields, needs_exiftool, packet, photo
from tests.export import owner
from tests.export.writing import Edit, export, keywords, list_for_exiftool, undo
from tests.helpers import read_table, record_verdicts

pytestmark = needs_exiftool

HERON = Keyword("heron", ("Birds",), Role.MACHINE)
CATEGORIES = (
    '<Categories><Category Assigned="1">bench</Category><Category Assigned="0">Water'
    '<Category Assigned="1">Puddle</Category></Category></Categories>'
)
EVERY_FIELD = [
    *(
        f"-{tag}={text}"
        for tag in ("Subject", "WeightedFlatSubject")
        for text in ("bench", "Puddle")
    ),
    *(
        f"-XMP:{tag}={text}"
        for tag, separator in {
            "HierarchicalSubject": "|",
            "TagsList": "/",
            "LastKeywordXMP": "/",
            "LastKeywordIPTC": "/",
        }.items()
        for text in ("bench", f"Water{separator}Puddle")
    ),
    *(
        f"-XMP-{tag}={text}"
        for tag in ("mediapro:CatalogSets", "expressionmedia:CatalogSets", "acdsee:Keywords")
        for text in ("bench", "Water|Puddle")
    ),
    f"-XMP-acdsee:Categories={CATEGORIES}",
    "-XMP-pdf:Keywords=bench, puddle",
    "-XMP-mwg-kw:KeywordInfo={Hierarchy=[{Keyword=bench},"
    "{Keyword=Water,Children=[{Keyword=Puddle}]}]}",
    "-XMP-ics:TagStructure=[{LabelName=bench},{LabelName=Water,SubLabels=[{LabelName=Puddle}]}]",
]


def exiftool(*arguments, cwd=None):
    done = subprocess.run(["exiftool", *arguments], cwd=cwd, capture_output=True, check=True)
    assert not done.stderr
    return done.stdout.decode()


def embed(root, edits):
    path = root.parent / "changes.args"
    assert not list_for_exiftool(root, edits, path).refused
    exiftool("-config", config_path(path), "-@", path, cwd=root)


@pytest.fixture
def root(tmp_path):
    return photo(tmp_path / "photos/a.jpg").parent


def test_a_removed_keyword_leaves_every_field_of_a_sidecar(root):
    exiftool(*EVERY_FIELD, root / "a.jpg.xmp")
    before = (root / "a.jpg.xmp").read_text()
    export(root, {"a.jpg": Edit(remove=(Keyword("puddle"),))})
    after = (root / "a.jpg.xmp").read_text()
    assert before.lower().count("puddle") == 13 and "puddle" not in after.lower()
    assert after.count("bench") == 14 and "Water" not in after  # the marks name it too


def test_a_removed_keyword_leaves_every_field_of_a_photo(root):
    others = ["-IPTC:Keywords=bench", "-IPTC:Keywords=PUDDLE", "-XPKeywords=puddle;bench"]
    exiftool(*EVERY_FIELD, *others, root / "a.jpg")
    embed(root, {"a.jpg": Edit(remove=(Keyword("puddle"),))})
    fields = exiftool("-a", "-G1", root / "a.jpg")
    assert "puddle" not in fields.lower() and fields.count("bench") == 14


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_keyword_leaves_iptc_in_either_encoding(root, encoding):
    photo(root / "a.jpg", [word.encode(encoding) for word in ("Bäckerei", "hors d’œuvre")])
    gone = Keyword("hors d’œuvre"), Keyword("bäckerei")
    for removed, left in ((gone[:1], {Keyword("Bäckerei")}), (gone, set())):
        embed(root, {"a.jpg": Edit(remove=removed)})
        assert keywords(root) == {"a.jpg": left}


def test_a_keyword_leaves_the_fields_that_spell_it_with_slashes(root):
    paths = ["People/Ada", "Events/picnic", "f/2.8"]
    (root / "a.xmp").write_bytes(packet(flat=paths, lightroom=paths, digikam=paths))
    export(root, {"a.jpg": Edit((HERON,), (Keyword("picnic", ("Events",)),))})
    assert b"picnic" not in (root / "a.xmp").read_bytes()
    assert owner.entries(root / "a.xmp", "flat") == ["People/Ada", "f/2.8", "heron"]
    assert {keyword.text for keyword in keywords(root)["a.jpg"]} == {"Ada", "f/2.8", "heron"}


def test_a_new_sidecar_has_the_rating_and_captions_of_its_photo(root):
    darktable = 'xmlns:darktable="http://darktable.sf.net/" darktable:history_end="3"'
    inside = packet(attributes=f'xmp:Rating="4" xmp:Label="Red" {darktable}', flat=["lake"])
    Image.new("RGB", (32, 24)).save(root / "a.jpg", xmp=inside)
    photo(root / "b.jpg")
    older = ["-EXIF:Rating=2", "-EXIF:Artist=A. Person", "-IPTC:Caption-Abstract=Am Fluß"]
    exiftool(*older, "-overwrite_original", root / "b.jpg")
    export(root, dict.fromkeys(["a.jpg", "b.jpg"], Edit((HERON,))))
    a, b = exiftool_fields(root / "a.jpg.xmp", root / "b.jpg.xmp")
    assert (a["Rating"], a["Label"], a["Subject"]) == ("4", "Red", ["lake", "heron"])
    assert b"darktable" not in (root / "a.jpg.xmp").read_bytes()  # its edits are in the pixels
    assert (b["Rating"], b["Creator"], b["Description"]) == ("2", ["A. Person"], "Am Fluß")


def test_both_sidecars_and_darktables_duplicates_get_the_keywords(root):
    photo(root / "a_02.jpg")
    (root / "a.xmp").write_bytes(packet(flat=["lake"]))
    for name in ("a.jpg.xmp", "a_02.jpg.xmp"):
        (root / name).write_bytes(packet(attributes='xmp:Rating="1"'))
    (root / "a_01.jpg.xmp").write_bytes(packet(flat=["sepia"]))
    before = contents(root)
    export(root, {"a.jpg": Edit((HERON,))})
    assert {path.name: owner.leaves(path, "flat") for path in root.glob("*.xmp")} == {
        "a.xmp": {"lake", "heron"},
        "a.jpg.xmp": {"lake", "heron"},
        "a_01.jpg.xmp": {"sepia", "heron"},
        "a_02.jpg.xmp": set(),  # another photo's
    }
    undo(root)
    assert contents(root) == before


def test_a_jpeg_loses_a_keyword_that_its_raws_sidecar_cannot_hide(root):
    photo(root / "a.jpg", flat=["scree", "ibex"])
    photo(root / "a.nef")
    (root / "a.xmp").write_bytes(packet(flat=["tarn"]))
    export(root, dict.fromkeys(["a.jpg", "a.nef"], Edit((HERON,), (Keyword("ibex"),))))
    assert keywords(root) == {
        "a.jpg": {Keyword("tarn"), Keyword("scree"), HERON},
        "a.nef": {Keyword("tarn"), HERON},
    }


@pytest.mark.parametrize("into_photos", [False, True])
def test_the_shared_files_of_programs_lose_and_gain_keywords(shared, tmp_path, into_photos):
    root, work = tmp_path / "programs", tmp_path / "work"
    shutil.copytree(shared / "awkward/programs", root, copy_function=shutil.copyfile)
    for folder in (root, *filter(lambda path: path.is_dir(), root.rglob("*"))):
        folder.chmod(0o755)
    if into_photos:  # a sidecar would hide what is inside, and ExifTool writes no BigTIFF
        for folder in {root / "bigtiff", *(sidecar.parent for sidecar in root.rglob("*.xmp"))}:
            shutil.rmtree(folder)
    start = contents(root)
    api.run(root, work, backbone="sift", words=4, method="owner", min_uses=1, jobs=1)
    rows = read_table(work)
    doomed = {row["photo"]: row["tag"] for row in rows if row["score"]}
    said = [Verdict(name, "", tag, False) for name, tag in doomed.items()]
    record_verdicts(work, said + [Verdict(name, "", "postbox", True) for name in doomed])
    api.run(None, work)
    wanted = {(row["photo"], row["tag"]) for row in read_table(work) if row["action"] != "remove"}
    if into_photos:
        outcome = api.export_exiftool(work, tmp_path / "args", changes="reviewed")
        command = ["exiftool", "-config", tmp_path / "args.config", "-@", tmp_path / "args"]
        subprocess.run(command, cwd=root, check=True, capture_output=True)
    else:
        outcome = api.export_xmp(work, changes="reviewed")
    assert not outcome.refused and not any(root.glob("app_library/**/*.xmp"))
    api.run(root, tmp_path / "anew", backbone="sift", words=4, method="owner", min_uses=1, jobs=1)
    assert {(row["photo"], row["tag"]) for row in read_table(tmp_path / "anew")} == wanted
    if not into_photos:
        assert b"puddle" not in (root / "removed_tag_survives/park.jpg.xmp").read_bytes()
        api.undo_export(work)
        assert contents(root) == start


def test_photos_that_exiftool_cannot_change_are_named(root):
    Image.new("RGB", (32, 24)).save(root / "big.tif", big_tiff=True)
    photo(root / "raw.nef")
    edits = dict.fromkeys(["a.jpg", "big.tif", "raw.nef"], Edit((HERON,)))
    outcome = list_for_exiftool(root, edits, root.parent / "changes.args")
    assert list(outcome.changed) == ["a.jpg"] and "big.tif, raw.nef" in outcome.notes[0]
