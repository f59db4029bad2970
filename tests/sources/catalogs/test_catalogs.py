import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from retag.errors import RetagError
from retag.keywords import Keyword, Role
from retag.photos.metadata.facts import Facts
from retag.sources.catalogs import CatalogSource
from retag.workdir.artifacts.collection import Collection
from tests.catalogs import WRITERS, Item, execute, write_darktable, write_digikam, write_lightroom
from tests.drawn import contents, photo
from tests.helpers import made, read_table, write_rows

NOON = datetime(2021, 6, 5, 12, 30, 15)
ITEMS = [
    Item("2021/a.jpg", ("Birds|heron", "AC/DC", "it's; 1"), NOON, (-12.5, 7.25), "Z 1", "Lima"),
    Item("2021/a.jpg", ("Birds|heron", "monochrome"), is_copy=True),
    Item("2021/b.jpg", ("People|Ada", "Grace"), NOON),
    Item("2022/a.jpg"),
    Item("2022/trashed.jpg", ("Birds|heron",), is_trashed=True),
    Item("2022/gone.jpg", ("sea",)),
    Item("2022/film.mp4", ("sea",)),
]
NAMES = ["2021/a.jpg", "2021/b.jpg", "2022/a.jpg", "2022/trashed.jpg"]
every_program = pytest.mark.parametrize("program", WRITERS)


def read(path):
    return CatalogSource(path, path.parent / "Pictures", NAMES).read()


def library(root):
    for name in NAMES:
        photo(root / "Pictures" / name, flat=["embedded"] * name.startswith("2022"))
    return root / "Pictures"


@every_program
def test_keywords_and_facts_are_read_whatever_the_file_is_called(tmp_path, program):
    path = WRITERS[program](tmp_path, ITEMS, "D:/Fotos", ["Grace"], {"heron": ["Ardea", "Reiher"]})
    keywords, catalog, _ = read(path.rename(tmp_path / "odd ?#% name"))
    marks_people, has_places = [program != "darktable"] * 2
    assert keywords == {
        "2021/a.jpg": [Keyword("heron", ("Birds",)), Keyword("AC/DC"), Keyword("it's; 1")],
        "2021/b.jpg": [
            Keyword("Ada", ("People",), Role.PROTECTED),
            Keyword("Grace", role=Role.PROTECTED if marks_people else Role.OWN),
        ],
        "2022/a.jpg": [],
    }
    time = NOON.replace(tzinfo=UTC).timestamp()
    assert catalog.program == program
    assert catalog.facts == {
        "2021/a.jpg": Facts(time, (-12.5, 7.25), ("Lima",) * has_places, ("Z 1",)),
        "2021/b.jpg": Facts(people=("Grace",) * marks_people),
        "2022/a.jpg": Facts(),
    }
    assert catalog.synonyms == ({} if program == "digiKam" else {"heron": ["Ardea", "Reiher"]})


@every_program
def test_a_run_counts_what_matches_nothing_and_changes_no_byte(retag, tmp_path, program):
    source, work = library(tmp_path), tmp_path / "work"
    path = WRITERS[program](tmp_path / "catalog", ITEMS, "/Users/ada/Photos")
    before = contents(path.parent)
    messages = retag("run", source, "--catalog", path, "--work", work).stderr
    assert f"1 of the photos in {path} match no photo of the collection: " in messages
    assert f"{program}'s catalogue holds 3 of the photos" in messages
    assert {(row["photo"], row["path"] or row["tag"]) for row in read_table(work)} == {
        *(("2021/a.jpg", text) for text in ITEMS[0].keywords),
        *(("2021/b.jpg", text) for text in ITEMS[2].keywords),
        ("2022/trashed.jpg", "embedded"),
    }
    with Collection(work / "collection.h5") as collection:
        assert collection.program() == program and collection.gear() == {"Z 1"}
        assert [scanned.catalogued for scanned in collection.photos().values()] == [1, 1, 1, 0]
    assert made(retag("run", "--work", work)) == []
    assert contents(path.parent) == before


def test_a_run_follows_the_catalogue_and_can_leave_it(retag, tmp_path):
    source, work = library(tmp_path), tmp_path / "work"

    def tags(*options):
        retag("run", source, "--work", work, *options)
        return {row["tag"] for row in read_table(work)}

    assert "heron" in tags("--catalog", write_darktable(tmp_path, ITEMS, str(source)))
    execute(tmp_path / "data.db", "UPDATE tags SET name = 'egret' WHERE name = 'Birds|heron'")
    assert tags() & {"heron", "egret"} == {"egret"}
    assert tags("--forget", "catalog") == {"embedded"} and len(read_table(work)) == 2
    assert "egret" in tags("--catalog", tmp_path / "library.db")
    table = write_rows(tmp_path / "t.csv", [("photo", "tag"), ("2021/a.jpg", "listed")])
    assert tags("--tags", table) == {"listed"}


@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_an_open_catalogue_gives_what_was_committed_and_is_not_disturbed(tmp_path, journal):
    path = write_lightroom(tmp_path, ITEMS, "D:/Fotos")
    rename = "UPDATE AgLibraryKeyword SET name = ? WHERE name = ?"
    with closing(sqlite3.connect(path, isolation_level=None, timeout=0)) as program:
        program.executescript(f"PRAGMA locking_mode=exclusive; PRAGMA journal_mode={journal}")
        program.execute(rename, ("egret", "heron"))
        program.executescript("PRAGMA cache_size=1; BEGIN")
        program.execute(rename, ("unsaved", "egret"))
        program.execute("CREATE TABLE spilled AS SELECT zeroblob(1000000)")
        before = contents(tmp_path)
        assert read(path).keywords["2021/a.jpg"][0].text == "egret"
        assert contents(tmp_path) == before
        program.execute("COMMIT")
        assert read(path).keywords["2021/a.jpg"][0].text == "unsaved"


def test_a_catalogue_that_is_written_during_the_copy_is_copied_again(tmp_path, monkeypatch):
    path, copy = write_digikam(tmp_path, ITEMS, "/p"), shutil.copyfile
    changes = ["UPDATE Tags SET name = 'egret' WHERE name = 'heron'; CREATE TABLE more(x)"]

    def copy_and_change(source, target):
        copy(source, target)
        if changes:
            execute(path, changes.pop())

    monkeypatch.setattr(shutil, "copyfile", copy_and_change)
    assert read(path).keywords["2021/a.jpg"][0].text == "egret"


def test_the_programs_notes_to_themselves_are_no_keywords(tmp_path):
    keywords = ("_Digikam_Internal_Tags_|Color Label Red", "People|Unknown", "sea")
    path = write_digikam(tmp_path, [Item("2021/a.jpg", keywords)], "/p")
    execute(path, "INSERT INTO TagProperties VALUES (4, 'unknownPerson', '')")
    assert read(path).keywords == {"2021/a.jpg": [Keyword("sea")]}
    path = write_darktable(tmp_path, [Item("2021/a.jpg", ("darktable|changed", "sea"))], "/p")
    assert read(path).keywords == {"2021/a.jpg": [Keyword("sea")]}


@pytest.mark.parametrize(
    ("program", "script"),
    [
        ("digiKam", "DROP TABLE ImagePositions; DROP TABLE ImageProperties"),
        ("digiKam", "INSERT INTO Tags VALUES (90, 91, 'a'), (91, 90, 'b')"),
        ("digiKam", "INSERT INTO ImageTags VALUES (1, 99), (99, 1)"),
        ("digiKam", "UPDATE AlbumRoots SET identifier = 'networkshareid:?mountpath=%2Fmnt%2Fnas'"),
        ("darktable", r"UPDATE film_rolls SET folder = replace(folder, '/', '\')"),
        ("darktable", "UPDATE images SET datetime_taken = '2021:06:05 12:30:15'"),
        (
            "darktable",
            "ALTER TABLE images RENAME maker TO maker_id;"
            "ALTER TABLE images RENAME lens TO lens_id;"
            "ALTER TABLE images RENAME model TO model_id; UPDATE images SET model_id = 7;"
            "CREATE TABLE makers(id, name); CREATE TABLE lens(id, name);"
            "CREATE TABLE models AS SELECT 7 AS id, 'Z 1' AS name",
        ),
        ("Lightroom", "ALTER TABLE AgLibraryKeyword DROP keywordType"),
        ("Lightroom", "DROP TABLE AgLibraryKeywordSynonym; DROP TABLE AgHarvestedIptcMetadata"),
    ],
)
def test_other_releases_and_stray_rows_give_the_same(tmp_path, program, script):
    path = WRITERS[program](tmp_path, ITEMS, "/p")
    plain = read(path)
    execute(path, script)
    assert read(path).keywords == plain.keywords
    assert read(path).catalog.facts["2021/a.jpg"].time == NOON.replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("photo,tag"), "no SQLite database"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "is damaged"),
        (lambda path: execute(path, "DROP TABLE film_rolls"), "does not know; it reads digiKam's"),
        (lambda path: execute(path, "ALTER TABLE images DROP filename"), "no such column"),
        (lambda path: execute(path, "DELETE FROM images"), "lists no photos"),
        (lambda path: execute(path, "UPDATE images SET filename = 'z.jpg'"), "such as /p/2021/z"),
        (lambda path: path.with_name("data.db").unlink(), "names in data.db; put it beside"),
    ],
)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, spoil, message):
    path = write_darktable(tmp_path, ITEMS, "/p")
    spoil(path)
    with pytest.raises(RetagError, match=message):
        read(path)


@pytest.mark.parametrize(
    ("program", "place"),
    [
        ("digiKam", "drive/Pictures"),
        ("Lightroom", "drive/Pictures/Catalogs"),
        ("Lightroom", "drive/Lightroom"),
        ("darktable", "home/.config/darktable"),
    ],
)
def test_a_run_with_few_keywords_points_to_a_catalogue(
    retag, tmp_path, monkeypatch, program, place
):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    source = photo(tmp_path / "drive/Pictures/a.jpg").parent
    path = WRITERS[program](tmp_path / place, ITEMS, "/p")
    messages = retag("extract", source, "--work", tmp_path / "work").stderr
    assert f"If yours are in {program}, add --catalog " in messages and str(path) in messages
    photo(source / "a.jpg", flat=["sea"])
    assert "--catalog" not in retag("extract", "--work", tmp_path / "work").stderr
