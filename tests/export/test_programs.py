"""Nothing is written that a photo program could not read without loss, nor what is private."""

import re
import subprocess

import pytest

from retag import api
from retag.keywords import Keyword, Role
from tests import catalogs
from tests.drawn import contents, exiftool_fields, needs_exiftool, packet, photo
from tests.export import owner
from tests.export.writing import Edit, export, keywords

HERON = Keyword("heron", ("Birds",), Role.MACHINE)


def catalogue(small, program, script="", more=None, folder="elsewhere"):
    given = {name: (*tags, *(more or {}).get(name, ())) for name, tags in small.given.items()}
    items = [catalogs.Item(*item) for item in given.items()]
    path = catalogs.WRITERS[program](small.work.parent / folder, items, str(small.pictures))
    catalogs.execute(path, script)
    return path


def folders(names):
    return {name.partition("/")[0] for name in names}


@pytest.mark.parametrize("is_given", [True, False])
def test_darktable_gets_no_sidecar_but_its_own(small, is_given):
    for name, tags in small.given.items():
        if name != "a/0.jpg":
            owner.edit(small.sidecar(name), "darktable", add=tags)
    path = catalogue(small, "darktable", folder="darktable")
    small.run(**{"catalog": path} if is_given else {})
    outcome = small.export()
    assert list(outcome.refused) == ["a/0.jpg.xmp"] and not small.sidecar("a/0.jpg").exists()
    assert "write sidecar files" in outcome.notes[0] and "add to library" in outcome.notes[1]
    assert list(small.export(ignore="darktable").changed) == ["a/0.jpg.xmp"]


def test_a_stale_sidecar_of_darktables_holds_back_its_folder(small):
    for name, tags in small.given.items():
        owner.edit(small.sidecar(name), "darktable", add=tags)
    small.run(catalog=catalogue(small, "darktable", "UPDATE images SET flags = 4 WHERE id = 2"))
    outcome = small.export()
    assert (folders(outcome.refused), folders(outcome.changed)) == ({"a"}, {"b"})
    assert "add b to it again" in outcome.notes[1]


def test_with_no_catalogue_darktables_folders_get_no_new_sidecar_and_no_step_is_named(small):
    owner.edit(small.sidecar("a/0.jpg"), "darktable", add=["sea"])
    small.run()
    outcome = small.export()
    assert list(outcome.refused) == ["a/1.jpg.xmp", "a/2.jpg.xmp"]
    assert "--catalog" in outcome.notes[-1] and "add to library" not in str(outcome.notes)


def test_digikam_is_told_to_clean_up_only_where_the_files_have_all(small):
    rated = """ALTER TABLE ImageInformation ADD rating;
        UPDATE ImageInformation SET rating = 4 WHERE imageid = 1"""
    small.run(catalog=catalogue(small, "digiKam", rated))
    outcome = small.export()
    assert not outcome.refused and 'rescan files" is off' in outcome.notes[0]
    small.answer("a/1.jpg", "sky", False)
    small.answer("b/3.jpg", "sky", False)
    outcome = small.export()
    assert list(outcome.refused) == ["a/1.jpg.xmp"] and "Write Metadata" in outcome.notes[0]
    assert "From Files for b, and for no other" in outcome.notes[-1]
    saved = 'xmlns:ms="http://ns.microsoft.com/photo/1.0/" xmp:Rating="4" ms:Rating="75"'
    small.sidecar("a/0.jpg").write_bytes(packet(attributes=saved, flat=["sea"]))
    small.run()
    assert not small.export().refused


def with_a_rejection_in_each_folder(small, path):
    small.run(catalog=path)
    small.export()
    small.answer("a/1.jpg", "sky", False)
    small.answer("b/3.jpg", "sky", False)
    return small.export()


def test_digikam_does_not_clean_up_an_album_with_a_film_whose_tags_are_in_no_file(small):
    (small.pictures / "a/film.mp4").write_bytes(b"film")
    small.given = small.given | {"a/film.mp4": ["sea"]}
    outcome = with_a_rejection_in_each_folder(small, catalogue(small, "digiKam"))
    assert (folders(outcome.refused), folders(outcome.changed)) == ({"a"}, {"b"})
    owner.edit(small.sidecar("a/film.mp4"), "digiKam", add=["sea"])
    assert folders(small.export().changed) == {"a"}


def test_digikam_does_not_clean_up_an_album_with_a_damaged_sidecar(small):
    small.sidecar("a/0.jpg").write_text("<x:xmpmeta")
    outcome = with_a_rejection_in_each_folder(small, catalogue(small, "digiKam"))
    assert folders(outcome.changed) == {"b"} and "a/1.jpg.xmp" in outcome.refused


def test_digikam_does_not_clean_up_an_album_whose_files_lack_the_hierarchy(small):
    small.given = small.given | {"a/0.jpg": ["Water|sea"]}
    small.run(catalog=catalogue(small, "digiKam"))
    small.answer("a/1.jpg", "sky", False)
    assert list(small.export(changes="reviewed").refused) == ["a/1.jpg.xmp"]


def test_digikam_does_not_clean_up_a_keyword_that_the_owner_gave_again(small):
    small.run(catalog=catalogue(small, "digiKam"))
    small.export()
    api.retract(small.work, tags=["sky"])
    small.run(catalog=catalogue(small, "digiKam", folder="later"))
    small.run(catalog=catalogue(small, "digiKam", more={"a/0.jpg": ["sky"]}, folder="latest"))
    small.answer("a/1.jpg", "sky", False)
    assert "a/1.jpg.xmp" in small.export().refused


@pytest.mark.parametrize(
    "later",
    [
        """ALTER TABLE images ADD history_end; UPDATE images SET history_end = 3 WHERE id = 1;
        CREATE TABLE history_hash AS SELECT 1 AS imgid, x'beef' AS current_hash""",
        "CREATE TABLE color_labels AS SELECT 1 AS imgid, 0 AS color",
        "CREATE TABLE meta_data AS SELECT 1 AS id, 5 AS key, 'Print it.' AS value",
        """INSERT INTO images (id, film_id, filename, version, flags, model)
            VALUES (9, 1, '0.jpg', 1, 4, 'Z1');
        INSERT INTO tagged_images SELECT 9, tagid FROM tagged_images WHERE imgid = 1""",
    ],
    ids=["a module adjusted again", "the red label", "a note", "a duplicate's rating"],
)
def test_what_darktable_has_changed_since_it_wrote_a_sidecar_holds_back_the_folder(small, later):
    for name, tags in (small.given | {"a/0_01.jpg": ["sea"]}).items():
        owner.edit(small.sidecar(name), "darktable", add=tags)
    history = 'history_end="3" history_current_hash="f00d" ' * ("hash" in later)
    sidecar = small.sidecar("a/0.jpg")
    sidecar.write_text(sidecar.read_text().replace("rdf:about", f"{history}rdf:about"))
    small.run(catalog=catalogue(small, "darktable", later))
    outcome = small.export()
    assert (folders(outcome.refused), folders(outcome.changed)) == ({"a"}, {"b"})


def test_embedded_keywords_reach_a_later_sidecar_that_has_none(small):
    api.export_embedded(small.work, changes="additions")
    owner.edit(small.sidecar("a/0.jpg"), "darktable")
    small.run()
    assert list(api.export_embedded(small.work, changes="additions").changed) == ["a/0.jpg.xmp"]
    assert small.held("a/0.jpg") == {"sea", "sky", "dog"}


def test_only_the_owners_program_is_named_in_the_steps(small):
    def named(outcome):
        return [name for name in catalogs.WRITERS if name in str(outcome.notes)]

    assert named(small.export(only="b")) == []
    catalogue(small, "Lightroom", folder="Lightroom")
    small.run(catalog=catalogue(small, "digiKam"))
    assert named(small.export()) == ["digiKam"]


def test_lightroom_gets_what_it_reads_once_it_has_saved(small):
    unsaved = "CREATE TABLE Adobe_AdditionalMetadata AS SELECT 1 AS image, 1 AS externalXmpIsDirty"
    (small.pictures / "b/4.nef").write_bytes((small.pictures / "b/4.jpg").read_bytes())
    small.given = small.given | {"b/4.nef": ["sky"]}
    small.answer("b/3.jpg", "sea", True)
    small.run(catalog=catalogue(small, "Lightroom", unsaved))
    outcome = small.export()
    assert list(outcome.changed) == ["b/4.xmp"] and "--embed" in outcome.refused["b/3.xmp"]
    outcome = api.export_embedded(small.work, changes="additions")
    assert folders(outcome.refused) == {"a"} and list(outcome.changed) == ["b/3.jpg", "b/4.jpg"]
    assert "Save Metadata to Files" in outcome.notes[0]


@pytest.mark.parametrize("is_given", [True, False])
@pytest.mark.parametrize("flag", [1, 2], ids=["category", "private"])
def test_darktables_private_keywords_are_not_spread(small, flag, is_given, tmp_path):
    for name, tags in small.given.items():
        owner.edit(small.sidecar(name), "darktable", add=tags)
    path = catalogue(small, "darktable", folder="darktable")
    flags = f"ALTER TABLE tags ADD flags; UPDATE tags SET flags = {flag} WHERE name = 'sea'"
    catalogs.execute(path.with_name("data.db"), flags)
    small.run(**{"catalog": path} if is_given else {})
    api.export_embedded(small.work, changes="additions")
    api.export_tables(small.work, csv=tmp_path / "tags.csv", changes="additions")
    assert {name for name in small.given if "sea" in small.held(name)} == {"a/0.jpg", "a/1.jpg"}
    assert "sea" not in (tmp_path / "tags.csv").read_text()


@pytest.mark.parametrize(
    "change",
    [
        ("clinic", "rename", "ward"),
        ("clinic", "move", "Health"),
        ("clinic", "split", "Health|ward; Hidden"),
        ("clinic", "merge", "sky"),
        ("Secret", "rename", "Hidden"),
        ("sea", "merge", "clinic"),
        ("sea", "move", "Secret"),
    ],
    ids=" ".join,
)
def test_a_private_keyword_stays_private_however_it_is_tidied(small, change, tmp_path):
    path = catalogue(small, "darktable", more={"a/0.jpg": ("Secret|clinic", "Secret|clinics")})
    flags = "ALTER TABLE tags ADD flags; UPDATE tags SET flags = 2 WHERE name = 'Secret'"
    catalogs.execute(path.with_name("data.db"), flags)
    small.run(catalog=path)
    api.tidy_keywords(small.work, [change])
    small.answer("a/0.jpg", "dog", True)
    (out := tmp_path / "out").mkdir()
    reviewed = {"changes": "reviewed", "ignore": "darktable"}
    api.export_tables(small.work, csv=out / "tags.csv", changes="reviewed")
    api.export_exiftool(small.work, out / "arguments", **reviewed)
    api.export_xmp(small.work, to=out, **reviewed)
    assert "private keywords" in str(api.export_embedded(small.work, **reviewed).notes)
    api.propose_tidying(small.work, plan=out / "plan.csv")
    api.write_keyword_list(small.work, out / "list.txt")
    for name, content in (small.files() | contents(out)).items():
        assert not re.search(rb"Secret|Hidden|clinic|ward", content), name
    assert all(b"dog" in (out / name).read_bytes() for name in ("tags.csv", "plan.csv", "list.txt"))
    assert owner.leaves(small.pictures / "a/0.jpg", "flat") == {"sea", "dog"}
    assert "sky" in (out / "tags.csv").read_text()


def test_lightrooms_private_keyword_goes_into_no_file(small):
    private = """ALTER TABLE AgLibraryKeyword ADD includeOnExport DEFAULT 1;
        UPDATE AgLibraryKeyword SET includeOnExport = 0 WHERE name = 'secret'"""
    more = dict.fromkeys(["a/0.jpg", "a/1.jpg"], ("secret",))
    summary = small.run(catalog=catalogue(small, "Lightroom", private, more))
    assert "secret" not in [tag.tag for tag in summary.tags]
    assert folders(api.export_embedded(small.work, changes="additions").refused) == {"a"}
    assert len(small.export(ignore="Lightroom").changed) == 3
    assert not any(b"secret" in content for content in small.files().values())


def test_digikams_guesses_are_kept_and_not_learned(small):
    owner.edit(small.sidecar("a/0.jpg"), "digiKam", add=["sea", "auto|sky", "auto|boat"])
    assert {tag.tag: tag.uses for tag in small.run().tags} == {"sky": 3, "dog": 2, "sea": 2}
    small.export()
    api.retract(small.work)
    assert set(owner.entries(small.sidecar("a/0.jpg"), "digikam")) == {
        "sea",
        "auto/sky",
        "auto/boat",
    }


def test_a_new_sidecar_is_as_private_as_its_photo(small):
    (small.pictures / "a/0.jpg").chmod(0o400)
    small.export()
    assert small.sidecar("a/0.jpg").stat().st_mode & 0o777 == 0o600


@needs_exiftool
def test_a_new_sidecar_hides_and_alters_nothing(tmp_path):
    path = photo(tmp_path / "photos/scan.jpg", flat=["b/w", "rock/pop"], lightroom=["Style|b/w"])
    fields = ["-IPTC:City=Tromsø", "-IPTC:Headline=Pier", "-IPTC:Sub-location=Quay"]
    fields += ["-EXIF:UserComment=Faded", "-EXIF:DateTimeOriginal=1985:07:01 12:00:00"]
    fields += ["-XMP:CreateDate=2023:01:02 03:04:05", "-XMP-tiff:Orientation#=6"]
    fields += ["-XMP-crs:Exposure2012=1", "-XMP:Label=Red"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *fields, path], check=True)
    before = keywords(path.parent)["scan.jpg"]
    export(path.parent, {"scan.jpg": Edit((HERON,))})
    (read,) = exiftool_fields(f"{path}.xmp")
    kept = {"City": "Tromsø", "Headline": "Pier", "Location": "Quay", "UserComment": "Faded"}
    assert read.items() >= (kept | {"Label": "Red"}).items()
    assert not [name for name in read if "Date" in name or name in ("Orientation", "Exposure2012")]
    assert read["TagsList"] == ["Style/b\\w", "rock\\pop", "Birds/heron"]
    assert keywords(path.parent)["scan.jpg"] == before | {HERON}
